// Telling a solution from rounding noise. A column is noise if rounding in the product swamps its
// right-hand side, and the elimination lost a pivot. Bad scaling alone can do the first, and smooth
// data survives the second.
#pragma once

#include <mutex>

#include "ops/linear_system.hpp"

namespace lanewise {

// Rounding swamps what is less than this many times larger. So says lanewise.linalg._second_look.
inline constexpr int kNoiseMargin = 20;

template <class V>
LW_INLINE Truth<V> is_swamped(V rounding, V size) {
  return is_finite(size) & !(rounding <= size / V(kNoiseMargin));
}

template <class V>
LW_INLINE Truth<V> is_tiny_beside(V pivot, V largest) {
  return pivot <= largest * V(sqrt(kEpsilon<V>));
}

template <class E>
class NoiseTest {
 public:
  using V = Real<E>;

  // A is operand 0.
  LW_INLINE NoiseTest(const Group<E>& group, const LinearSystem<E>& system)
      : group_(group), system_(system), n_(system.factors.rows) {}

  // report(j, mask) for the columns of x, which solves the scaled system. size(j) is max |b|.
  // Two bounds clear an ordinary matrix: one on the sums behind its pivots, and one on |A||x|.
  LW_INLINE void run(const View<E>& x, auto size, auto report) const {
    const V terms = Base<E>(4 * n_);
    Truth<E> suspect =
        system_.scaling.finite & !system_.singular &
        is_tiny_beside(system_.least_pivot, system_.largest_in_u * terms * V(kParts<E>));
    if (!any(suspect)) [[likely]]
      return;
    V least = kInfinity<E>;
    for (Index j = 0; j < x.cols; ++j) least = min(select(size(j) > V(0), size(j), least), least);
    const V bound = system_.scaling.largest * V(Base<E>(n_ * kParts<E>) * kEpsilon<E>);
    suspect = suspect & is_swamped(bound * largest_magnitude(x), least);
    if (any(suspect)) [[unlikely]]
      judge(x, suspect, size, report);
  }

 private:
  __attribute__((noinline)) void judge(const View<E>& x, const Truth<E>& suspect, auto size,
                                       auto report) const {
    const Truth<E> cancelled = suspect & has_cancelled_pivot(system_.factors, system_.largest_in_u);
    const Truth<E> tiny = suspect & is_tiny_beside(system_.least_pivot, system_.largest_in_u);
    if (!any(cancelled | tiny)) return;
    Workspace workspace;
    const ColumnSizes<E> rounding(workspace, rounding_errors(workspace, x));
    Truth<E> swamped = nowhere<E>();
    for (Index j = 0; j < x.cols; ++j) swamped = swamped | is_swamped(rounding[j], size(j));
    Truth<E> lost = cancelled;
    if (any(swamped & tiny & !cancelled)) lost = lost | (tiny & determinant_is_noise());
    for (Index j = 0; j < x.cols; ++j) report(j, lost & is_swamped(rounding[j], size(j)));
  }

  // to ← |factor·from|, where `to` has contiguous rows.
  static void take_moduli(const View<E>& from, V factor, const View<E>& to) {
    for (Index i = 0; i < to.rows; ++i) {
      for (Index j = 0; j < to.cols; ++j) to(i, j) = abs(from(i, j) * factor);
    }
  }

  // ε·|A||X|
  View<E> rounding_errors(Workspace& workspace, const View<E>& x) const {
    const View<E> products = row_major<E>(workspace, n_, x.cols);
    Workspace scratch;
    const View<E> a = row_major<E>(scratch, n_, n_), errors = row_major<E>(scratch, n_, x.cols);
    group_.load(0, a);
    take_moduli(a, system_.scaling.factor, a);
    take_moduli(x, kEpsilon<E>, errors);
    gemm<E>(1, a, errors, 0, products);
    return products;
  }

  // A tiny pivot may inherit its noise from a multiplier, with no cancellation of its own. The
  // elimination's errors change det A by a share of up to ε·trace(|(LU)⁻¹||L||U|), which no scaling
  // of rows or columns alters. This is found once for all the blocks of columns.
  Truth<E> determinant_is_noise() const {
    const std::lock_guard lock(mutex_);
    if (verdict_) return *verdict_;
    Workspace workspace;
    const auto square = [&] { return row_major<E>(workspace, n_, n_); };
    const View<E> l = square(), u = square(), errors = square(), inverse = l;
    take_moduli(system_.factors, 1, l);
    take_moduli(system_.factors, kEpsilon<E>, u);
    keep_triangle(Triangle::kLower, l);
    keep_triangle(Triangle::kUpper, u);
    for (Index k = 0; k < n_; ++k) l(k, k) = 1;
    gemm<E>(1, l, u, 0, errors);
    set_identity(inverse);
    system_.substitute(inverse);
    V share = 0;
    for (Index i = 0; i < n_; ++i) {
      for (Index j = 0; j < n_; ++j) share += real(errors(i, j)) * abs1(inverse(j, i));
    }
    return *(verdict_ = is_finite(share) & is_swamped(share, V(1)));
  }

  const Group<E>& group_;
  const LinearSystem<E>& system_;
  const Index n_;
  mutable std::mutex mutex_;
  mutable std::optional<Truth<E>> verdict_;
};

}  // namespace lanewise
