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

// Room for the result; P's reflectors get no rows unless they are to be kept.
template <class E>
LW_INLINE Bidiagonal<E> bidiagonal_storage(const View<E>& a, bool keep_right,
                                           Workspace& workspace) {
  const Index n = a.cols;
  return {workspace.take<Real<E>>(n),
          workspace.take<Real<E>>(n),
          {a, workspace.take<E>(n)},
          {column_major<E>(workspace, keep_right ? n - 1 : 0, n - 1), workspace.take<E>(n)}};
}

// A has contiguous columns, a norm near 1 and n ≥ 1. The result lives in A and the workspace.
template <class E>
Bidiagonal<E> bidiagonalize(const View<E>& a, Workspace& workspace);

}  // namespace lanewise
