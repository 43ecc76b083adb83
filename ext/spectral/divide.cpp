// The matrix is halved down to leaves, which the QR iteration solves side by side in lanes, and
// merged level by level. A bidiagonal matrix gets a last column of zeros, to be like its blocks.
#include "spectral/divide.hpp"

#include <atomic>

#include "core/tuning/spectral.hpp"
#include "kernels/matrix.hpp"
#include "spectral/merge.hpp"
#include "spectral/qr_iteration.hpp"
#include "spectral/rotation.hpp"

namespace lanewise {
namespace {

// Up to a register of leaves, each scaled to a norm near 1. A smaller leaf is padded in front with
// diagonal entries so large that sorting leaves them there.
template <class R>
class Leaves {
 public:
  Leaves(const Division<R>& division, const Span* spans, int count)
      : division_(division), spans_(spans), count_(count) {
    for (int l = 0; l < count; ++l) size_ = max(size_, spans[l].size());
    d_ = workspace_.take<V>(size_);
    e_ = workspace_.take<V>(size_);
    right_ = column_major<V>(workspace_, division.ends_only ? 2 : size_, size_);
    left_ = column_major<V>(workspace_, division.left.empty() ? 0 : size_, size_);
  }

  bool solve() {
    set_zero(size_, e_);
    for (Index i = 0; i < size_; ++i) d_[i] = R(division_.bidiagonal ? 8 : -8);
    set_identity(left_);
    division_.ends_only ? set_zero(right_) : set_identity(right_);
    R scales[V::kWidth];
    for (int l = 0; l < count_; ++l) scales[l] = load(l);
    if (division_.bidiagonal) clear_last_column();
    const bool converged =
        all(division_.bidiagonal ? bidiagonal_qr(size_ - 1, d_, e_, left_, right_)
                                 : tridiagonal_qr(size_, d_, e_, right_));
    for (int l = 0; l < count_; ++l) store(l, unit_scale(scales[l]));
    return converged;
  }

 private:
  using V = Vec<R>;

  static R& in_lane(V& x, int l) { return reinterpret_cast<R*>(&x)[l]; }

  R load(int l) {
    const Span span = spans_[l];
    const Index padding = size_ - span.size(), rows = span.size() - division_.bidiagonal;
    const R *d = division_.d + span.first, *e = division_.e + span.first;
    // A tridiagonal leaf gives up the corners of the rank-one terms that join it to its neighbours.
    const R before = division_.bidiagonal || span.first == 0 ? 0 : abs(e[-1]);
    const R after = division_.bidiagonal ? 0 : abs(e[rows - 1]);
    const R factor = unit_scale(
        max(largest_magnitude(rows, d) + before + after, largest_magnitude(span.size() - 1, e)));
    for (Index i = 0; i < rows; ++i) {
      const R torn = d[i] - (i == 0 ? before : 0) - (i == rows - 1 ? after : 0);
      in_lane(d_[padding + i], l) = torn * factor;
      if (i + 1 < span.size()) in_lane(e_[padding + i], l) = e[i] * factor;
    }
    if (division_.ends_only) in_lane(right_(0, padding), l) = in_lane(right_(1, size_ - 1), l) = 1;
    return factor;
  }

  // Rotations from the right chase the last column's one entry up and out of the matrix.
  void clear_last_column() {
    V bulge = e_[size_ - 2];
    for (Index i = size_ - 2; i >= 0; --i) {
      const Truth<V> active = bulge != V(0);
      const Rotation<V> g = make_rotation(d_[i], bulge, active);
      d_[i] = select(active, g.r, d_[i]);
      rotate(right_.rows, g.c, g.s, right_.at(0, i), right_.at(0, size_ - 1));
      if (i == 0) break;
      bulge = -g.s * e_[i - 1];
      e_[i - 1] *= g.c;
    }
  }

  void store(int l, R factor) {
    const Span span = spans_[l];
    const Index padding = size_ - span.size(), rows = span.size() - division_.bidiagonal;
    for (Index i = 0; i < span.size(); ++i) {
      division_.values[span.first + i] = i < rows ? in_lane(d_[padding + i], l) * factor : 0;
      division_.order[span.first + i] = division_.bidiagonal ? rows - 1 - i : i;
    }
    const auto extract = [&](View<V> from, View<R> to) {
      from = from.from(from.rows - to.rows, padding);
      for (Index j = 0; j < to.cols; ++j) {
        for (Index i = 0; i < to.rows; ++i) to(i, j) = in_lane(from(i, j), l);
      }
    };
    extract(right_, division_.block(division_.right, span));
    extract(left_, division_.block(division_.left, span));
  }

