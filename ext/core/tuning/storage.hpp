// The sizes at which work matrices change their layout, and the panels that threads own.
#pragma once

#include "core/tuning/kernels.hpp"

namespace lanewise::tuning {

// From this order, a factorisation runs by panels with look-ahead, on row-major storage.
template <class T>
inline constexpr Index kPanelledOrder = 192 / kParts<T>;

// Wider panels make deeper, faster products, but take longer themselves and leave fewer tasks.
template <class T>
constexpr Index panel_width(Index n) {
  return min(round_up(max(n / 16, 32), max(kTileCols<T>, 32)), 192 / kParts<T>);
}

// About 10 ms of copying into fresh pages: the longest that Ctrl-C need wait for a pass.
inline constexpr double kLongestPassBytes = 16 << 20;

// Up to this many entries, the matrix is in L1 and blocking only adds calls.
template <class E>
inline constexpr Index kUnblockedLu = LaneElement<E> ? 12 * 12 / kParts<E> : 32 * 32;

}  // namespace lanewise::tuning
