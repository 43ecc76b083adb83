// H = ZTZᴴ for Hessenberg H, by the QR iteration. T is as schur_blocks.hpp describes.
#pragma once

#include "spectral/index_range.hpp"
#include "spectral/schur_blocks.hpp"

namespace lanewise {

// H is finite, has a norm near 1 and is overwritten with T. Z is multiplied by the Schur vectors.
// If Z has no rows, only T's diagonal blocks are computed. Both have contiguous columns.
template <class T>
struct Schur {
  View<T> h, z;

  // Returns whether it converged.
  bool iterate() const;

  // ---- its steps, each on an unreduced diagonal block

  // Looks for converged eigenvalues in the last `window` rows of the block, and splits them off.
  // Returns how many, and leaves the window's others in `shifts`, with their number in `pairs`.
  Index deflate_early(Range block, Index window, EigenvaluePair<T>* shifts, Index& pairs) const;

  // One QR step with two shifts, or with many.
  void double_sweep(Range block, const EigenvaluePair<T>& shifts) const;
  void multishift_sweep(Range block, const EigenvaluePair<T>* shifts, Index pairs) const;

  // Reflects rows and columns k and k + 1 so that the vector (x, y) comes to lie along the first.
  void reflect_pair(Index k, T x, T y) const;

  // H(window, window) has been replaced by UᴴHU; this updates the rest of H, and Z.
  void update_around(Range block, Range window, const View<T>& u) const;

  // The rows and columns of H that a step on the block must keep up to date.
  Range reach(Range block) const { return z.empty() ? block : Range{0, h.rows}; }
};

}  // namespace lanewise
