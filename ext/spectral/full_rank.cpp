// σ₁ ≤ ‖R‖ and 1/σₙ ≤ ‖R⁻¹‖ in the Frobenius norm. A factor of two covers the rounding.
#include "spectral/full_rank.hpp"

#include "blas/triangular.hpp"
#include "core/tuning/spectral.hpp"
#include "kernels/matrix.hpp"

namespace lanewise {

template <ScalarElement T>
bool invert_if_full_rank(const View<T>& r, Real<T> tolerance, const View<T>& y) {
  using R = Real<T>;
  const Index n = r.rows;
  R squares = 0, inverse_squares = 0;
  const auto proven = [&] { return 2 * tolerance * sqrt(squares) * sqrt(inverse_squares) < 1; };
  for (Index i = 0; i < n; ++i) {
    squares += r.has_contiguous_cols() ? sum_of_squares(i + 1, r.at(0, i))
                                       : sum_of_squares(n - i, r.at(i, i));
    inverse_squares += 1 / abs2(r(i, i));
  }
  if (!proven()) return false;  // the diagonal alone gives most lost ranks away

  const Index width = tuning::kInvertedColumns<T>, parts = ceil_div(n, width);
  Workspace workspace;
  R* const below_diagonal = workspace.take<R>(parts);
  parallel_parts(n, width, team_for(kFlops<T> * n * n * n / 6), [&](Index j, Index cols) {
    Workspace own;
    const View<T> part = row_major<T>(own, n - j, cols);
    set_identity(part);
    solve_triangular<T>(Triangle::kLower, Diagonal::kStored, adjoint(r.from(j, j)), part);
    R sum = 0;
    for (Index i = 0; i < part.rows; ++i) sum += sum_of_squares(min(i, cols), part.at(i, 0));
    below_diagonal[j / width] = sum;
    if (y.empty()) return;
    set_zero(y.block(0, j, j, cols));
    copy<T>(part, y.block(j, j, n - j, cols));
  });
  for (Index p = 0; p < parts; ++p) inverse_squares += below_diagonal[p];
  return proven();
}

#define LW_INSTANTIATE(T) \
  template bool invert_if_full_rank(const View<T>&, Real<T>, const View<T>&);
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
