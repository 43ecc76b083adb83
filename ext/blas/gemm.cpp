// C ← αAB + βC by the Goto loop nest, turned for row-major C: a packed block of B stays in L2, a
// tile's rows of A stay in L1, and tiles run along the rows of C.
#include "blas/gemm.hpp"

#include "blas/blocked.hpp"
#include "blas/epilogue.hpp"
#include "blas/tiling.hpp"
#include "kernels/matrix.hpp"

namespace lanewise {
namespace {

using tuning::kTileCols;
using tuning::kTileRows;

// Where the tiles read B: panels of kTileCols columns, each with contiguous rows.
template <class T>
struct Panels {
  const T* data = nullptr;
  Index row_stride = 0, panel_stride = 0;

  const T* at(Index k, Index j) const {
    return data + k * row_stride + j / kTileCols<T> * panel_stride + j % kTileCols<T>;
  }
  // From entry (k, j) on, where j starts a panel.
  Panels from(Index k, Index j) const {
    return {data ? at(k, j) : nullptr, row_stride, panel_stride};
  }
};

template <class T>
Panels<T> pack(Input<T> b, T* room, Index width) {
  const Index panel = b.rows * width;
  // A few rows at a time when rows are contiguous, so that memory is read in order.
  const Index band = b.has_contiguous_rows() ? tuning::kPackedBand : b.rows;
  for (Index k = 0; k < b.rows; k += band) {
    T* corner = room + k * width;
    for (Index j = 0; j < b.cols; j += width, corner += panel) {
      const Input<T> from = b.block(k, j, min(band, b.rows - k), min(width, b.cols - j));
      const View<T> to{corner, from.rows, from.cols, width, 1};
      if (b.has_contiguous_rows() && from.cols == kTileCols<T>) {
        for (Index i = 0; i < from.rows; ++i) copy(kTileCols<T>, from.at(i, 0), to.at(i, 0));
      } else {
        copy_on_this_thread<T>(from, to);
      }
    }
  }
  return {room, width, panel};
}

// A product, and what the loop nest keeps track of as it cuts one up.
template <class T>
struct Job : Product<T> {
  Band band;
  Panels<T> panels;  // null until B is packed
  const Epilogue<T>* epilogue;
  Index row, col;  // of C's corner, for the epilogue

