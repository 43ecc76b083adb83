// The cache-blocked loop nest behind gemm, with the options that only whole products need.
#pragma once

#include "blas/tiles.hpp"

namespace lanewise {

template <class T>
struct Extras {
  const T* panels = nullptr;  // all of B, from pack_panels
  const Epilogue<T>* epilogue = nullptr;
};

// Any strides will do, but `extras` need a C with contiguous rows.
template <class T>
void multiply_blocked(const Product<T>& p, Band band = {}, Extras<T> extras = {});

// B as panels of kTileCols columns, each with contiguous rows. `room` holds B.rows times B.cols
// rounded up to whole panels.
template <class T>
void pack_panels(const Input<T>& b, T* room);

}  // namespace lanewise
