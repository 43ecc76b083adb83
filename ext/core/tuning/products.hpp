// Cache blocking and routes of matrix products.
#pragma once

#include "core/tuning/kernels.hpp"
#include "runtime/cpu.hpp"

namespace lanewise::tuning {

struct GemmBlocks {
  Index depth;  // a tile's rows of A stay in L1 while B streams past
  Index cols;   // the packed depth × cols block of B stays in L2
};

template <class T>
GemmBlocks gemm_blocks() {
  static const GemmBlocks blocks = [] {
    const Index depth = min(caches().l1 / 96, 512) * (sizeof(T) == 4 ? 2 : 1);
    const Index cols = caches().l2 * 5 / 8 / (depth * Index(sizeof(T)));
    return GemmBlocks{depth, max(round_down(cols, kTileCols<T>), kTileCols<T>)};
  }();
  return blocks;
}

// Rows of a column-major A that are packed at a time: long enough runs to prefetch well.
inline constexpr Index kPackedRows = 48;
// A thread's share of rows must repay packing B again.
inline constexpr Index kLeastTaskRows = 48;
// The longest that a task may run, about 20 ms, so that Ctrl-C and idle threads are not kept
// waiting.
inline constexpr double kMostTaskFlops = 2e9;
// Rows of B that are packed together: as many streams as the hardware prefetches.
inline constexpr Index kPackedBand = 16;
// From this many tasks with the same columns, B is packed once for all of them.
inline constexpr Index kSharersOfPanels = 4;
// A is packed once for all if there are more blocks of columns than this.
inline constexpr Index kSharersOfA = 2;
// A copy that the team shares stays in L3.
inline Index shared_copy_bytes() { return caches().l3 / 4; }
// Up to this many rows, B is read too few times to repay packing.
template <class T>
inline constexpr Index kUnpackedRows = 2 * kTileRows<T>;
// Rows of A and C that take more than this are not in L2 when a tile needs them.
inline Index far_bytes() { return caches().l2 / 4; }
// From this depth a tile lasts long enough to repay prefetching; sooner if it waits to read C.
inline Index prefetched_depth(bool reads_c) { return reads_c ? 16 : 96; }
// A shallow block of B may be this many times wider. Long rows of C are written fastest.
inline constexpr Index kMostWidening = 16;

// ---- routes by shape

// The tile of dot products fills three quarters of the registers; a complex sum takes two.
template <class T>
inline constexpr int kDotRows = 6 / kParts<T>;
inline constexpr int kDotCols = native::kRegisters / 8;

// Whether dot products beat outer products, when C's shorter side is `side`. They end in a sum
// across lanes, which a long depth must repay, but they need no packing and leave no lane idle.
template <class T>
bool prefers_dots(Index side, Index depth) {
  return side <= 32 / kParts<T> && depth >= max(side * kChunk<T>, 12) / 2;
}
// Whether it pays to transpose B so that dot products can run: if tiles would leave half their
// lanes idle, and many rows share the copy.
template <class T>
bool copies_for_dots(Index m, Index n) {
  return n <= max(kChunk<T> / 2, 1) && m >= 16;
}
// A term of a dot product waits on memory for as long as this many operations.
inline constexpr double kFlopsPerDotTerm = 16;
// Bytes of the narrow operand in one slice of dot products: it stays in L1.
inline constexpr Index kDotSliceBytes = 24 << 10;
// The same if it is read only once. The end of a slice drains the loads in flight.
inline constexpr Index kStreamedDotBytes = 256 << 10;

// Up to this many rows, B is used too little to repay packing, and is streamed.
template <class T>
inline constexpr Index kStreamedRows = 32 / kParts<T>;
// Streaming needs a few tiles in a row, and a B beyond L1; or else a C that tiles would have to
// cover down its columns, with most lanes idle.
template <class T>
bool prefers_streaming(Index m, Index n, Index k, bool along_c) {
  const bool idle_lanes = !along_c && 2 * m <= kChunk<T> && k >= kChunk<T>;
  return m <= kStreamedRows<T> && n > 2 * kTileCols<T> &&
         (idle_lanes || k * n * Index(sizeof(T)) > caches().l1);
}
// The rows of B that are streamed together. More of them spare passes over C, but overwhelm the
// hardware's prefetcher.
inline Index streamed_depth(Index rows) { return rows <= 2 ? 16 : rows <= 6 ? 32 : 64; }
// Bytes of each such row in one task: long enough for the prefetcher, with C still in L2.
// Rows with gaps are copied first, and the copy stays in L1.
inline constexpr Index kStreamedBytes = 8 << 10, kStagedRowBytes = 1 << 10;

// B is one tile wide and stays in L1, and A is too tall to stream.
template <class T>
bool fits_one_panel(Index m, Index n, Index k) {
  return n <= kTileCols<T> && k * n * Index(sizeof(T)) <= caches().l1 / 2 && m > kStreamedRows<T>;
}
// Rows of a narrow product in one task: at most a few milliseconds.
inline constexpr Index kMostPanelRows = 1 << 14;

// The parts into which a long depth is split, so that a small C can keep many threads busy. A part
// must repay its hand-off, and the adding of its result.
template <class T>
Index depth_parts(Index m, Index n, Index k) {
  const Index least = max(4 * max(m, n), max((128 << 10) / ((m + n) * Index(sizeof(T))), 256));
  Index most = min(k / least, min((8 << 20) / (m * n * Index(sizeof(T))), 128));
  // One dot product waits on memory alone, and so wants its parts long as well as many.
  if (m * n == 1) most = min(most, Index(2 * sqrt(double(k / least))));
  return most < 2 ? 1 : Index(std::bit_floor(std::uint64_t(most)));
}

// XᵀY goes unpacked, in slices of this depth, if X and Y have rows no longer than this.
inline constexpr Index kShortSlice = 64, kShortRowBytes = 4 << 10;

// From this order, computing half of a symmetric product repays the mirroring.
inline constexpr Index kSymmetricOrder = 16, kSymmetricDepth = 32;

// ---- stacks

// Small products fit in L1, and go tile by tile through a batch of matrices.
template <class T>
bool is_small_product(Index m, Index n, Index k) {
  return k > 0 && max(max(m, n), k) <= 256 && ((m + n) * k + m * n) * sizeof(T) <= 24 << 10;
}
// A small product has too little depth to repay the sums across lanes of more dot products.
inline constexpr Index kSmallDotSide = 2;
// Up to this depth, the permutations for whole matrices stay in registers. Their tables take as
// long to make as this many products.
inline constexpr int kPermutedDepth = 4, kLeastPermutedRun = 16;
// A batch stays in L1 until its last tile.
inline constexpr Index kSmallBatchBytes = 16 << 10;
// A run of small products is long enough to hide the work of finding it in the stack.
inline constexpr double kRunBytes = 64 << 10;
// Matrices that share their cache lines, as in a Fortran-ordered stack, are copied out together if
// they fit in this.
inline constexpr double kGatheredBytes = 8 << 20;

// ---- narrow formats

// A tile of words takes the whole depth, so a panel of B must not be far larger than L2.
inline constexpr Index kMostWordDepth = 1 << 15;
// The panels of one task stay in L2.
inline Index word_block_bytes() { return caches().l2 / 2; }
// Words need packing, and lanes that run along the rows of C.
inline bool repays_words(Index m, Index n, Index k) {
  return m >= 4 && n >= 8 && k >= 8 && k <= kMostWordDepth;
}
// The block of C, and the entries of A and B, that are widened at a time; all stay in L2. A matrix
// that is streamed past a vector wants longer runs.
inline constexpr Index kWidenedSide = 256, kWidenedVectorSide = 2048, kWidenedEntries = 1 << 17;
// From this many multiply-adds a block is halved, so that a second thread can help. Widening an
// entry takes as long as kTermsPerWidening of them.
inline constexpr double kLeastHalvedTerms = 1e5, kTermsPerWidening = 8;
// A matrix times a vector is widened in registers, if memory runs this far in one direction.
inline constexpr Index kLeastFusedRun = 64;
// Fewer rows and columns count as this many, so that the copies of a long dot product stay in L1.
inline constexpr Index kLeastWidenedLines = 32;

}  // namespace lanewise::tuning
