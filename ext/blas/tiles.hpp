// The leaves of every product: C ← αAB + βC for one block that is summed in registers, repeated at
// regular steps. The steps may lead along a row of C, down a column, or through a stack.
#pragma once

#include "blas/gemm.hpp"

namespace lanewise {

// `count` products, and the entries from each one's A, B and C to the next's.
struct Run {
  Index count = 1, a = 0, b = 0, c = 0;
};

// C ← αAB + βC.
template <class T>
struct Product {
  T alpha;
  Conjugable<T> a, b;
  T beta;
  View<T> c;

  LW_INLINE Index depth() const { return a.cols; }
  LW_INLINE double flops() const { return kFlops<T> * c.rows * c.cols * depth(); }

  LW_INLINE Product t() const { return {alpha, b.t(), a.t(), beta, c.t()}; }
  LW_INLINE Product block(Index i, Index j, Index rows, Index cols) const {
    return {alpha, a.block(i, 0, rows, a.cols), b.block(0, j, b.rows, cols), beta,
            c.block(i, j, rows, cols)};
  }
  // Some of the terms of each sum. Only the first slice scales C; the later ones add to it.
  LW_INLINE Product slice(Index start, Index terms) const {
    return {alpha, a.block(0, start, a.rows, terms), b.block(start, 0, terms, b.cols),
            start == 0 ? beta : T(1), c};
  }
  // Product number `index` of a run.
  LW_INLINE Product along(const Run& run, Index index) const {
    Product p = *this;
    p.a.data += index * run.a, p.b.data += index * run.b, p.c.data += index * run.c;
    return p;
  }
};

// Memory that a later tile will want. The tiles fetch a cache line for each term, `step` bytes
// apart, and so hide the wait behind their arithmetic.
struct Prefetch {
  const void* start = nullptr;
  Index step = 0;

  LW_INLINE void fetch() {
    prefetch(start, 1);
    start = static_cast<const char*>(start) + step;
  }
};

// Sums outer products, for at most kTileRows × kTileCols entries. B and C have contiguous rows.
template <class T>
void outer_tiles(const Product<T>& first, const Run& run, Prefetch ahead = {});

template <class T>
struct Epilogue;

// The same for a run along the rows of C, which is finished as it is stored.
template <class T>
void outer_tiles(const Product<T>& first, const Run& run, Prefetch ahead,
                 const Epilogue<T>& epilogue);

// Sums along the lanes, for at most kDotRows × kDotCols entries. A has contiguous rows and B
// contiguous columns.
template <class T>
void dot_tiles(const Product<T>& first, const Run& run);

// Does the first products of a run, and says how many: nearly all if whole matrices fit in
// registers, else none. They are rounded just as outer_tiles would.
template <class T>
Index permuted_products(const Product<T>& first, const Run& run);

// A real coefficient is applied as one: 0·∞ in a complex product would spread NaN.
template <class T>
LW_INLINE T times(T coefficient, T x) {
  return imag(coefficient) == 0 ? x * real(coefficient) : x * coefficient;
}

}  // namespace lanewise
