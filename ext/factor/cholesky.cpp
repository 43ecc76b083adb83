#include "factor/cholesky.hpp"

#include "core/tuning/factor.hpp"
#include "factor/lookahead.hpp"
#include "kernels/matrix.hpp"

namespace lanewise {
namespace {

// L₂₁ = A₂₁·L₁₁⁻ᴴ, for a panel whose top square is factored.
template <class E>
void finish_panel(const View<E>& panel) {
  const Index w = panel.cols;
  solve_triangular<E>(Triangle::kLower, Diagonal::kStored, conjugated(panel.row_range(0, w)),
                      panel.from(w, 0).t());
}

// The lower trapezium of C loses L·Lᴴ.
template <class E>
void subtract_square(const View<E>& l, const View<E>& c) {
  gemm_triangle<E>(Triangle::kLower, -1, l, adjoint(l.row_range(0, c.cols)), 1, c);
}

template <class E>
void cholesky_recursive(const View<E>& a) {
  const Index n = a.cols;
  if (n <= tuning::kCholeskyBase<E>) return cholesky_unblocked(a);
  const Index half = round_up(n / 2, LaneElement<E> ? 4 : 16);
  cholesky_recursive(a.block(0, 0, half, half));
  finish_panel(a.col_range(0, half));
  subtract_square(a.block(half, 0, n - half, half), a.from(half, half));
  cholesky_recursive(a.from(half, half));
}

// Right-looking by panels.
template <class T>
void cholesky_panelled(const View<T>& a) {
  const Index n = a.cols, width = tuning::panel_width<T>(n), panels = ceil_div(n, width);
  const auto below = [&](Index top, Index k) {
    return a.block(top * width, k * width, n - top * width, min(width, n - k * width));
  };
  const auto factor = [&](Index k) {
    const View<T> panel = below(k, k), square = panel.row_range(0, panel.cols);
    Workspace workspace;
    const View<T> work = column_major<T>(workspace, square.rows, square.cols);
    copy_triangle<T>(Triangle::kLower, square, work);
    cholesky_recursive(work);
    copy_triangle<T>(Triangle::kLower, work, square);
    finish_panel(panel);
  };
  factor_with_lookahead(panels, panels, team_for(kFlops<T> * n * n * n / 6), factor,
                        [&](Index k, Index j) { subtract_square(below(j, k), below(j, j)); });
}

}  // namespace

template <class E>
void cholesky(const View<E>& a) {
  if constexpr (ScalarElement<E>) {
    if (!a.has_contiguous_cols()) return cholesky_panelled(a);
  }
  cholesky_recursive(a);
}

#define LW_INSTANTIATE(E) template void cholesky(const View<E>&);
LW_FOR_EACH_ELEMENT(LW_INSTANTIATE)

}  // namespace lanewise
