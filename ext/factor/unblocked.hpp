// Cholesky and LU one column at a time, on contiguous columns. They are the base cases of the
// blocked algorithms and, inlined at a constant order, all that a tiny matrix needs.
#pragma once

#include "factor/pivots.hpp"
#include "kernels/matvec.hpp"

namespace lanewise {

// Left-looking: each column takes in all the earlier ones and is scaled by
// the root of its pivot.
template <class E>
LW_INLINE void cholesky_unblocked(const View<E> a) {
  for (Index j = 0; j < a.cols; ++j) {
    const Index length = a.rows - j;
    E* column = a.at(j, j);
    add_columns<E>(a.block(j, 0, length, j), [&](Index k) { return -conj(a(j, k)); }, column);
    const Real<E> root = sqrt(real(column[0]));
    scale(length - 1, Real<E>(1) / root, column + 1);
    column[0] = root;
  }
}

// Right-looking elimination within columns first … last − 1. Rows are swapped across all of A.
template <class E>
LW_INLINE void lu_unblocked(const View<E> a, Position<E>* pivots, Index first, Index last) {
  for (Index k = first; k < last; ++k) {
    const Index below = a.rows - k - 1;
    pivots[k] = position<E>(k);
    if (below == 0) return;
    pivots[k] += argmax(below + 1, a.at(k, k));
    swap_rows(a, k, pivots[k]);
    const Divisor<E> pivot(select(is_zero(a(k, k)), E(1), a(k, k)));
    E* multipliers = a.at(k + 1, k);
    transform(below, multipliers, [&](Chunk<E> c) LW_INLINE_LAMBDA { return pivot.divide(c); });
    add_outer_product(
        multipliers, [&](Index j) { return -a(k, k + 1 + j); },
        a.block(k + 1, k + 1, below, last - k - 1));
  }
}

}  // namespace lanewise
