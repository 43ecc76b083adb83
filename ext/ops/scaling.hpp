// Scaling by powers of two, which is exact, keeps a factorisation clear of overflow and underflow.
#pragma once

#include "kernels/matrix.hpp"
#include "kernels/range.hpp"

namespace lanewise {

// Scales an extreme matrix, of any strides, just into the safe range, and returns the factor. It
// stops short rather than make a normal entry subnormal, unless overflow is very near.
template <class E>
__attribute__((noinline)) Real<E> scale_extreme(const View<E>& a, const Real<E>& largest) {
  using V = Real<E>;
  V smallest = largest;
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i < a.rows; ++i) {
      smallest = min(select(is_zero(a(i, j)), largest, abs1(a(i, j))), smallest);
    }
  }
  const V unit = unit_scale(largest), top = unit * V(1 / kSmallestNormal<E>);
  const V down = max(top / V(kRangeMargin<E>), unit_scale(smallest) * V(kSmallestNormal<E>));
  const V up = unit * V(kSmallestNormal<E> * kRangeMargin<E>);
  const V factor = select(is_extreme(largest),
                          select(largest > V(1), min(down, top / V(kLeastHeadroom<E>)), up), V(1));
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i < a.rows; ++i) a(i, j) *= factor;
  }
  return factor;
}

template <class E>
struct Scaling {
  Real<E> factor;   // by which the matrix was multiplied
  Real<E> largest;  // its largest magnitude now
  Truth<E> finite;
};

// For elimination, which does not square the entries. Ordinary matrices are left alone.
template <class E>
LW_INLINE Scaling<E> scale_into_range(const View<E>& a) {
  const Real<E> largest = largest_magnitude(a);
  if (!any(is_extreme(largest))) [[likely]]
    return {1, largest, is_finite(largest)};
  const Real<E> factor = scale_extreme(a, largest);
  return {factor, largest * factor, is_finite(largest)};
}

// For iterations, which do. Anything that is not finite is replaced by zeros, which converge at
// once. A has contiguous columns.
template <class E>
LW_INLINE Scaling<E> scale_to_unit(const View<E>& a, Real<E> largest, bool lower = false) {
  const Real<E> factor = unit_scale(largest);
  const Truth<E> finite = is_finite(largest);
  for_columns(a, [&](Index j, E* column) {
    const Index top = lower ? j : 0;
    scale(a.rows - top, factor, column + top);
    if (all(finite)) [[likely]]
      return;
    for (Index i = top; i < a.rows; ++i) column[i] = select(finite, column[i], E(0));
  });
  return {factor, largest * factor, finite};
}

}  // namespace lanewise
