// A = LLᴴ for Hermitian positive definite A.
#pragma once

#include "blas/triangular.hpp"
#include "kernels/matvec.hpp"

namespace lanewise {

// Left-looking, on contiguous columns: each column takes in all the earlier ones and is scaled by
// the root of its pivot.
template <class E>
LW_INLINE void cholesky_unblocked(const View<E>& a) {
  for (Index j = 0; j < a.cols; ++j) {
    const Index length = a.rows - j;
    E* column = a.at(j, j);
    add_columns<E>(a.block(j, 0, length, j), [&](Index k) { return -conj(a(j, k)); }, column);
    const Real<E> root = sqrt(real(column[0]));
    scale(length - 1, Real<E>(1) / root, column + 1);
    column[0] = root;
  }
}

// Overwrites the lower triangle with L, and leaves the rest undefined. A has contiguous columns or,
// for scalars, contiguous rows.
template <class E>
void cholesky(const View<E>& a);

// Whether the factorisation that gave L held: a pivot that is not positive, or anything not finite
// in the triangle, shows on the diagonal.
template <class E>
LW_INLINE Truth<E> is_cholesky_factor(const View<E>& l) {
  Truth<E> good = !nowhere<E>();
  for (Index j = 0; j < l.cols; ++j) {
    good = good & (real(l(j, j)) > Real<E>(0)) & is_finite(real(l(j, j)));
  }
  return good;
}

}  // namespace lanewise
