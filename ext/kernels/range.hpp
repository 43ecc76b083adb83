// The part of the floating-point range in which a factorisation needs no scaling.
#pragma once

#include "core/element.hpp"

namespace lanewise {

// Elimination is safe this far inside the range: room for the precision, and 2²⁴ for sums and
// growth.
template <class E>
inline constexpr Base<E> kRangeMargin = Base<E>(1 << 25) / kEpsilon<E>;

// A matrix whose small entries would suffer is left this near to overflow.
template <class E>
inline constexpr Base<E> kLeastHeadroom = 256;

// Zero, infinity and NaN are not extreme: no scaling helps them.
template <class V>
LW_INLINE Truth<V> is_extreme(V largest) {
  return ((largest > V(0)) & (largest < V(kSmallestNormal<V> * kRangeMargin<V>))) |
         ((largest > V(kLargest<V> / kRangeMargin<V>)) & is_finite(largest));
}

}  // namespace lanewise
