// Pairwise summation: the entries are halved down to leaves, so that the error grows with the log
// of the length. A leaf fills its registers along each vector, or across the vectors, whichever way
// memory runs.
#include "kernels/reduce.hpp"

#include "core/tuning/reductions.hpp"
#include "kernels/matrix.hpp"
#include "kernels/terms.hpp"
#include "kernels/transpose.hpp"

namespace lanewise {
namespace {

// A block of the entries of every vector in a batch.
template <class T>
struct Block {
  Vectors<T> x, y;
  Index count;

  Block half(bool second) const {
    const Index rows = x.first.rows, cols = x.first.cols;
    const Index middle = cols > 1 ? cols / 2 : round_up(rows / 2, 4 * kChunk<T>);
    const Index start = second ? middle : 0;
    const Index size = second ? (cols > 1 ? cols : rows) - middle : middle;
    const auto part = [&](const Vectors<T>& v) -> Vectors<T> {
      return {cols > 1 ? v.first.col_range(start, size) : v.first.row_range(start, size), v.step};
    };
    return {part(x), part(y), count};
  }
};

template <class T, class V, class Term, class Extent>
LW_INLINE V add_chunk(const Term& term, V total, const T* x, const T* y, Extent extent) {
  const V sum = term.add(total, as_vec(load(x, extent)), as_vec(load(y, extent)));
  if constexpr (Term::kEmpty != 0 && std::is_same_v<Extent, Part>) {  // the padding is zeros
    return select(V::iota() < V(Base<T>(extent.count * kParts<T>)), sum, total);
  }
  return sum;
}

// For contiguous columns.
template <class T, class Term>
void sum_along(const Term& term, const Block<T>& block, T* totals) {
  using V = Vec<Base<T>>;
  constexpr int kSide = kChunk<T>, kRun = tuning::kLeafTerms * kSide;
  const Vectors<T> x = block.x, y = block.y;
  const Index count = block.count;
  const Index rows = x.first.rows, cols = x.first.cols;
  Index first = 0;
  // Short vectors advance together. Their sums are those of the general loop, term for term.
  if constexpr (Term::kUnrolled) {
    for (; cols == 1 && rows < tuning::kShortChunks * kSide && first + kSide <= count;
         first += kSide) {
      V sums[kSide];
      LW_UNROLL for (int v = 0; v < kSide; ++v) sums[v] = 0;
      for_chunks<T>(rows, [&](Index i, auto extent) LW_INLINE_LAMBDA {
        const T *p = x.first.data + first * x.step + i, *q = y.first.data + first * y.step + i;
        LW_UNROLL for (int v = 0; v < kSide; ++v, p += x.step, q += y.step) {
          sums[v] = add_chunk(term, sums[v], p, q, extent);
        }
      });
      fold_each<kSide, kParts<T>>(sums, Term::merge).store(as_reals(totals + first));
    }
  }
  for (; first < count; first += kSide) {
    V sums[kSide];
    LW_UNROLL for (int v = 0; v < kSide; ++v) sums[v] = Term::kEmpty;
    for (Index v = first; v < min(first + kSide, count); ++v) {
      for (Index j = 0; j < cols; ++j) {
        for (Index top = 0; top < rows; top += kRun) {
          const T *p = x.first.at(top, j) + v * x.step, *q = y.first.at(top, j) + v * y.step;
          const auto add = [&](V& sum, Index i, auto extent) LW_INLINE_LAMBDA {
            sum = add_chunk(term, sum, p + i, q + i, extent);
          };
          const V sum = accumulate<T>(min(kRun, rows - top), V(Term::kEmpty), add, Term::merge);
          sums[v - first] = Term::merge(sums[v - first], sum);
        }
      }
    }
    fold_each<kSide, kParts<T>>(sums, Term::merge).store(as_reals(totals + first));
  }
}

// For vectors one entry apart.
template <class T, class Term>
void sum_across(const Term& term, const Block<T>& block, T* totals) {
  using V = Vec<Base<T>>;
  const View<const T> x = block.x.first, y = block.y.first;
  for (Index j = 0; j < x.cols; ++j) {
    for (Index top = 0; top < x.rows; top += tuning::kTermsAtOnce) {
      const Index end = min(top + tuning::kTermsAtOnce, x.rows);
      for_chunks<T>(block.count, [&](Index v, auto extent) LW_INLINE_LAMBDA {
        V sum = Term::kEmpty;
        for (Index i = top; i < end; ++i) {
          sum = add_chunk(term, sum, x.at(i, j) + v, y.at(i, j) + v, extent);
        }
        if (j || top) sum = Term::merge(V::load(as_reals(totals + v)), sum);
        sum.store(as_reals(totals + v));
      });
    }
  }
}

// What differs from term to term.
template <class T>
struct Leaves {
  void (*sum)(const Block<T>&, bool across, Real<T> power, T* totals);
  void (*merge)(Index count, const T* from, T* to);
};

template <class T, class Term>
constexpr Leaves<T> kLeavesOf = {
    [](const Block<T>& block, bool across, [[maybe_unused]] Real<T> power, T* totals) {
      Term term;
      if constexpr (requires { term.power; }) term.power = power;
      across ? sum_across(term, block, totals) : sum_along(term, block, totals);
    },
    [](Index count, const T* from, T* to) {
      for (Index v = 0; v < count; v += kChunk<T>) {
        Term::merge(as_vec(load(to + v)), as_vec(load(from + v))).store(as_reals(to + v));
      }
    }};

// In the order of Term.
template <class T>
constexpr Leaves<T> kLeaves[] = {
    kLeavesOf<T, terms::Entry<T>>,        kLeavesOf<T, terms::Square<T>>,
    kLeavesOf<T, terms::Modulus<T>>,      kLeavesOf<T, terms::Nonzero<T>>,
    kLeavesOf<T, terms::Largest<T>>,      kLeavesOf<T, terms::Smallest<T>>,
    kLeavesOf<T, terms::Product<T>>,      kLeavesOf<T, terms::ScaledSquare<T>>,
    kLeavesOf<T, terms::RelativePower<T>>};

template <class T>
class Reduction {
 public:
  Leaves<T> leaves;
  bool across, has_y;
  Real<T> power;

