// Routes and blocking for the eigenvalues or singular values of one matrix.
#pragma once

#include "core/tuning/kernels.hpp"

namespace lanewise::tuning {

// From this order, vectors are computed in the result itself: a copy would cost more memory than
// its aligned columns save time.
inline constexpr Index kInPlaceVectors = 160;

// QR does half the work on each extra row, and faster; but its Q must be applied as well.
template <class T>
constexpr bool starts_with_qr(Index rows, Index cols, bool vectors) {
  return rows * cols * Index(sizeof(T)) > 256 << 10 && 2 * rows >= (vectors ? 4 : 3) * cols;
}

// With thin vectors the tall QR wins early, since its Q costs half as much to apply.
constexpr bool shortens_for_vectors(Index rows, Index cols) {
  return rows >= 3 * cols && rows * cols >= 30'000;
}

// Whether to try for a proof of full rank: not if even a random matrix, whose condition number in
// the Frobenius norm is about n·√(m/(m − n + 1)), would fail it.
inline bool tries_full_rank(Index m, Index n, double tolerance) {
  return n >= 6 && 4 * tolerance * n * sqrt(double(m) / (m - n + 1)) < 1;
}
// Columns of a triangular inverse in one task, which skips the zeros above them.
template <class T>
inline constexpr Index kInvertedColumns = 3 * kTileCols<T>;

// ---- reductions to tridiagonal and bidiagonal form

// From this order, passes over whole padded chunks beat the unblocked algorithm.
inline constexpr Index kSweptOrder = 24;

// For each column, a sweep holds a sum and three weights in registers.
template <class T>
inline constexpr int kSweptColumns = int(min(native::kRegisters / 8 / kParts<T>, kChunk<T>));

// Exchanging vectors with another core takes 1 µs if they share L3, and up to 5 µs if not.
inline constexpr Index kSplitSweepBytes = 600 << 10;
// The parts of a sweep. Each has its own partial sum to be added up, so there are few, and a power
// of two suits most teams.
constexpr Index sweep_parts(Index cols, double bytes) {
  return bytes < kSplitSweepBytes ? 1 : Index(std::bit_floor(std::uint64_t(max(cols / 384, 2))));
}

// ---- reductions in two stages

// One stage reads the matrix at every step, so two win once it leaves L3, or for the SVD, which
// reads it twice, well before. Vectors then cost 2n³ more for each side, which only real types earn
// back: a complex entry has four times the arithmetic for twice the memory.
template <class T>
constexpr bool goes_through_band(Index n, bool hermitian, bool vectors) {
  const Index megabytes = vectors ? (hermitian ? 100 : 44) : (hermitian ? 34 : 6);
  return n * n * Index(sizeof(T)) >= megabytes << 20 && !(vectors && kIsComplex<T>);
}

// A wider band makes the first stage's products deeper, and the chase longer.
template <class T>
inline constexpr Index kBandWidth = sizeof(T) == 4 ? 64 : 32;
// Rows of the Hermitian product in one task: a block of the matrix is read in runs this long.
template <class T>
inline constexpr Index kBandProductRows = 1536 / sizeof(T);

// Sweeps that go down the band together, while it is in cache.
inline constexpr Index kChasedTogether = 8;
// The steps in a thread's zone, and the sweeps after which the shrinking band is cut up anew.
inline constexpr Index kLeastZone = 4, kSweepsPerCut = 256;
// Blocks of reflectors that pass over the same rows of the vectors while those are in L1.
inline constexpr Index kStaircasesAtOnce = 12;

// ---- divide and conquer

// From this order it beats the QR iteration.
inline constexpr Index kDividedOrder = 8;

// Leaves are solved side by side in lanes, so they shrink only while that fills a register.
template <class R>
constexpr Index leaf_order(Index n) {
  return min(max(ceil_div(n, Vec<R>::kWidth), n < 18 ? 4 : 8), 20);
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
