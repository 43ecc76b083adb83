// A = QTQᴴ for Hermitian A, with T real and tridiagonal.
#pragma once

#include "factor/qr.hpp"

namespace lanewise {

// A has contiguous columns, a norm near 1 and n ≥ 1; only its lower triangle is read. T's diagonal
// goes to d and its off-diagonal to e. Q = diag(1, Q₁), and Q₁'s n − 1 reflectors are returned.
template <class E>
Reflectors<E> tridiagonalize(const View<E>& a, Real<E>* d, Real<E>* e, E* tau);

}  // namespace lanewise
