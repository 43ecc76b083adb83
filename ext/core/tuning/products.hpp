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
    const Index depth = min(caches().l1 / 128, 512) * (sizeof(T) == 4 ? 2 : 1) / kParts<T>;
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

}  // namespace lanewise::tuning
