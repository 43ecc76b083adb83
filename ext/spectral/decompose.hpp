// The Hermitian eigendecomposition and the singular value decomposition of a finite matrix that has
// a norm near 1 and is destroyed. It is a whole matrix from column_major, not a block of one.
// Vectors go to matrices with contiguous columns or, for scalars, contiguous rows, which have no
// rows if only values are wanted. Each returns whether it converged.
#pragma once

#include "core/view.hpp"

namespace lanewise {

// A = VΛVᴴ from the lower triangle, with ascending eigenvalues.
template <class E>
Truth<E> hermitian_eigen(const View<E>& a, Real<E>* values, const View<E>& v);

// A = UΣVᴴ for m ≥ n, with descending singular values. U has n or m columns.
template <class E>
Truth<E> singular_value_decomposition(const View<E>& a, Real<E>* values, const View<E>& u,
                                      const View<E>& v);

}  // namespace lanewise
