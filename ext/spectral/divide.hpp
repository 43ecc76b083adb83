// Divide and conquer for real tridiagonal and bidiagonal matrices with a norm near 1. d and e each
// have room for n entries, and e is destroyed. Vectors go to n × n matrices of any strides, which
// have no rows if only values are wanted. Each returns whether it converged.
#pragma once

#include "core/view.hpp"

namespace lanewise {

// T = ZΛZᵀ: d becomes the ascending eigenvalues.
template <ScalarElement T>
bool divide_tridiagonal(Index n, Real<T>* d, Real<T>* e, const View<T>& z);

// B = UΣVᵀ for upper bidiagonal B: d becomes the descending singular values.
template <ScalarElement T>
bool divide_bidiagonal(Index n, Real<T>* d, Real<T>* e, const View<T>& u, const View<T>& v);

}  // namespace lanewise
