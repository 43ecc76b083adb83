// Plane rotations, and the bookkeeping that the tridiagonal and bidiagonal QR iterations share.
#pragma once

#include "core/view.hpp"
#include "kernels/vector.hpp"

namespace lanewise {

// c·f + s·g = r and c·g − s·f = 0, with r ≥ 0.
template <class V>
struct Rotation {
  V c, s, r;
};

// For f and g whose squares do not overflow. Lanes that are not `active` get c = 1 and s = 0.
template <class V>
LW_INLINE Rotation<V> make_rotation(V f, V g, Truth<V> active) {
  const V square = fma(f, f, g * g);
  const Truth<V> tiny = active & (square < V(kSmallestNormal<V> / kEpsilon<V>));
  V root = sqrt(square), r = root;
  if (any(tiny)) [[unlikely]] {
    const V scale = select(tiny, unit_scale(max(abs(f), abs(g))), V(1));
    f *= scale;
    g *= scale;
    root = sqrt(fma(f, f, g * g));
    r = root * unit_scale(scale);
    active = active & (root != V(0));
  }
  const V inverse = V(1) / root;
  return {select(active, f * inverse, V(1)), select(active, g * inverse, V(0)), r};
}

// The bottom unreduced block d[first … last] of a matrix with diagonal d and off-diagonal e.
// Each lane has its own; one that has converged has first = last.
template <class V>
struct Block {
  V first, last;
  Index top, bottom;    // bounds over all lanes
  V corner[2], beside;  // d[last − 1], d[last] and e[last − 1]
  V least, greatest;    // of |d| in the block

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
    greatest = max(select(joined, greatest, upper), lower);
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

// Sweeps allowed for each row; two or three are usual.
inline constexpr Index kSweepsPerRow = 40;

// Columns i and i + 1 of z, which may be empty.
template <class E>
LW_INLINE void rotate_columns(const View<E>& z, Index i, const Rotation<Real<E>>& g) {
  rotate(z.rows, g.c, g.s, z.at(0, i), z.at(0, i + 1));
}

// exchange(i, j), for i < j, in the order of Batcher's odd–even merge sort. A fixed sequence of
// comparisons sorts every lane at once.
LW_INLINE void sorting_network(Index n, auto exchange) {
  for (Index run = 1; run < n; run *= 2) {
    for (Index gap = run; gap >= 1; gap /= 2) {
      for (Index start = gap == run ? 0 : gap; start + gap < n; start += 2 * gap) {
        for (Index i = start; i < min(start + gap, n - gap); ++i) {
          if ((i ^ (i + gap)) < 2 * run) exchange(i, i + gap);
        }
      }
    }
  }
}

// Sorts the values, and the columns of the matrices with them.
template <class V, class... E>
LW_INLINE void sort_spectrum(Index n, V* values, bool descending, const View<E>&... vectors) {
  sorting_network(n, [&](Index i, Index j) LW_INLINE_LAMBDA {
    const Truth<V> wrong = descending ? values[i] < values[j] : values[j] < values[i];
    swap_where(wrong, values[i], values[j]);
    (swap_where(wrong, vectors.rows, vectors.at(0, i), vectors.at(0, j)), ...);
  });
}

}  // namespace lanewise
