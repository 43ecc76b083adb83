// The sizes at which work matrices change their layout.
#pragma once

#include "core/element.hpp"

namespace lanewise::tuning {

// From this order, a factorisation runs by panels with look-ahead, on row-major storage.
template <class T>
inline constexpr Index kPanelledOrder = 192 / kParts<T>;

// Up to this many entries, the matrix is in L1 and blocking only adds calls.
template <class E>
inline constexpr Index kUnblockedLu = LaneElement<E> ? 12 * 12 / kParts<E> : 32 * 32;

}  // namespace lanewise::tuning
