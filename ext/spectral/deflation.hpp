// Where the tridiagonal and bidiagonal QR iterations split their matrix.
#pragma once

#include "core/element.hpp"

namespace lanewise {

// The bottom unreduced block d[first … last] of a matrix with diagonal d and off-diagonal e.
// Each lane has its own; one that has converged has first = last.
template <class V>
struct Block {
  V first, last;
  Index top, bottom;    // bounds over all lanes
  V corner[2], beside;  // d[last − 1], d[last] and e[last − 1]
  V least, greatest;    // in the block: the least |d|, and the greatest |d| or |e|

  LW_INLINE Truth<V> unfinished() const { return first < last; }
  LW_INLINE Truth<V> rotates(Index i) const {
    return (first <= V(Base<V>(i))) & (V(Base<V>(i)) < last);
  }
};

// Zeroes the negligible entries among e[0 … end − 1], and finds the bottom block. The matrix is
// scaled to a norm near 1. An entry is negligible beside its neighbours, which respects grading, or
// below ε², which keeps the sweeps clear of underflow.
template <class V>
LW_INLINE Block<V> deflate(Index end, const V* d, V* e, Base<V> tolerance) {
  Block<V> block{0, 0, 0, 0, {0, 0}, 0, 0, 0};
  Truth<V> joined = nowhere<V>();
  V start = 0, least = 0, greatest = 0, here = 0;
  for (Index i = 0; i < end; ++i, here += V(1)) {
    const V upper = abs(d[i]), lower = abs(d[i + 1]);
    start = select(joined, start, here);
    least = min(select(joined, least, upper), lower);
    greatest = max(select(joined, greatest, upper), max(lower, abs(e[i])));
    joined = abs(e[i]) > fma(upper + lower, V(tolerance), V(kEpsilon<V> * kEpsilon<V>));
    e[i] = select(joined, e[i], V(0));
    block.bottom = any(joined) ? i + 1 : block.bottom;
    block.first = select(joined, start, block.first);
    block.last = select(joined, here + V(1), block.last);
    block.corner[0] = select(joined, d[i], block.corner[0]);
    block.corner[1] = select(joined, d[i + 1], block.corner[1]);
    block.beside = select(joined, e[i], block.beside);
    block.least = select(joined, least, block.least);
    block.greatest = select(joined, greatest, block.greatest);
  }
  while (block.top < block.bottom && !any(block.rotates(block.top))) ++block.top;
  return block;
}

}  // namespace lanewise
