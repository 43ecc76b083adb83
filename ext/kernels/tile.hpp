// The register tile: a few rows by a few chunks of A·B, held in registers over the whole depth.
// Entries of A are broadcast, so A may have any strides; B and C need contiguous rows.
#pragma once

#include "core/tuning/kernels.hpp"

namespace lanewise {

template <class T>
struct TileFactors {
  Index depth;
  const T* a;
  Index a_row_stride, a_col_stride;
  const T* b;
  Index b_row_stride;
  bool conjugate_a, conjugate_b;
};

// Complex numbers cost no shuffle in the loop: the real and imaginary parts of A act as two real
// rows on the interleaved B, and are combined, with any conjugation, when a sum is read.
// Do not declare a Tile const: GCC then keeps its sums in memory.
template <class T, int Rows, class Strip>
class Tile {
 public:
  LW_INLINE Tile(const TileFactors<T>& f, Strip strip) : Tile(f, strip, [] {}) {}

  // `meanwhile` is called once for each term, and is free while the multipliers are busy.
  LW_INLINE Tile(const TileFactors<T>& f, Strip strip, auto meanwhile)
      : conjugate_a_(f.conjugate_a), conjugate_b_(f.conjugate_b) {
    LW_UNROLL for (int r = 0; r < Rows * kParts<T>; ++r) {
      LW_UNROLL for (int c = 0; c < Strip::kSize; ++c) sums_[r][c] = Base<T>(0);
    }
    const T *a = f.a, *b = f.b;
    const Index a_row = f.a_row_stride, a_col = f.a_col_stride, b_row = f.b_row_stride;
    for (Index k = f.depth; k > 0; --k, a += a_col, b += b_row) {
      meanwhile();
      V row_of_b[Strip::kSize];
      LW_UNROLL for (int c = 0; c < Strip::kSize; ++c) row_of_b[c] = as_vec(strip.load(b, c));
      LW_UNROLL for (int r = 0; r < Rows * kParts<T>; ++r) {
        const V entry = as_reals(a + r / kParts<T> * a_row)[r % kParts<T>];
        LW_UNROLL for (int c = 0; c < Strip::kSize; ++c) {
          sums_[r][c] = fma(entry, row_of_b[c], sums_[r][c]);
        }
      }
    }
  }

  // Chunk c of row r of A·B.
  LW_INLINE Chunk<T> operator()(int r, int c) const {
    if constexpr (kIsComplex<T>) {
      using P = Pairs<Base<T>>;
      const Base<T> sign_a = conjugate_a_ ? -1 : 1, sign_b = conjugate_b_ ? -1 : 1;
      return {fma(P{sums_[2 * r + 1][c]}.swapped(), P::alternating(-sign_a * sign_b, sign_a),
                  sums_[2 * r][c] * P::alternating(1, sign_b))};
    } else {
      return sums_[r][c];
    }
  }

 private:
  using V = Vec<Base<T>>;
  V sums_[Rows * kParts<T>][Strip::kSize];
  bool conjugate_a_, conjugate_b_;
};

}  // namespace lanewise