  // The threads take the subtrees at some depth, which are then joined as the recursion would.
  void run(const Block<T>& block, T* totals) const {
    const double bytes = double(block.x.length()) * block.count * sizeof(T) * (1 + has_y);
    const int team = team_for_bytes(bytes);
    Index parts = 1;
    while (team > 1 && parts < tuning::kSubtreesPerThread * team &&
           terms(block) > parts * tuning::kLeastSubtreeTerms)
      parts *= 2;
    if (parts == 1) return halve(block, totals);
    Workspace workspace;
    const Index stride = round_up(block.count, Workspace::kAlignment / sizeof(T));
    T* const sums = workspace.take<T>(parts, stride);
    parallel_for(parts, team, [&](Index p) {
      Block<T> part = block;
      for (Index bit = parts / 2; bit; bit /= 2) part = part.half(p & bit);
      halve(part, sums + p * stride);
    });
    for (Index apart = 1; apart < parts; apart *= 2) {
      for (Index p = 0; p < parts; p += 2 * apart) {
        leaves.merge(block.count, sums + (p + apart) * stride, sums + p * stride);
      }
    }
    copy(round_up(block.count, kChunk<T>), sums, totals);
  }

 private:
  Index terms(const Block<T>& block) const {
    const View<const T>& x = block.x.first;
    return x.cols * (across ? x.rows : ceil_div(x.rows, kChunk<T>));
  }

  void halve(const Block<T>& block, T* totals) const {
    const Index size = terms(block);
    const bool streams =
        !across && block.x.first.cols == 1 && is_contiguous(block.x) && is_contiguous(block.y);
    if (size <= (streams ? tuning::kStreamedLeafTerms : tuning::kLeafTerms))
      return leaf(block, totals);
    if (size * block.count > tuning::kTermsPerCheckpoint) checkpoint();
    Workspace workspace;
    T* const second = workspace.take<T>(round_up(block.count, kChunk<T>));
    halve(block.half(false), totals);
    halve(block.half(true), second);
    leaves.merge(block.count, second, totals);
  }

