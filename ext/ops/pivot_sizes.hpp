// What the sizes of its pivots say about an elimination.
#pragma once

#include "ops/scaling.hpp"
#include "stack/group.hpp"

namespace lanewise {

template <class E>
LW_INLINE Real<E> least_pivot(const View<E>& factors) {
  Real<E> least = kInfinity<E>;
  for (Index k = 0; k < factors.cols; ++k) least = min(abs1(factors(k, k)), least);
  return least;
}

// The largest magnitude in U. Across lanes, a tiny order spares the scan, for A's will do.
template <class E>
LW_INLINE Real<E> largest_in_u(const View<E>& factors, Real<E> in_a) {
  constexpr Index kCannotGrow = 4;  // 2ⁿ⁻¹ < 4n
  if (LaneElement<E> && factors.cols <= kCannotGrow) return in_a;
  return largest_magnitude(Triangle::kUpper, factors);
}

// Whether U, with this largest magnitude, is too much larger than A. The backward error is about
// growth·ε. Ordinary matrices grow like n^⅔, and none beyond 2ⁿ⁻¹.
template <class E>
LW_INLINE Truth<E> has_grown(Real<E> in_u, Real<E> in_a, Index n) {
  return !(in_u <= in_a * Real<E>(Base<E>(4 * n)));
}

// Whether x is so far below `largest` that their quotient may lose digits to underflow.
template <class V>
LW_INLINE Truth<V> is_lost_beside(V x, V largest) {
  return x <= largest * V(kSmallestNormal<V> / kEpsilon<V>);
}

template <class E>
__attribute__((noinline)) Truth<E> has_lost_line(const Group<E>& group, const Real<E>& largest) {
  using V = Real<E>;
  Workspace workspace;
  const View<E> a = row_major<E>(workspace, group.rows(0), group.cols(0));
  group.load(0, a);
  const ColumnSizes<E> columns(workspace, a);
  Truth<E> lost = nowhere<E>();
  for (Index k = 0; k < a.rows; ++k) {
    for (const V& size : {columns[k], largest_magnitude(a.cols, a.at(k, 0))}) {
      lost = lost | ((size > V(0)) & is_lost_beside(size, largest));
    }
  }
  return lost;
}

// Whether a whole row or column of operand 0 is lost beside its largest entry, so that no one scale
// suits the matrix. Some pivot is then lost too, which spares an ordinary matrix the search.
template <class E>
LW_INLINE Truth<E> is_unbalanced(const Group<E>& group, Real<E> least_pivot,
                                 const Scaling<E>& scaling) {
  const Truth<E> suspect = scaling.finite & is_lost_beside(least_pivot, scaling.largest);
  if (!any(suspect)) [[likely]]
    return suspect;
  return suspect & has_lost_line(group, scaling.largest / scaling.factor);
}

}  // namespace lanewise
