// B ← A⁻¹B by halving A, which leaves nearly all the work to GEMM, down to a base case that
// substitutes on the GEMM tile.
#include "blas/triangular.hpp"

#include "blas/product.hpp"
#include "core/tuning/factor.hpp"
#include "kernels/matrix.hpp"
#include "kernels/tile.hpp"

namespace lanewise {
namespace {

using tuning::kTileCols;
using tuning::kTileRows;

// Solves for rows i … i + Rows − 1 of a packed strip x: the rows above enter as one tile product,
// and the small triangle on the diagonal is finished in registers.
template <class T, int Rows, int Chunks>
LW_INLINE void solve_tile(const Conjugable<T>& lower, const Reciprocal<T>* pivots, T* x, Index i) {
  constexpr Index kWidth = Chunks * kChunk<T>;
  using Row = Strip<T, Chunks, Whole>;
  Tile<T, Rows, Row> above(
      {i, lower.at(i, 0), lower.row_stride, lower.col_stride, x, kWidth, lower.conjugate, false},
      Row());
  x += i * kWidth;
  Chunk<T> rows[Rows][Chunks];
  LW_UNROLL for (int r = 0; r < Rows; ++r) {
    LW_UNROLL for (int c = 0; c < Chunks; ++c) rows[r][c] =
        Row().load(x + r * kWidth, c) - above(r, c);
    LW_UNROLL for (int k = 0; k < r; ++k) {
      const T weight = -lower(i + r, i + k);
      LW_UNROLL for (int c = 0; c < Chunks; ++c) rows[r][c] = fma(rows[k][c], weight, rows[r][c]);
    }
    if (pivots) {
      LW_UNROLL for (int c = 0; c < Chunks; ++c) rows[r][c] = pivots[i + r].divide(rows[r][c]);
    }
    LW_UNROLL for (int c = 0; c < Chunks; ++c) Row().store(x + r * kWidth, c, rows[r][c]);
  }
}

template <class T>
void solve_by_strips(Triangle triangle, Diagonal diagonal, Conjugable<T> a, View<T> b) {
  const Index n = b.rows;
  const bool upper = triangle == Triangle::kUpper;
  if (upper) a = {a.reversed(), a.conjugate};
  Workspace workspace;
  Reciprocal<T>* pivots = nullptr;
  if (diagonal == Diagonal::kStored) {
    pivots = workspace.take<Reciprocal<T>>(n);
    for (Index i = 0; i < n; ++i) pivots[i] = Reciprocal<T>(a(i, i));
  }
  const int team = team_for(kFlops<T> * n * n * b.cols / 2);
  parallel_parts(b.cols, kTileCols<T>, team, [&](Index j, Index width) {
    Workspace own;
    const Index stride = round_up(width, kChunk<T>);
    T* const x = own.take<T>(n, stride);
    if (width < stride) set_zero(n * stride, x);
    const View<T> packed{x, n, width, stride, 1}, strip = upper ? packed.rows_reversed() : packed;
    copy_on_this_thread<T>(b.col_range(j, width), strip);
    with_count<tuning::kTileChunks>(stride / kChunk<T>, [&](auto chunks) {
      for_groups<kTileRows<T>>(
          n, [&](Index i, auto rows) { solve_tile<T, rows, chunks>(a, pivots, x, i); });
    });
    copy_on_this_thread<T>(strip, b.col_range(j, width));
  });
}

}  // namespace

template <ScalarElement T>
void solve_triangular(Triangle triangle, Diagonal diagonal, const Factor<T>& a, const View<T>& b) {
  if (b.empty()) return;
  const Index n = b.rows;
  const bool narrow = b.cols <= tuning::kNarrowSolve;
  if (narrow && n <= tuning::kNarrowSolveBase) return substitute(triangle, diagonal, a, b);
  if (!narrow && n <= tuning::kTriangleBase<T>) return solve_by_strips(triangle, diagonal, a, b);

  // The half that is solved first starts at `early`, and the other at `late`.
  const Index half = round_up(n / 2, kTileRows<T>), rest = n - half;
  const bool lower = triangle == Triangle::kLower;
  const Index early = lower ? 0 : rest, late = lower ? half : 0;
  const View<T> known = b.row_range(early, half), pending = b.row_range(late, rest);
  solve_triangular<T>(triangle, diagonal, a.block(early, early, half, half), known);
  multiply<T>(-1, a.block(late, early, rest, half), known, 1, pending);
  solve_triangular<T>(triangle, diagonal, a.block(late, late, rest, rest), pending);
}

#define LW_INSTANTIATE(T) \
  template void solve_triangular<T>(Triangle, Diagonal, const Factor<T>&, const View<T>&);
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
