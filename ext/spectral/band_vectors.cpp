// The reflectors of a chase are applied a few sweeps at a time. Those of one step are then only a
// row apart, and make a block I − YVᵀ that wastes little on zeros, and whose VᵀC fits in registers.
#include "kernels/tile.hpp"
#include "spectral/band.hpp"

namespace lanewise {
namespace {

using tuning::kTileChunks;
using tuning::kTileCols;

template <class T>
struct Staircase {
  static constexpr int kCount = tuning::kTileRows<T>;
  static constexpr Index kRows = BandMatrix<T>::kWidth + kCount - 1;

  T v[kRows][kCount], y[kRows][kCount];

  // From the sweeps that begin with `sweep`, whose reflector acts on the rows from `row` on. Column
  // j of Y is τⱼ(I − YVᵀ)·vⱼ, with the columns before it.
  void gather(const ChasedReflectors<T>& q, Index sweep, Index row) {
    T vs[kCount][kRows], ys[kCount][kRows];
    for (int j = 0; j < kCount; ++j) {
      set_zero(kRows, vs[j]);
      if (q.length(row + j) > 0) copy(q.length(row + j), q.at(sweep + j, row + j), vs[j] + j);
      const T tau = vs[j][j];
      vs[j][j] = 1;
      copy(kRows, vs[j], ys[j]);
      for (int c = 0; c < j; ++c) axpy(kRows, -dot(kRows, vs[c], vs[j]), ys[c], ys[j]);
      scale(kRows, tau, ys[j]);
    }
    for (Index i = 0; i < kRows; ++i) {
      for (int j = 0; j < kCount; ++j) v[i][j] = vs[j][i], y[i][j] = -ys[j][i];
    }
  }

  // C ← C − Y(VᵀC), for kRows consecutive rows of kTileCols entries. Y is held negated.
  __attribute__((noinline)) void apply(T* c) const {
    using Row = Strip<T, kTileChunks, Whole>;
    Tile<T, kCount, Row> products({kRows, v[0], 1, kCount, c, kTileCols<T>, false, false}, Row());
    for (Index i = 0; i < kRows; ++i, c += kTileCols<T>) {
      Vec<T> sums[kTileChunks];
      LW_UNROLL for (int k = 0; k < kTileChunks; ++k) sums[k] = Row().load(c, k);
      LW_UNROLL for (int j = 0; j < kCount; ++j) {
        LW_UNROLL for (int k = 0; k < kTileChunks; ++k) {
          sums[k] = fma(products(j, k), y[i][j], sums[k]);
        }
      }
      LW_UNROLL for (int k = 0; k < kTileChunks; ++k) Row().store(c, k, sums[k]);
    }
  }
};

}  // namespace

// C is copied into strips, which each batch of sweeps, last first, passes down from top to bottom.
template <std::floating_point T>
void apply_chased(const ChasedReflectors<T>& q, const View<T>& c) {
  using Block = Staircase<T>;
  constexpr Index kWidth = BandMatrix<T>::kWidth, kDeep = tuning::kStaircasesAtOnce;
  constexpr Index kBatch = kDeep * Block::kCount;
  const Index n = c.rows, height = n + Block::kRows, strips = ceil_div(c.cols, kTileCols<T>);
  const int team = team_for(kFlops<T> * n * n * c.cols);
  Workspace workspace;
  T* const room = workspace.take<T>(height * kTileCols<T>, strips);
  Block* const blocks = workspace.take<Block>(kDeep, ceil_div(n, kWidth));
  const auto strip = [&](Index s) {
    return View<T>{room + s * height * kTileCols<T>, n,
                   min(kTileCols<T>, c.cols - s * kTileCols<T>), kTileCols<T>, 1};
  };
  parallel_for(strips, team, [&](Index s) {
    set_zero(height * kTileCols<T>, strip(s).data);
    copy_on_this_thread<T>(c.col_range(s * kTileCols<T>, strip(s).cols), strip(s));
  });
  for (Index first = round_down(n - 2, kBatch); first >= 0; first -= kBatch) {
    const Index steps = ceil_div(n - 1 - first, kWidth);
    const auto for_blocks = [&](Index step, auto body) {
      for (Index b = 0; b < kDeep; ++b) {
        const Index sweep = first + (kDeep - 1 - b) * Block::kCount,
                    row = sweep + 1 + step * kWidth;
        if (row < n) body(blocks[step * kDeep + b], sweep, row);
      }
    };
    parallel_for(steps, team, [&](Index step) {
      for_blocks(step, [&](Block& block, Index sweep, Index row) { block.gather(q, sweep, row); });
    });
    parallel_for(strips, team, [&](Index s) {
      for (Index step = 0; step < steps; ++step) {
        for_blocks(step, [&](Block& block, Index, Index row) { block.apply(strip(s).at(row, 0)); });
      }
    });
  }
  parallel_for(strips, team, [&](Index s) {
    copy_on_this_thread<T>(strip(s), c.col_range(s * kTileCols<T>, strip(s).cols));
  });
}

template void apply_chased(const ChasedReflectors<float>&, const View<float>&);
template void apply_chased(const ChasedReflectors<double>&, const View<double>&);

}  // namespace lanewise
