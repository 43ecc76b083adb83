// Routes through a stack, and the size of its tasks.
#pragma once

#include "core/tuning/kernels.hpp"

namespace lanewise::tuning {

// The orders up to which an operation uses wide lanes, and lanes at all. Near the second a group
// outgrows L2, and one matrix at a time catches up.
struct LaneLimits {
  Index wide, most;
};
inline constexpr LaneLimits kCholeskyLanes{14, 96}, kLuLanes{14, 88}, kQrLanes{12, 84},
    kSpectralLanes{10, 60}, kValuesLanes{32, 80}, kNormLanes{4, 16};
// A complex group is twice as large, and reaches that point at this share of the order.
inline constexpr double kComplexLaneShare = 0.75;
// Up to these orders lanes win with two matrices, and with one.
inline constexpr double kAlwaysLanes = 8, kLoneLane = 4;

// A stack counts as filling its lanes from this many groups, since one leaves a second thread idle.
inline constexpr Index kFullGroups = 2;
// Up to this order a real matrix fits in registers, and its loops are unrolled.
inline constexpr int kUnrolledOrder = 4;
// Rows that are read one by one each end in a part-filled register, which only long ones repay.
template <class T>
constexpr bool skips_upper_triangle(Index n) {
  return 2 * n > 3 * kChunk<T>;
}

// From this many right-hand sides, a solve fills its vectors along the columns, unless it has
// enough matrices to fill the lanes.
inline constexpr Index kEnoughColumns = 32, kEnoughMatrices = 16;
// Right-hand sides that go through both triangular solves together: at least a tile, and enough
// blocks to share out, but wide ones when the factors must come from beyond L2.
template <class E>
Index right_hand_sides(Index n) {
  if constexpr (LaneElement<E>) return max(n, 16);
  return round_up(n < 32 ? 4096 / n : min(n / 8, 256 / kParts<E>), kTileCols<E>);
}

// Loading, scaling and storing an entry of a small matrix take as long as this many operations.
inline constexpr double kFlopsPerEntry = 40;
// From here one matrix keeps all the threads busy by itself.
inline constexpr double kThreadedMatrixFlops = 5e7;
// A task of a stack runs about 30 µs: long against a claim, short against an uneven finish. A short
// stack is still cut into this many tasks for each thread.
inline constexpr double kStackTaskFlops = 2e6;
inline constexpr Index kStackTasksPerThread = 16;
// Entries of a stack of 1 × 1 matrices in one task.
inline constexpr int kCopiedEntries = 1 << 14;
// An iteration waits on square roots and divisions. For each entry of the matrix, that takes as
// long as this many multiply-adds.
inline constexpr double kEighWait = 100, kSvdWait = 200, kEigWait = 1000, kJacobiWait = 2000;

}  // namespace lanewise::tuning
