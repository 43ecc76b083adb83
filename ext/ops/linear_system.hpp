// A square matrix, scaled and factored, with what is known of how far its solutions can be trusted.
#pragma once

#include <optional>

#include "factor/lu.hpp"
#include "ops/scaling.hpp"
#include "stack/group.hpp"

namespace lanewise {

// The largest magnitude in each column of a matrix with contiguous rows.
template <class E>
class ColumnSizes {
 public:
  LW_INLINE ColumnSizes(Workspace& workspace, const View<E>& a)
      : sizes_(workspace.take<E>(a.cols)) {
    using V = Real<E>;
    if (a.cols == 1) {
      sizes_[0] = largest_magnitude(a);
      return;
    }
    for_chunks<V>(a.cols * kParts<E>, [&](Index j, auto extent) LW_INLINE_LAMBDA {
      Chunk<V> largest = 0;
      for (Index i = 0; i < a.rows; ++i) {
        largest = max_magnitude(largest, load(as_reals(a.at(i, 0)) + j, extent));
      }
      store(as_reals(sizes_) + j, largest, extent);
    });
  }

  LW_INLINE Real<E> operator[](Index j) const {
    return max_magnitude(real(sizes_[j]), imag(sizes_[j]));
  }

 private:
  E* sizes_;
};

// Whether U, with this largest magnitude, is too much larger than A. The backward error is about
// growth·ε. Ordinary matrices grow like n^⅔, and none beyond 2ⁿ⁻¹.
template <class E>
LW_INLINE Truth<E> has_grown(Real<E> in_u, Real<E> in_a, Index n) {
  return !(in_u <= in_a * Real<E>(Base<E>(4 * n)));
}

template <class E>
struct LinearSystem {
  using V = Real<E>;

  View<E> factors;
  Scaling<E> scaling;
  std::optional<Triangle> triangle;  // a triangular matrix is its own factor
  Position<E>* pivots = nullptr;
  // Each holds only for a finite matrix.
  Truth<E> singular = nowhere<E>(), grown = nowhere<E>(), cancelled = nowhere<E>();

  // Overwrites `a`, which comes from lu_storage.
  LW_INLINE LinearSystem(Workspace& workspace, const View<E>& a)
      : factors(a), scaling(scale_into_range(a)), triangle(triangle_of(a)) {
    const Index n = a.rows;
    if (!triangle) {
      pivots = workspace.take<Position<E>>(n);
      lu(a, pivots);
      V largest = scaling.largest;
      if (ScalarElement<E> || n > 4) largest = largest_magnitude(Triangle::kUpper, a);
      grown = scaling.finite & has_grown<E>(largest, scaling.largest, n);
      cancelled = scaling.finite & has_cancelled_pivot(a, largest);
    }
    for (Index k = 0; k < n; ++k) singular = singular | (scaling.finite & is_zero(a(k, k)));
  }

  // X ← (LU)⁻¹X, where the first `zeros` rows of X are zero. Rows are interchanged by the caller.
  LW_INLINE void substitute(const View<E>& x, Index zeros = 0) const {
    if (triangle != Triangle::kUpper) {
      solve_triangular<E>(Triangle::kLower, triangle ? Diagonal::kStored : Diagonal::kUnit,
                          factors.from(zeros, zeros), x.from(zeros, 0));
    }
    if (triangle != Triangle::kLower) {
      solve_triangular<E>(Triangle::kUpper, Diagonal::kStored, factors, x);
    }
  }

  // The factor that turns a solution for the scaled matrix into one for the original. It is NaN if
  // the matrix is not finite, since an infinite pivot would give a finite-looking answer.
  LW_INLINE V unscale() const { return select(scaling.finite, scaling.factor, V(kNaN<E>)); }

 private:
  static std::optional<Triangle> triangle_of(const View<E>& a) {
    if constexpr (ScalarElement<E>) {
      const Index n = a.rows;
      if (is_zero(a(0, n - 1)) && largest_magnitude(Triangle::kUpper, a.from(0, 1)) == 0) {
        return Triangle::kLower;
      }
      if (is_zero(a(n - 1, 0)) && largest_magnitude(Triangle::kLower, a.from(1, 0)) == 0) {
        return Triangle::kUpper;
      }
    }
    return std::nullopt;
  }
};

// Judges solutions of a system with a cancelled pivot. A column is noise if rounding in the product
// swamps its right-hand side: ε·max |A||x| > max |b| / 20.
template <class E>
class NoiseTest {
 public:
  using V = Real<E>;

  // Reads the matrix again, from operand 0, if any pivot cancelled.
  LW_INLINE NoiseTest(Group<E>& group, const LinearSystem<E>& system)
      : suspect_(system.cancelled & !system.singular) {
    if (!any(suspect_)) [[likely]]
      return;
    moduli_ = group.load(0);
    take_moduli(moduli_, system.scaling.factor, moduli_);
  }

  // report(j, mask) for each column of x, which solves the scaled system. size(j) is max |b|.
  LW_INLINE void run(const View<E>& x, auto size, auto report) const {
    if (!any(suspect_)) [[likely]]
      return;
    Workspace workspace;
    const ColumnSizes<E> rounding = rounding_errors(workspace, x);
    for (Index j = 0; j < x.cols; ++j) {
      report(j, suspect_ & is_finite(size(j)) & !(rounding[j] <= size(j) / V(20)));
    }
  }

 private:
  static void take_moduli(const View<E>& from, V factor, const View<E>& to) {
    for (Index j = 0; j < to.cols; ++j) {
      for (Index i = 0; i < to.rows; ++i) to(i, j) = abs(from(i, j) * factor);
    }
  }

  ColumnSizes<E> rounding_errors(Workspace& workspace, const View<E>& x) const {
    const View<E> errors = row_major<E>(workspace, x.rows, x.cols);
    const View<E> products = row_major<E>(workspace, x.rows, x.cols);
    take_moduli(x.t(), kEpsilon<E>, errors.t());
    gemm<E>(1, moduli_, errors, 0, products);
    return {workspace, products};
  }

  Truth<E> suspect_;
  View<E> moduli_ = {};
};

}  // namespace lanewise