  void leaf(const Block<T>& block, T* totals) const {
    if (is_contiguous(block.x) && is_contiguous(block.y)) {
      return leaves.sum(block, across, power, totals);
    }
    Workspace workspace;
    const Vectors<T> x = contiguous(workspace, block.x, block.count);
    const Vectors<T> y = has_y ? contiguous(workspace, block.y, block.count) : x;
    leaves.sum({x, y, block.count}, across, power, totals);
  }

  bool is_contiguous(const Vectors<T>& v) const {
    return across ? v.step == 1 : v.first.has_contiguous_cols();
  }

  Vectors<T> contiguous(Workspace& workspace, const Vectors<T>& v, Index count) const {
    if (is_contiguous(v)) return v;
    const auto [data, rows, cols, row_stride, col_stride] = v.first;
    const Index down = across ? count : 1, step = across ? 1 : rows * cols;
    T* const to = workspace.take<T>(rows * cols, count);
    for (Index k = 0; k < min(cols, count); ++k) {
      if (cols <= count) {  // a column of every vector at a time
        copy_on_this_thread<T>({data + k * col_stride, rows, count, row_stride, v.step},
                               {to + k * rows * down, rows, count, down, step});
      } else {
        copy_on_this_thread<T>({data + k * v.step, rows, cols, row_stride, col_stride},
                               {to + k * step, rows, cols, down, rows * down});
      }
    }
    return {{to, rows, cols, down, rows * down}, step};
  }
};

// The same entries with the shorter stride first, and in one column if that can be.
template <class T>
View<const T> in_memory_order(View<const T> a) {
  if (a.cols > 1 && (a.rows == 1 || distance(a.col_stride) < distance(a.row_stride))) a = a.t();
  if (a.col_stride == a.rows * a.row_stride) return {a.data, a.rows * a.cols, 1, a.row_stride, 0};
  return a;
}

// Whether registers are better filled across the vectors. One that is broadcast has no say.
template <class T>
bool runs_across(const Vectors<T>& x, const Vectors<T>& y) {
  const Vectors<T>& v = x.step == 0 && y.first.data ? y : x;
  const Index stride = distance(in_memory_order(v.first).row_stride), step = distance(v.step);
  if (v.length() == 1) return true;
  if (stride == 1 || stride * v.length() == step) return false;
  return v.length() < tuning::kShortVector || (step && step < stride);
}

}  // namespace

template <ScalarElement T>
void reduce(Term term, Vectors<T> x, Vectors<T> y, Index count, T* totals, Real<T> power) {
  const bool has_y = term >= Term::kProduct;
  const bool across = runs_across(x, term == Term::kProduct ? y : Vectors<T>{});
  // A y with more than one column is constant, so any order suits it.
  x.first = in_memory_order(x.first);
  y.first.rows = x.first.rows;
  y.first.cols = x.first.cols;
  Reduction<T>{kLeaves<T>[int(term)], across, has_y, power}.run({x, has_y ? y : x, count}, totals);
}

template <ScalarElement T>
Index batch_size(const Vectors<T>& x, const Vectors<T>& y) {
  constexpr Index kSize = sizeof(T);
  if (runs_across(x, y)) {
    const bool copied = x.step != 1 || (y.first.data && y.step != 1);
    return (copied ? tuning::kCopiedBatchBytes : tuning::kTotalsBytes) / kSize;
  }
  const Index count = min(tuning::kBatchDataBytes / x.length(), tuning::kTotalsBytes) / kSize;
  return count < kChunk<T> ? max(count, 1) : round_down(count, kChunk<T>);
}

#define LW_INSTANTIATE(T)                                                    \
  template void reduce<T>(Term, Vectors<T>, Vectors<T>, Index, T*, Real<T>); \
  template Index batch_size<T>(const Vectors<T>&, const Vectors<T>&);
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
