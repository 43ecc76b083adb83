// A = LLᴴ for Hermitian positive definite A.
#pragma once

#include "core/view.hpp"

namespace lanewise {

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
