// Reductions in two stages, for matrices far beyond the cache: to a band by matrix products, and
// from there by chasing bulges within the band. Vectors cost a second back-transformation.
#pragma once

#include "core/tuning/spectral.hpp"
#include "factor/qr.hpp"
#include "kernels/matrix.hpp"

namespace lanewise {

// A square matrix that is zero but for the diagonal and kWidth diagonals below it. Only entries
// with −kWidth ≤ i − j < 2·kWidth exist, which leaves room for bulges. Zeros extend it past its
// corner.
template <class T>
struct BandMatrix : View<T> {
  static constexpr Index kWidth = tuning::kBandWidth<T>, kStride = 3 * kWidth;

  BandMatrix(Workspace& workspace, Index n) {
    const Index size = (n + kWidth + 1) * (kStride + 1);
    T* const room = workspace.take<T>(size);
    set_zero(size, room);
    View<T>::operator=({room + kWidth, n, n, 1, kStride});
  }
};

// A = QMQᴴ for Hermitian A of order above the width, from its lower triangle. Q = diag(I, Q₁), and
// Q₁ is returned. The band is mirrored above M's diagonal.
template <class T>
Reflectors<T> hermitian_to_band(const View<T>& a, const BandMatrix<T>& m, T* tau);

template <class T>
struct BandFactors {
  Reflectors<T> left;   // Q, stored in A
  Reflectors<T> right;  // P = diag(I, P₁), and these are P₁
};

// A = QMᴴPᴴ for A that is not wide. P is kept below the diagonal of `p`, unless that has no rows.
template <class T>
BandFactors<T> general_to_band(const View<T>& a, const BandMatrix<T>& m, const View<T>& p,
                               Workspace& workspace);

// The reflectors of a chase, above the diagonal of a square matrix that has no rows if they are not
// wanted. Those of a sweep act on consecutive ranges of rows, and follow one another down a column,
// each with τ in place of its leading 1.
template <class T>
struct ChasedReflectors {
  View<T> storage;

  // The one that acts on the rows from `row` on.
  T* at(Index sweep, Index row) const {
    return storage.at(row - sweep - 1, storage.cols - 1 - sweep);
  }
  Index length(Index row) const { return min(BandMatrix<T>::kWidth, storage.cols - row); }
};

// C ← QC
template <std::floating_point T>
void apply_chased(const ChasedReflectors<T>& q, const View<T>& c);

// M = QLPᴴ, with L real and lower bidiagonal; or if M is Hermitian, M = QTQᴴ, with T real and
// tridiagonal. The diagonal goes to d and the subdiagonal to e.
template <class T>
void chase_bulges(const BandMatrix<T>& m, bool hermitian, Real<T>* d, Real<T>* e,
                  const ChasedReflectors<T>& q, const ChasedReflectors<T>& p);

}  // namespace lanewise
