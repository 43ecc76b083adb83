#include "factor/lu.hpp"

#include "core/tuning/factor.hpp"
#include "factor/lookahead.hpp"
#include "factor/unblocked.hpp"
#include "kernels/matrix.hpp"

namespace lanewise {
namespace {

// One copy of the inlined algorithm, for both uses below.
template <class E>
void lu_columns(const View<E>& a, Position<E>* pivots, Index first, Index last) {
  lu_unblocked(a, pivots, first, last);
}

// Columns that are not contiguous are eliminated in a copy.
template <class E>
LW_INLINE void lu_base(const View<E>& a, Position<E>* pivots, Index first, Index last) {
  if constexpr (ScalarElement<E>) {
    if (!a.has_contiguous_cols()) {
      Workspace workspace;
      const View<E> panel = a.block(first, first, a.rows - first, last - first);
      const View<E> work = column_major<E>(workspace, panel.rows, panel.cols);
      copy<E>(panel, work);
      lu_columns(work, pivots + first, 0, work.cols);
      for (Index k = first; k < last; ++k) swap_rows(a, k, pivots[k] += first);
      return copy<E>(work, panel);
    }
  }
  lu_columns(a, pivots, first, last);
}

// U₁₂ = L₁₁⁻¹A₁₂ and A₂₂ ← A₂₂ − L₂₁U₁₂, for a factored panel and columns beside it.
template <class E>
void eliminate(const View<E>& panel, const View<E>& beside) {
  const View<E> top = beside.row_range(0, panel.cols);
  solve_triangular<E>(Triangle::kLower, Diagonal::kUnit, panel.row_range(0, panel.cols), top);
  gemm<E>(-1, panel.from(panel.cols, 0), top, 1, beside.from(panel.cols, 0));
}

// Halves the columns, which leaves nearly all the work to GEMM (Toledo).
template <class E>
void lu_recursive(const View<E>& a, Position<E>* pivots, Index first, Index last) {
  const Index height = a.rows - first, width = last - first;
  if (width <= tuning::kLuBase<E> || height * width <= tuning::kUnblockedLu<E> / 2 ||
      a.rows * a.cols <= tuning::kUnblockedLu<E>) {
    return lu_base(a, pivots, first, last);
  }
  const Index middle = first + round_up(width / 2, tuning::kLuBase<E>);
  lu_recursive(a, pivots, first, middle);
  eliminate(a.block(first, first, height, middle - first),
            a.block(first, middle, height, last - middle));
  lu_recursive(a, pivots, middle, last);
}

// Right-looking by panels, on contiguous rows.
template <class T>
void lu_panelled(const View<T>& a, Index* pivots) {
  const Index m = a.rows, n = a.cols, steps = min(m, n), width = tuning::panel_width<T>(steps);
  const auto end = [&](Index k) { return min((k + 1) * width, steps); };
  const auto panel = [&](Index k) {
    return a.block(k * width, k * width, m - k * width, end(k) - k * width);
  };
  const auto update = [&](Index k, Index j) {
    const View<T> block = a.col_range(j * width, min(width, steps - j * width));
    swap_rows(block, pivots, k * width, end(k));
    eliminate(panel(k), block.from(k * width, 0));
  };
  const auto factor = [&](Index k) {
    lu_recursive(panel(k), pivots + k * width, 0, panel(k).cols);
    for (Index i = k * width; i < end(k); ++i) pivots[i] += k * width;
  };
  const Index panels = ceil_div(steps, width);
  const int team = team_for(kFlops<T> * m * steps * steps / 3);
  factor_with_lookahead(panels, panels, team, factor, update);
  parallel_for(panels - 1, team,
               [&](Index k) { swap_rows(a.col_range(k * width, width), pivots, end(k), steps); });
}

}  // namespace

template <class E>
void lu(const View<E>& a, Position<E>* pivots) {
  const Index steps = min(a.rows, a.cols);
  const View<E> left = a.col_range(0, steps), right = a.from(0, steps);
  if constexpr (ScalarElement<E>) {
    if (steps >= tuning::kPanelledOrder<E>) {
      lu_panelled(left, pivots);
      if (right.empty()) return;
      swap_rows(right, pivots, 0, steps);
      return eliminate(left, right);
    }
  }
  lu_recursive(a, pivots, 0, steps);
  if (!right.empty()) eliminate(left, right);
}

template <class E>
Truth<E> has_cancelled_pivot(const View<E>& factors, Real<E> largest) {
  const View<E> f = factors;
  const Real<E> root_epsilon = sqrt(kEpsilon<E>);
  Truth<E> cancelled = nowhere<E>();
  // Several k at once, so that the walk across the contiguous direction uses whole cache lines.
  for_groups<LaneElement<E> ? 1 : 8>(f.cols, [&](Index k, auto size) LW_INLINE_LAMBDA {
    Real<E> pivots[size], sums[size], least = kInfinity<E>;
    LW_UNROLL for (int c = 0; c < size.value; ++c) {
      sums[c] = pivots[c] = abs1(f(k + c, k + c));
      least = min(least, pivots[c]);
    }
    // No term exceeds 4·largest, which clears most pivots without a sum.
    if (ScalarElement<E> && all(least > root_epsilon * largest * Base<E>(4 * (k + size)))) return;
    for (Index j = 0; j < k + size - 1; ++j) {
      LW_UNROLL for (int c = 0; c < size.value; ++c) {
        if (j < k + c) sums[c] = fma(abs1(f(k + c, j)), abs1(f(j, k + c)), sums[c]);
      }
    }
    LW_UNROLL for (int c = 0; c < size.value; ++c) {
      cancelled = cancelled | (pivots[c] <= root_epsilon * sums[c]);
    }
  });
  return cancelled;
}

#define LW_INSTANTIATE(E)                         \
  template void lu(const View<E>&, Position<E>*); \
  template Truth<E> has_cancelled_pivot(const View<E>&, Real<E>);
LW_FOR_EACH_ELEMENT(LW_INSTANTIATE)

}  // namespace lanewise
