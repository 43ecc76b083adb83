// A = QBPᴴ for m ≥ n, with B real and upper bidiagonal.
#pragma once

#include "factor/qr.hpp"

namespace lanewise {

template <class E>
struct Bidiagonal {
  Real<E>*d, *e;
  Reflectors<E> left;   // Q, stored in A
  Reflectors<E> right;  // P = diag(1, P₁), and these are P₁
};

// A has contiguous columns, a norm near 1 and n ≥ 1. The result lives in A and the workspace.
template <class E>
Bidiagonal<E> bidiagonalize(const View<E>& a, Workspace& workspace);

}  // namespace lanewise
