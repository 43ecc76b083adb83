// Implicitly shifted QR iterations on real tridiagonal and bidiagonal matrices with a norm near 1.
// d has n entries and e, which is destroyed, n − 1. Rotations are applied to the contiguous columns
// of the matrices given, which have no rows if only values are wanted. Each returns whether it
// converged.
#pragma once

#include "core/view.hpp"

namespace lanewise {

// T = GΛGᵀ: d becomes the ascending eigenvalues, and Z ← ZG.
template <class E>
Truth<E> tridiagonal_qr(Index n, Real<E>* d, Real<E>* e, const View<E>& z);

// B = GΣHᵀ for upper bidiagonal B: d becomes the descending singular values, U ← UG and V ← VH.
template <class E>
Truth<E> bidiagonal_qr(Index n, Real<E>* d, Real<E>* e, const View<E>& u, const View<E>& v);

}  // namespace lanewise
