// Routes and blocking for the eigenvalues or singular values of one matrix.
#pragma once

#include "core/tuning/kernels.hpp"

namespace lanewise::tuning {

// From this order, vectors are computed in the result itself.
inline constexpr Index kInPlaceVectors = 48;

// QR does half the work on each extra row, and faster; but its Q must be applied as well.
template <class T>
constexpr bool starts_with_qr(Index rows, Index cols, bool vectors) {
  return rows * cols * Index(sizeof(T)) > 256 << 10 && 2 * rows >= (vectors ? 4 : 3) * cols;
}

// ---- reductions to tridiagonal and bidiagonal form

// From this order, passes over whole padded chunks beat the unblocked algorithm.
inline constexpr Index kSweptOrder = 24;

// A sweep holds three weights and a sum in registers for each column.
template <class T>
inline constexpr int kSweptColumns = int(min(native::kRegisters / 8 / kParts<T>, kChunk<T>));

// Up to this size the matrix is rewritten at every step. Beyond it, that costs more than to collect
// the updates of kDelayedSteps steps for a matrix product.
inline constexpr Index kRewrittenBytes = 12 << 20;
inline constexpr Index kDelayedSteps = 32;

// Exchanging vectors with another core takes 1 µs if they share L3, and up to 5 µs if not.
inline constexpr Index kSplitSweepBytes = 600 << 10;
// The parts of a sweep. Each has its own partial sum to be added up, so there are few, and a power
// of two suits most teams.
constexpr Index sweep_parts(Index cols, double bytes) {
  return bytes < kSplitSweepBytes ? 1 : Index(std::bit_floor(std::uint64_t(max(cols / 384, 2))));
}

// ---- divide and conquer

// From this order it beats the QR iteration.
inline constexpr Index kDividedOrder = 11;

// Leaves are solved side by side in lanes, so they shrink only while that fills a register.
inline constexpr Index kLeastLeaf = 8;
inline constexpr Index kMostLeaf = 20;
template <class R>
inline Index leaf_order(Index n) {
  return min(max(ceil_div(n, Vec<R>::kWidth), kLeastLeaf), kMostLeaf);
}

// A division and its company in the secular equation take as long as this many operations.
inline constexpr double kFlopsPerPole = 20;
// So does a row of the leaves, or of a level of small merges.
inline constexpr double kFlopsPerDividedRow = 8e3;
// Vectors that a task of a merge forms and multiplies: enough to repay packing the other factor.
inline constexpr Index kMergedVectors = 288;
// Merges of up to this order go side by side, and are not split.
inline constexpr Index kUnsplitMerge = 256;

}  // namespace lanewise::tuning
