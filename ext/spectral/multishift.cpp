// A chain of bulges moves down the diagonal, one window at a time. Inside the window the reflectors
// are applied one by one and gathered into a matrix U, which updates the rest by matrix products.
#include "blas/gemm.hpp"
#include "core/tuning/schur.hpp"
#include "kernels/matrix.hpp"
#include "spectral/bulge.hpp"
#include "spectral/schur.hpp"

namespace lanewise {
namespace {

// A ← AU, or A·conj(U), skipping most of the zeros outside U's band.
template <class T>
void multiply_in_place(const View<T>& a, const Conjugable<T>& u, Index band) {
  Workspace workspace;
  const Index n = u.rows;
  const bool by_columns = a.row_stride == 1;
  const View<T> old =
      by_columns ? column_major<T>(workspace, a.rows, n) : row_major<T>(workspace, a.rows, n);
  copy_on_this_thread<T>(a, old);
  const Index part = band >= n ? n : by_columns ? 4 * tuning::kTileRows<T> : tuning::kTileCols<T>;
  for (Index j = 0; j < n; j += part) {
    const Index width = min(part, n - j), top = max(j - band, 0);
    const Index depth = min(j + width + band, n) - top;
    gemm<T>(1, old.col_range(top, depth), u.block(top, j, depth, width), 0, a.col_range(j, width));
  }
}

}  // namespace

template <class T>
void Schur<T>::update_around(Range block, Range window, const View<T>& u, Index band) const {
  const Range all = reach(block);
  const Index n = window.size();
  Workspace workspace;
  const View<T> u_rows = row_major<T>(workspace, n, n);
  copy_on_this_thread<T>(u, u_rows);
  const View<T> targets[] = {z.col_range(window.first, n),
                             h.block(all.first, window.first, window.first - all.first, n),
                             h.block(window.first, window.end, n, all.end - window.end).t()};
  const auto parts = [&](int t) { return ceil_div(targets[t].rows, tuning::kFarPart); };
  const int team = team_for(kFlops<T> * n * n * (z.rows + all.size() - n));
  parallel_for(parts(0) + parts(1) + parts(2), team, [&](Index task) {
    int t = 0;
    while (task >= parts(t)) task -= parts(t++);
    const Index i = task * tuning::kFarPart;
    multiply_in_place<T>(targets[t].row_range(i, min(tuning::kFarPart, targets[t].rows - i)),
                         t == 2 ? conjugated(u_rows) : Conjugable<T>(u), band);
  });
}

template <class T>
void Schur<T>::multishift_sweep(Range block, const EigenvaluePair<T>* shifts, Index pairs) const {
  Workspace workspace;
  Bulge<T>* const bulges = workspace.take<Bulge<T>>(pairs);
  for (Index b = 0; b < pairs; ++b) bulges[b].shifts = shifts[b];
  // At time t, bulge b takes step t − 2b. Moving the chain by its own length wastes the least.
  const Index chain = 2 * (pairs - 1), last_step = block.end - 2;
  const Index order = round_up(2 * chain + 4, 16), stride = order - chain - 2;
  const View<T> room = column_major<T>(workspace, order, order);
  for (Index start = block.first; start <= last_step + chain; start += stride) {
    const Index stop = min(start + stride, last_step + chain + 1);
    const Range window{max(start - chain, block.first), min(stop + 2, block.end)};
    const View<T> u = room.block(0, 0, window.size(), window.size());
    set_identity(u);
    const Similarity<T> similarity{h, window, u, window.first};
    for (Index t = start; t < stop; ++t) {
      for (Index b = max(ceil_div(t - last_step, 2), 0); b < pairs; ++b) {
        const Index k = t - 2 * b;
        if (k < block.first) break;
        // These columns of U are zero above where this bulge began, and below the first bulge.
        const Range filled{round_down(max(start - 2 * b - window.first, 0), kChunk<T>),
                           min(round_up(t + 3 - window.first, kChunk<T>), u.rows)};
        bulges[b].step(similarity, block, k, filled);
      }
    }
    update_around(block, window, u, max(2 * pairs, stride));
  }
}

#define LW_INSTANTIATE(T)                                                           \
  template void Schur<T>::update_around(Range, Range, const View<T>&, Index) const; \
  template void Schur<T>::multishift_sweep(Range, const EigenvaluePair<T>*, Index) const;
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
