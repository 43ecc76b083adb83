// Blocking of the general eigenproblem.
#pragma once

#include "core/tuning/kernels.hpp"

namespace lanewise::tuning {

// Below this order the trailing matrix is reduced one reflector at a time.
template <class T>
inline constexpr Index kBlockedHessenberg = kIsComplex<T> ? 64 : 96;
inline constexpr Index kHessenbergPanel = 32;
// Columns that a matrix–vector product streams at once: as many as the prefetcher follows.
inline constexpr Index kStreamedColumns = 8;

// From this order, early deflation saves more sweeps than it costs.
template <class T>
inline constexpr Index kMultishiftOrder = kIsComplex<T> ? 66 : 82;
// Within such a matrix, a block up to this order is solved whole.
inline constexpr Index kWholeBlock = 32;
// Bulges in one sweep, each with two shifts, and the window that supplies the shifts. The
// work inside a window waits on square roots while the rest runs at the speed of gemm, so both are
// small.
constexpr Index bulges(Index order) { return min(5 + order / 72, 48); }
constexpr Index deflation_window(Index order) { return 3 * bulges(order) - 4; }
// When this share of the window deflates, another look is cheaper than a sweep.
inline constexpr double kEnoughDeflation = 0.35;
// Rows or columns outside a window that one task updates.
inline constexpr Index kFarPart = 96;

// Eigenvectors that are found together, and the rows that they substitute between products.
inline constexpr Index kVectorColumns = 48, kVectorRows = 32;

}  // namespace lanewise::tuning
