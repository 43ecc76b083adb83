// Jacobi's methods, which find even the tiny values of a badly scaled matrix to nearly full
// relative accuracy (Demmel and Veselić). The arguments are as in decompose.hpp, except that A need
// not have a norm near 1: it is finite, and 16·max(m, n) times its largest entry would be too.
#pragma once

#include "core/view.hpp"

namespace lanewise {

// A = VΛVᴴ by two-sided rotations.
template <class T>
bool jacobi_eigen(const View<T>& a, Real<T>* values, const View<T>& v);

// A = UΣVᴴ by one-sided rotations.
template <class T>
bool jacobi_svd(const View<T>& a, Real<T>* values, const View<T>& u, const View<T>& v);

}  // namespace lanewise
