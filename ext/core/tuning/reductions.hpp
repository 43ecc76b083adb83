// Blocking of sums over vectors: norms and dot products.
#pragma once

#include "core/tuning/kernels.hpp"

namespace lanewise::tuning {

// A leaf of the pairwise sum takes long enough to hide the recursion, yet no accumulator takes in
// more than 64 terms: it has this many chunks of each vector or, across vectors, this many entries,
// summed a few at a time.
inline constexpr Index kLeafTerms = 256, kTermsAtOnce = 8;
// Contiguous entries go several such runs to a leaf: each return to the recursion drains the loads
// in flight.
inline constexpr Index kStreamedLeafTerms = 4 * kLeafTerms;
// A vector with gaps that is shorter than this would leave too much of its registers empty.
inline constexpr Index kShortVector = 32;
// Vectors of fewer chunks than this are summed side by side, since each alone would wait on
// latency.
inline constexpr Index kShortChunks = 8;
// Threads take whole subtrees of a long sum: several each, to finish together, but none so small
// that it fails to repay its hand-off.
inline constexpr Index kSubtreesPerThread = 8, kLeastSubtreeTerms = 8 * kLeafTerms;

// Vectors that are reduced together. Their totals stay in L1. Across vectors, a page of each row is
// read at a time, or less if it must be copied first.
inline constexpr Index kTotalsBytes = 4096, kCopiedBatchBytes = 1024;
// Along vectors, this much data repays the setting up of a batch.
inline constexpr Index kBatchDataBytes = 64 << 10;
// A contiguous stack axis is preferred to the longest if its vectors have this many entries in all.
inline constexpr Index kEntriesWorthABatch = 128;

// Folding and storing a vector's total takes as long as reading this many entries.
inline constexpr double kEntriesPerTotal = 4;

// Bytes of one component in a batch of cross products: all nine stay in L1.
inline constexpr int kCrossBytes = 2048;

}  // namespace lanewise::tuning