  Workspace workspace_;
  const Division<R>& division_;
  const Span* const spans_;
  const int count_;
  Index size_ = 2;
  V *d_, *e_;
  View<V> right_, left_;
};

// Where to divide: at the zero in e that is nearest the middle, since that merge is exact and free.
template <class R>
Index division_point(const Division<R>& division, Index first, Index end) {
  const Index middle = (first + end) / 2,
              limit = min(end, division.right.cols - division.bidiagonal);
  for (Index step = 0; step < end - middle; ++step) {
    if (middle + step < limit && division.e[middle + step - 1] == 0) return middle + step;
    if (middle - step > first && division.e[middle - step - 1] == 0) return middle - step;
  }
  return middle;
}

template <class R>
bool conquer(const Division<R>& division) {
  const Index n = division.right.cols, leaf_order = tuning::leaf_order<R>(n);
  Workspace workspace;
  // Divided blocks are listed level by level; level l begins at levels[l].
  Span *const blocks = workspace.take<Span>(n), *const leaves = workspace.take<Span>(n);
  Index* const levels = workspace.take<Index>(n + 1);
  Index block_count = 0, leaf_count = 0, depth = 0;
  const auto add = [&](Index first, Index end) {
    if (end - first <= leaf_order) {
      leaves[leaf_count++] = {first, end, end};
    } else {
      blocks[block_count++] = {first, division_point(division, first, end), end};
    }
  };
  add(0, n);
  for (levels[0] = 0; levels[depth] < block_count; ++depth) {
    levels[depth + 1] = block_count;
    for (Index b = levels[depth]; b < levels[depth + 1]; ++b) {
      add(blocks[b].first, blocks[b].middle);
      add(blocks[b].middle, blocks[b].end);
    }
  }

  std::atomic<bool> converged = true;
  const int team = team_for(tuning::kFlopsPerDividedRow * n);
  parallel_parts(leaf_count, Vec<R>::kWidth, team, [&](Index first, Index count) {
    if (!Leaves<R>(division, leaves + first, int(count)).solve()) converged = false;
  });
  while (depth-- > 0 && converged) {
    const Span* const level = blocks + levels[depth];
    const Index count = levels[depth + 1] - levels[depth];
    Index largest = 0;
    for (Index b = 0; b < count; ++b) largest = max(largest, level[b].size());
    const bool side_by_side =
        largest <= tuning::kUnsplitMerge || (n >= tuning::kPartsPerThread * team * largest);
    parallel_for(count, side_by_side ? team : 1, [&](Index b) {
      if (!merge(division, level[b])) converged = false;
    });
  }
  return converged;
}

// Solves the whole matrix as one block, and leaves the sorted values in d.
template <class R>
bool solve(const Division<R>& division, Index n, R* d, R* e) {
  e[n - 1] = 0;
  for (Index i = 0; i + 1 < n; ++i) {
    if (abs(e[i]) <= kEpsilon<R> / 2 * min(abs(d[i]), abs(d[i + 1]))) e[i] = 0;
  }
  if (conquer(division)) [[likely]] {
    for (Index j = 0; j < n; ++j) {
      d[division.bidiagonal ? n - 1 - j : j] = division.values[division.order[j]];
    }
    return true;
  }
  set_identity(division.right);
  set_identity(division.left);
  for (Index j = 0; j < n; ++j) division.order[j] = division.bidiagonal ? n - 1 - j : j;
  return division.bidiagonal ? bidiagonal_qr(n, d, e, division.left, division.right)
                             : tridiagonal_qr(n, d, e, division.right);
}

template <class R>
Division<R> make_division(Workspace& workspace, bool bidiagonal, Index n, const R* d, const R* e,
                          bool vectors) {
  const Index size = n + bidiagonal;
  return {bidiagonal,
          d,
          e,
          workspace.take<R>(size),
          workspace.take<Index>(size),
          column_major<R>(workspace, vectors ? size : 2, size),
          column_major<R>(workspace, vectors && bidiagonal ? size : 0, size),
          !vectors};
}

// Writes the vectors in the order of their values, and in the caller's type and layout.
template <class T, class R>
void deliver(const Division<R>& division, const View<R>& vectors, const View<T>& to) {
  const Index n = to.rows;
  if (n == 0) return;
  for_contiguous_columns(to, false, 1, [&](Index first, const View<T>& columns) {
    for (Index j = first; j < first + columns.cols; ++j) {
      const R* const from = vectors.at(0, division.order[division.bidiagonal ? n - 1 - j : j]);
      T* const column = columns.at(0, j - first);
      if constexpr (kIsComplex<T>) {
        constexpr auto kSpread = [](int i) { return i % 2 ? Vec<R>::kWidth : i / 2; };
        for_chunks<T>(n, [&](Index i, auto extent) LW_INLINE_LAMBDA {
          const auto reals = native::load_first(from + i, int(min(kChunk<T>, n - i)));
          const auto pairs = native::shuffle<kSpread>(reals, native::splat(R(0)));
          store(column + i, Chunk<T>{Vec<R>::of(pairs)}, extent);
        });
      } else {
        copy(n, from, column);
      }
    }
  });
}

}  // namespace

template <ScalarElement T>
bool divide_tridiagonal(Index n, Real<T>* d, Real<T>* e, const View<T>& z) {
  Workspace workspace;
  const auto division = make_division(workspace, false, n, d, e, !z.empty());
  const bool converged = solve(division, n, d, e);
  deliver(division, division.right, z);
  return converged;
}

template <ScalarElement T>
bool divide_bidiagonal(Index n, Real<T>* d, Real<T>* e, const View<T>& u, const View<T>& v) {
  Workspace workspace;
  const auto division = make_division(workspace, true, n, d, e, !v.empty());
  const bool converged = solve(division, n, d, e);
  deliver(division, division.left, u);
  deliver(division, division.right, v);
  return converged;
}

#define LW_INSTANTIATE(T)                                                      \
  template bool divide_tridiagonal(Index, Real<T>*, Real<T>*, const View<T>&); \
  template bool divide_bidiagonal(Index, Real<T>*, Real<T>*, const View<T>&, const View<T>&);
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
