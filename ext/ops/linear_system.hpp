// A square matrix, scaled and factored, with what is known of how far its solutions can be trusted.
#pragma once

#include <optional>

#include "factor/lu.hpp"
#include "ops/pivot_sizes.hpp"

namespace lanewise {

template <class E>
struct LinearSystem {
  using V = Real<E>;

  View<E> factors;
  Scaling<E> scaling;
  std::optional<Triangle> triangle;  // a triangular matrix is its own factor
  Position<E>* pivots = nullptr;
  V least_pivot, largest_in_u = 0;
  // Each holds only for a finite matrix.
  Truth<E> singular, grown = nowhere<E>();

  // Overwrites `a`, which comes from lu_storage.
  LW_INLINE LinearSystem(Workspace& workspace, const View<E>& a)
      : factors(a), scaling(scale_into_range(a)), triangle(triangle_of(a)) {
    const Index n = a.rows;
    if (!triangle) {
      pivots = workspace.take<Position<E>>(n);
      lu(a, pivots);
      largest_in_u = lanewise::largest_in_u(a, scaling.largest);
      grown = scaling.finite & has_grown<E>(largest_in_u, scaling.largest, n);
    }
    least_pivot = lanewise::least_pivot(a);
    singular = scaling.finite & (least_pivot == V(0));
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

}  // namespace lanewise