  LW_INLINE Job block(Index i, Index j, Index rows, Index cols) const {
    return {Product<T>::block(i, j, rows, cols),
            band.from(i, j),
            panels.from(0, j),
            epilogue,
            row + i,
            col + j};
  }
  LW_INLINE Job slice(Index start, Index terms) const {
    const bool last = start + terms == this->depth();
    return {Product<T>::slice(start, terms), band, panels.from(start, 0),
            last ? epilogue : nullptr,       row,  col};
  }
};

// An operand is copied only if it is read often enough, and from far enough, to repay it.
template <class T>
bool beyond_l1(Index stride, Index count) {
  return distance(stride) * count * Index(sizeof(T)) > caches().l1;
}

template <class T>
bool should_pack_a(const Job<T>& p, Index depth) {
  return p.c.cols > kTileCols<T> && beyond_l1<T>(p.a.col_stride, depth) && p.a.col_stride != 1;
}

template <class T>
bool should_pack_b(const Job<T>& p, Index depth) {
  if (p.panels.data) return false;
  return !p.b.has_contiguous_rows() ||
         (p.c.rows > tuning::kUnpackedRows<T> && beyond_l1<T>(p.b.row_stride, depth));
}

// The two inner loops: every tile of C, for one slice of the depth. If A and C are `far` away, what
// the next tiles need of them is prefetched.
template <class T>
void sweep_tiles(const Job<T>& p, bool far) {
  const auto& a = p.a;
  const auto& c = p.c;
  Product<T> tile = p;
  tile.b.row_stride = p.panels.row_stride;
  Run run{1, 0, p.panels.panel_stride, kTileCols<T>};
  const bool one_by_one = far && p.depth() >= tuning::prefetched_depth(!is_zero(p.beta));
  for (Index i = 0; i < c.rows; i += kTileRows<T>) {
    const Index rows = tile.c.rows = min(kTileRows<T>, c.rows - i);
    const Index end = min(c.cols, round_up(max(p.band.last + i + rows, 0), kChunk<T>));
    Index next_row = i + rows;
    const Index last_next_row = a.col_stride == 1 ? min(next_row + rows, c.rows) : 0;
    tile.a.data = a.at(i, 0);
    for (Index j = round_down(max(p.band.first + i, 0), kChunk<T>); j < end;) {
      const Index cols = tile.c.cols = min(kTileCols<T> - j % kTileCols<T>, end - j);
      tile.b.data = p.panels.at(0, j);
      tile.c.data = c.at(i, j);
      run.count = one_by_one || cols < kTileCols<T> ? 1 : (end - j) / kTileCols<T>;
      Prefetch ahead;
      if (one_by_one) {
        for (Index r = 0; r < rows; ++r) prefetch(tile.c.at(r, 0), cols * sizeof(T));
        if (next_row < last_next_row) ahead = {a.at(next_row++, 0), sizeof(T)};
      }
      if (p.epilogue) {
        outer_tiles(tile, run, ahead, p.epilogue->from(p.row + i, p.col + j));
      } else {
        outer_tiles(tile, run, ahead);
      }
      j += run.count * cols;
    }
  }
}

// One thread's block of C, at most a block of B wide.
template <class T>
void multiply_block(const Job<T>& whole, Index depth) {
  const Index top = min(max(-whole.band.last, 0), whole.c.rows);
  const Index bottom = min(whole.c.cols - whole.band.first, whole.c.rows);
  if (top >= bottom) return;
  const Job<T> p = whole.block(top, 0, bottom - top, whole.c.cols);
  const Index m = p.c.rows, n = p.c.cols, k = p.depth();

  const bool pack_a = should_pack_a(p, depth), pack_b = should_pack_b(p, depth);
  const bool far = (m * (n + depth)) * Index(sizeof(T)) > tuning::far_bytes();
  const Index height = pack_a ? tuning::kPackedRows : m;
  Workspace workspace;
  T* const b_room = pack_b ? workspace.take<T>(depth, round_up(n, kTileCols<T>)) : nullptr;
  const View<T> a_room = pack_a ? row_major<T>(workspace, height, depth) : View<T>();

  for (Index start = 0; start < k; start += depth) {
    if (far || start > 0) checkpoint();
    Job<T> slice = p.slice(start, min(depth, k - start));
    if (pack_b) slice.panels = pack<T>(slice.b, b_room, min(kTileCols<T>, round_up(n, kChunk<T>)));
    if (!slice.panels.data) slice.panels = {slice.b.data, slice.b.row_stride, kTileCols<T>};
    if (!pack_a) {
      sweep_tiles(slice, far);
      continue;
    }
    for (Index i = 0; i < m; i += height) {
      Job<T> part = slice.block(i, 0, min(height, m - i), n);
      const View<T> packed = a_room.block(0, 0, part.c.rows, part.depth());
      copy_on_this_thread<T>(part.a, packed);
      part.a = {packed, p.a.conjugate};
      sweep_tiles(part, far);
    }
  }
}

// Blocks of C for the team. If many of them have the same columns, B is packed once for all.
template <class T>
void share_out(Job<T> p, Index depth, Index widest, int team) {
  const Index m = p.c.rows, n = p.c.cols, padded = round_up(n, kTileCols<T>);
  const bool triangular = p.band.first > -m || p.band.last < n;
  Tiling tiling = tiling_for<T>(m, n, widest, p.flops(), team, triangular, p.panels.data);
  Workspace workspace;
  if (tiling.down.parts >= tuning::kSharersOfPanels && should_pack_b(p, depth) &&
      p.depth() * padded * Index(sizeof(T)) <= tuning::shared_copy_bytes()) {
    T* const room = workspace.take<T>(p.depth(), padded);
    pack_panels<T>(p.b, room);
    p.panels = {room, kTileCols<T>, p.depth() * kTileCols<T>};
    tiling.across.unit = kTileCols<T>;
  }
  tiling.run(team, [&](Index i, Index j, Index rows, Index cols) {
    multiply_block(p.block(i, j, rows, cols), depth);
  });
}

// Where several blocks of columns would each pack A, the team packs it once, a slab at a time.
template <class T>
void share_out_with_packed_a(const Job<T>& p, Index depth, Index widest, int team) {
  const Index m = p.c.rows, k = p.depth();
  const Index most_rows =
      max(tuning::shared_copy_bytes() / (depth * Index(sizeof(T))), tuning::kPackedRows);
  const Index height = even_part(m, most_rows, kTileRows<T>);
  Workspace workspace;
  const View<T> room = row_major<T>(workspace, height, depth);
  for (Index i = 0; i < m; i += height) {
    for (Index start = 0; start < k; start += depth) {
      Job<T> slab = p.block(i, 0, min(height, m - i), p.c.cols).slice(start, min(depth, k - start));
      const View<T> packed = room.block(0, 0, slab.c.rows, slab.depth());
      copy<T>(slab.a, packed);
      slab.a = {packed, p.a.conjugate};
      share_out(slab, depth, widest, team);
    }
  }
}

template <class T>
void scale_only(T beta, View<T> c) {
  for (Index i = 0; i < c.rows; ++i) {
    for (Index j = 0; j < c.cols; ++j) c(i, j) = is_zero(beta) ? T(0) : times(beta, c(i, j));
  }
}

}  // namespace

template <class T>
void multiply_blocked(const Product<T>& p, Band band, Extras<T> extras) {
  const Index m = p.c.rows, n = p.c.cols, k = p.depth();
  if (p.c.empty()) return;
  if (k == 0 || is_zero(p.alpha)) {
    scale_only(p.beta, p.c);
    if (extras.epilogue) (*extras.epilogue)(p.c);
    return;
  }
  const bool along_a = n == 1 && m > 1 && p.a.row_stride == 1 && !extras.panels && !extras.epilogue;
  if (p.c.has_contiguous_cols() && (!p.c.has_contiguous_rows() || along_a)) {
    return multiply_blocked(p.t(), band.t());
  }
  if (!p.c.has_contiguous_rows()) {
    Workspace workspace;
    Product<T> dense = p;
    dense.c = row_major<T>(workspace, m, n);
    if (!is_zero(p.beta)) copy<T>(p.c, dense.c);
    multiply_blocked(dense, band);
    return copy<T>(dense.c, p.c);
  }

  const Job<T> job{p, band, {extras.panels, kTileCols<T>, k * kTileCols<T>}, extras.epilogue, 0, 0};
  const auto blocks = tuning::gemm_blocks<T>();
  const Index depth = k <= blocks.depth ? k : even_part(k, blocks.depth);
  const int team = team_for(p.flops());
  if (team == 1 && n <= blocks.cols) return multiply_block(job, depth);
  const Index widest = round_down(
      min(blocks.cols * blocks.depth / depth, tuning::kMostWidening * blocks.cols), kTileCols<T>);
  if (n > tuning::kSharersOfA * widest && should_pack_a(job, depth)) {
    return share_out_with_packed_a(job, depth, widest, team);
  }
  share_out(job, depth, widest, team);
}

template <class T>
void pack_panels(const Input<T>& b, T* room) {
  const int team = team_for_bytes(double(b.rows) * b.cols * sizeof(T));
  const Index part = round_up(ceil_div(b.cols, team), kTileCols<T>);
  parallel_parts(b.cols, part, team, [&](Index j, Index cols) {
    pack<T>(b.col_range(j, cols), room + j * b.rows, kTileCols<T>);
  });
}

template <ScalarElement T>
void gemm(Coefficient<T> alpha, const Factor<T>& a, const Factor<T>& b, Coefficient<T> beta,
          const View<T>& c) {
  multiply_blocked<T>({alpha, a, b, beta, c});
}

template <ScalarElement T>
void gemm_triangle(Triangle triangle, Coefficient<T> alpha, const Factor<T>& a, const Factor<T>& b,
                   Coefficient<T> beta, const View<T>& c) {
  multiply_blocked<T>({alpha, a, b, beta, c}, Band::of(triangle));
}

#define LW_INSTANTIATE(T)                                                            \
  template void gemm<T>(T, const Factor<T>&, const Factor<T>&, T, const View<T>&);   \
  template void gemm_triangle<T>(Triangle, T, const Factor<T>&, const Factor<T>&, T, \
                                 const View<T>&);
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)
#undef LW_INSTANTIATE

#define LW_INSTANTIATE(T)                                             \
  template void multiply_blocked(const Product<T>&, Band, Extras<T>); \
  template void pack_panels<T>(const Input<T>&, T*);
LW_FOR_EACH_SUM(LW_INSTANTIATE)

}  // namespace lanewise
