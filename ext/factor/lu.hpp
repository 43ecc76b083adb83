// PA = LU by Gaussian elimination with partial pivoting.
#pragma once

#include "blas/triangular.hpp"
#include "core/tuning/storage.hpp"
#include "factor/pivots.hpp"

namespace lanewise {

// A work matrix laid out as lu likes it: contiguous columns for the pivot search, until blocking
// pays; then contiguous rows for the interchanges.
template <class E>
LW_INLINE View<E> lu_storage(Workspace& workspace, Index rows, Index cols) {
  const bool blocked = ScalarElement<E> && rows * cols > tuning::kUnblockedLu<E>;
  return blocked ? row_major<E>(workspace, rows, cols) : column_major<E>(workspace, rows, cols);
}

// Overwrites A, of any shape, with U and, below the diagonal, the unit lower triangular L. There
// are min(m, n) pivots. A zero pivot leaves its column as it is, and the elimination goes on.
template <class E>
void lu(const View<E>& a, Position<E>* pivots);

// Whether some pivot lost half its digits to cancellation: |u_kk| ≤ √ε·Σⱼ|l_kj||u_jk|.
// `largest` is the largest magnitude in U.
template <class E>
Truth<E> has_cancelled_pivot(const View<E>& factors, Real<E> largest);

}  // namespace lanewise
