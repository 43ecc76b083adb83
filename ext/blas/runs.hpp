// Covering a matrix with runs of tiles, straight from the operands.
#pragma once

#include "blas/tiles.hpp"
#include "core/tuning/products.hpp"

namespace lanewise {

// The two kinds of tile.
template <class T>
struct Outer {
  static constexpr Index kRows = tuning::kTileRows<T>, kCols = tuning::kTileCols<T>;
  static void run(const Product<T>& first, const Run& run) { outer_tiles(first, run); }
};
template <class T>
struct Dots {
  static constexpr Index kRows = tuning::kDotRows<T>, kCols = tuning::kDotCols;
  static void run(const Product<T>& first, const Run& run) { dot_tiles(first, run); }
};

// Covers C with tiles that run down its columns.
template <class Tiles, class T>
LW_INLINE void run_down(const Product<T>& p) {
  const Index m = p.c.rows, n = p.c.cols, whole = round_down(m, Tiles::kRows);
  const Run down{m / Tiles::kRows, Tiles::kRows * p.a.row_stride, 0, Tiles::kRows * p.c.row_stride};
  for (Index j = 0; j < n; j += Tiles::kCols) {
    const Index cols = min(Tiles::kCols, n - j);
    if (whole > 0) Tiles::run(p.block(0, j, Tiles::kRows, cols), down);
    if (whole < m) Tiles::run(p.block(whole, j, m - whole, cols), Run());
  }
}

}  // namespace lanewise
