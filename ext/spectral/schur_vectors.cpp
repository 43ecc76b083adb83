// (T − λ)x = 0 by back-substitution, for a block of vectors at a time, and then V = ZX.
#include "spectral/schur_vectors.hpp"

#include "blas/gemm.hpp"
#include "core/tuning/schur.hpp"
#include "kernels/matrix.hpp"
#include "spectral/index_range.hpp"

namespace lanewise {
namespace {

// Pivots are kept above the first, and a vector is scaled down when an entry passes the second, so
// that no quotient overflows.
template <class R>
constexpr R kLeastPivot = kSmallestNormal<R> / (kEpsilon<R> * kEpsilon<R>);
constexpr int kLargestEntry = 1 << 12;

// One vector with entries of type S. If S is complex and T is not, it takes two columns of X.
template <class T, class S>
struct Unknown {
  static constexpr int kColumns = sizeof(S) / sizeof(T);
  View<T> x;

  LW_INLINE S get(Index i) const {
    if constexpr (kColumns == 2) {
      return {x.data[i], x.data[i + x.col_stride]};
    } else {
      return x.data[i];
    }
  }
  LW_INLINE static T part(S value, int c) {
    if constexpr (kColumns == 2) {
      return c ? value.im : value.re;
    } else {
      return value;
    }
  }

  // Sets entries k … k + Size − 1, and takes their terms off the right-hand sides from row `top`.
  template <int Size>
  LW_INLINE void settle(const View<T>& t, Index top, Index k, const S (&values)[Size]) const {
    Real<T> largest = 0;
    LW_UNROLL for (int j = 0; j < Size; ++j) largest = max(largest, abs1(values[j]));
    const Real<T> factor = largest > kLargestEntry ? unit_scale(largest) : 1;
    if (factor != 1) [[unlikely]]
      scale(factor, x);
    LW_UNROLL for (int c = 0; c < kColumns; ++c) {
      T *const column = x.data + c * x.col_stride, weights[Size];
      LW_UNROLL for (int j = 0; j < Size; ++j) {
        weights[j] = -(column[k + j] = part(values[j], c) * factor);
      }
      const auto subtract = [&](Index i, auto read, auto write) LW_INLINE_LAMBDA {
        auto sum = read(column + i);
        LW_UNROLL for (int j = 0; j < Size; ++j) {
          sum = fma(read(t.data + i + (k + j) * t.col_stride), weights[j], sum);
        }
        write(column + i, sum);
      };
      // No masked store: the next pivot row would have to wait for it.
      Index i = top;
      for (; i + kChunk<T> <= k; i += kChunk<T>) {
        subtract(i, [](T* p) { return load(p); }, [](T* p, Chunk<T> sum) { store(p, sum); });
      }
      for (; i < k; ++i) subtract(i, [](T* p) { return *p; }, [](T* p, T sum) { *p = sum; });
    }
  }
};

// Solves for these rows of the vector whose eigenvalue is at row `own`.
template <class T, class S>
void substitute(const View<T>& matrix, Range rows, Index own, S value, const View<T>& columns) {
  using R = Real<T>;
  const View<T> t = matrix;
  const Unknown<T, S> x{columns};
  const R floor = max(kEpsilon<R> * abs1(value), kLeastPivot<R>);
  if (own < rows.end) {
    rows.end = own;
    if constexpr (x.kColumns == 2) {
      const S z = two_by_two(t, own).z, c = t(own + 1, own);
      const R scale = unit_scale(abs1(z) + abs1(c));
      x.settle(t, rows.first, own, {z * scale, c * scale});
    } else {
      x.settle(t, rows.first, own, {S(1)});
    }
  }
  for (Index k = rows.end - 1; k >= rows.first; --k) {
    if (block_before(t, k + 1) == 1) {
      const S pivot = S(t(k, k)) - value;
      x.settle(t, rows.first, k, {x.get(k) * (S(1) / (abs1(pivot) < floor ? S(floor) : pivot))});
    } else if constexpr (!kIsComplex<T>) {
      --k;
      S block[2][2] = {{S(t(k, k)) - value, S(t(k, k + 1))},
                       {S(t(k + 1, k)), S(t(k + 1, k + 1)) - value}};
      S entries[2] = {x.get(k), x.get(k + 1)};
      solve_perturbed(2, block, entries, floor);
      x.settle(t, rows.first, k, entries);
    }
  }
}

// Row i, or the one before if that keeps a 2 × 2 block whole.
template <class T>
Index boundary(const View<T>& t, Index i) {
  return i >= t.rows ? t.rows : i + 1 - block_before(t, i + 1);
}

}  // namespace

template <class T>
void schur_values(const View<T>& t, Eigenvalue<T>* values) {
  for (Index i = 0; i < t.rows; ++i) {
    values[i] = t(i, i);
    if (block_from(t, i) == 1) continue;
    const TwoByTwo<T> pair = two_by_two(t, i);
    values[i] = pair.first;
    values[++i] = pair.second;
  }
}

template <class T>
void schur_vectors(const View<T>& t, const View<T>& z, const Eigenvalue<T>* values,
                   const View<T>& v) {
  using tuning::kVectorColumns, tuning::kVectorRows;
  const Index n = t.rows, tasks = ceil_div(n, kVectorColumns);
  parallel_for(tasks, team_for(kFlops<T> * n * n * n), [&](Index task) {
    const Index first = boundary(t, (tasks - 1 - task) * kVectorColumns);
    const Index end = boundary(t, (tasks - task) * kVectorColumns);
    Workspace workspace;
    const View<T> x = column_major<T>(workspace, end, end - first);
    set_zero(x);
    for (Range rows{end, end}; rows.first > 0;) {
      rows = {boundary(t, round_down(max(rows.first - 2, 0), kVectorRows)), rows.first};
      if (rows.end < end) {
        gemm<T>(-1, t.block(rows.first, rows.end, rows.size(), end - rows.end), x.from(rows.end, 0),
                0, x.row_range(rows.first, rows.size()));
      }
      for (Index j = max(first, rows.first); j < end; j += block_from(t, j)) {
        if (block_from(t, j) == 1) {
          substitute(t, rows, j, t(j, j), x.col(j - first));
        } else {
          substitute(t, rows, j, values[j], x.col_range(j - first, 2));
        }
      }
    }
    gemm<T>(1, z.col_range(0, end), x, 0, v.col_range(first, end - first));
  });
}

#define LW_INSTANTIATE(T)                                     \
  template void schur_values(const View<T>&, Eigenvalue<T>*); \
  template void schur_vectors(const View<T>&, const View<T>&, const Eigenvalue<T>*, const View<T>&);
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
