// The norms that need no factorisation. Each overflows or underflows only if its true value does,
// and is NaN if any entry is.
#pragma once

#include "kernels/reduce.hpp"

namespace lanewise {

// (Σ|x|ᵖ)^(1/p) for each of `count` vectors, in the real parts of `norms`, which has room for whole
// chunks. p = ±∞ gives an extreme modulus, and p = 0 the number of entries that are not zero.
template <ScalarElement T>
void vector_norms(const Vectors<T>& x, Index count, Real<T> p, T* norms);

template <class E>
Real<E> frobenius_norm(const View<E>& a);

// The largest or the smallest of the columns' sums of moduli.
template <class E>
Real<E> extreme_column_sum(const View<E>& a, bool smallest);

}  // namespace lanewise
