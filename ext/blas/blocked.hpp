// The cache-blocked loop nest behind gemm, with the options that only whole products need.
#pragma once

#include "blas/tiles.hpp"

namespace lanewise {

// finish(i, j, block) for blocks, with corner (i, j), that cover C once. Each has just received its
// last terms, and is still in L1.
template <class T>
using Finish = FunctionRef<void(Index, Index, const View<T>&)>;

template <class T>
struct Extras {
  const T* panels = nullptr;  // all of B, from pack_panels
  const Finish<T>* finish = nullptr;
};

// Any strides will do, but `extras` need a C with contiguous rows.
template <class T>
void multiply_blocked(const Product<T>& p, Band band = {}, Extras<T> extras = {});

// B as panels of kTileCols columns, each with contiguous rows. `room` holds B.rows times B.cols
// rounded up to whole panels.
template <class T>
void pack_panels(const Input<T>& b, T* room);

}  // namespace lanewise
