// A = QR by Householder reflectors, and products with a Q that is stored as reflectors.
#pragma once

#include "core/lanes.hpp"
#include "core/tuning/storage.hpp"
#include "core/view.hpp"

namespace lanewise {

// Q = H₀H₁…, where Hₖ has τₖ and the vector below the diagonal of column k of v. There is one
// reflector for each column, so v is never wide.
template <class E>
struct Reflectors {
  View<E> v;
  E* tau;
};

// A work matrix laid out as qr likes it.
template <class E>
LW_INLINE View<E> qr_storage(Workspace& workspace, Index rows, Index cols) {
  const bool panelled = ScalarElement<E> && min(rows, cols) >= tuning::kPanelledOrder<E>;
  return panelled ? row_major<E>(workspace, rows, cols) : column_major<E>(workspace, rows, cols);
}

// Overwrites A, of any shape, with R, whose diagonal is real, and below it the reflectors.
// `tau` has room for min(m, n).
template <class E>
Reflectors<E> qr(const View<E>& a, E* tau);

// The leading columns of Q, at least one for each reflector, and each of those times its entry of
// `signs`, if given. For lanes, `q` has contiguous columns; for scalars, contiguous rows will do
// too, and are faster when it is large.
template <class E>
void form_q(const Reflectors<E>& reflectors, const View<E>& q, const Real<E>* signs = nullptr);

// diag(1, Q)
template <class E>
void form_bordered_q(const Reflectors<E>& reflectors, const View<E>& q);

// C ← QC, or QᴴC. C is laid out as for form_q.
template <class E>
void apply_q(const Reflectors<E>& reflectors, bool adjoint, const View<E>& c);

}  // namespace lanewise
