#include "factor/cholesky.hpp"

#include "blas/triangular.hpp"
#include "core/tuning/factor.hpp"
#include "factor/lookahead.hpp"
#include "factor/unblocked.hpp"
#include "kernels/matrix.hpp"

namespace lanewise {
namespace {

// The lower trapezium of C loses L·Lᴴ.
template <class E>
void subtract_square(const View<E>& l, const View<E>& c) {
  gemm_triangle<E>(Triangle::kLower, -1, l, adjoint(l.row_range(0, c.cols)), 1, c);
}

// Left-looking by blocks of columns, which take in the earlier ones through GEMM.
template <class E>
void cholesky_left_looking(const View<E>& a) {
  const Index n = a.cols, width = n < 2 * tuning::kCholeskyBase<E> ? n : tuning::kCholeskyBase<E>;
  for (Index j = 0; j < n; j += width) {
    const View<E> block = a.block(j, j, n - j, min(width, n - j));
    if (j > 0) subtract_square(a.block(j, 0, n - j, j), block);
    cholesky_unblocked(block);
  }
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
    cholesky_left_looking(work);
    copy_triangle<T>(Triangle::kLower, work, square);
    // L₂₁ = A₂₁·L₁₁⁻ᴴ
    solve_triangular<T>(Triangle::kLower, Diagonal::kStored, conjugated(square),
                        panel.from(square.rows, 0).t());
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
  cholesky_left_looking(a);
}

#define LW_INSTANTIATE(E) template void cholesky(const View<E>&);
LW_FOR_EACH_ELEMENT(LW_INSTANTIATE)

}  // namespace lanewise
