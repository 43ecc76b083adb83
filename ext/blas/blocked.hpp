// The cache-blocked loop nest behind gemm, with the options that only whole products need.
#pragma once

#include "blas/tiles.hpp"

namespace lanewise {

// The entries (i, j) of C that are wanted: first ≤ j − i ≤ last.
struct Band {
  Index first = -(Index(1) << 60), last = Index(1) << 60;

  static Band of(Triangle triangle) {
    return triangle == Triangle::kLower ? Band{.last = 0} : Band{.first = 0};
  }
  Band from(Index i, Index j) const { return {first + i - j, last + i - j}; }
  Band t() const { return {-last, -first}; }
};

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
