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

// Parts of a pass for each thread, so that all finish together; and the lines that a part is a
// multiple of, so that no two share a cache line.
inline constexpr Index kPartsPerThread = 4, kPartUnit = 16;

// Rows that a copy takes across all their columns: their cache lines must last until they are used
// up. Registers transpose four lines of each column at a time.
inline constexpr Index kCopiedRows = 64;
template <class T>
inline constexpr Index kTransposedRows = max(kChunk<T>, 4 * kCacheLine / Index(sizeof(T)));
// A copy that is made only to be read at once stays in L1.
inline constexpr Index kStagedBytes = 16 << 10;
// Columns of a triangle that are copied at a time. Fewer copy less beyond the diagonal.
inline constexpr Index kTriangleStep = 16;
// Rows whose sums stay in L1 while the columns pass.
inline constexpr Index kSummedRows = 128;
// Columns that are worked on in a copy because their rows are contiguous: four lines of each row.
template <class T>
inline constexpr Index kStagedColumns = 4 * kCacheLine / sizeof(T);

// Up to this many entries, the matrix is in L1 and blocking only adds calls.
template <class E>
inline constexpr Index kUnblockedLu = LaneElement<E> ? 12 * 12 / kParts<E> : 32 * 32;

}  // namespace lanewise::tuning
