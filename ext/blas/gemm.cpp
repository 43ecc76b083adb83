// C ← αAB + βC by the Goto loop nest, turned for row-major C: a packed block of B stays in L2, a
// tile's rows of A stay in L1, and tiles run along the rows of C.
#include "blas/gemm.hpp"

#include <chrono>

#include "core/tuning/products.hpp"
#include "kernels/matrix.hpp"
#include "kernels/tile.hpp"

namespace lanewise {
namespace {

using tuning::kTileChunks;
using tuning::kTileCols;
using tuning::kTileRows;

template <class T>
struct TileUpdate {
  TileFactors<T> factors;
  T alpha, beta;
  T* c;
  Index c_row_stride;
};

template <class T, int Rows, class Strip>
__attribute__((noinline)) void update_tile(const TileUpdate<T>& u, Strip strip) {
  const Tile<T, Rows, Strip> product(u.factors, strip);
  const T alpha = u.alpha, beta = u.beta;
  T* const c = u.c;
  const Index stride = u.c_row_stride;
  const auto write = [&](auto value) LW_INLINE_LAMBDA {
    // A row's loads precede the last row's stores, which a masked load might have to wait for.
    Chunk<T> values[Rows][Strip::kSize];
    LW_UNROLL for (int r = 0; r < Rows; ++r) {
      LW_UNROLL for (int k = 0; k < Strip::kSize; ++k) values[r][k] = value(r, k);
    }
    LW_UNROLL for (int r = 0; r < Rows; ++r) {
      LW_UNROLL for (int k = 0; k < Strip::kSize; ++k) strip.store(c + r * stride, k, values[r][k]);
    }
  };
  // A real coefficient is applied as one: 0·∞ in a complex product would spread NaN.
  if (imag(alpha) != 0 || imag(beta) != 0) {
    write([&](int r, int k) LW_INLINE_LAMBDA {
      const Chunk<T> term = product(r, k) * alpha;
      return is_zero(beta) ? term : fma(strip.load(c + r * stride, k), beta, term);
    });
  } else if (is_zero(beta)) {
    write([&](int r, int k) LW_INLINE_LAMBDA { return product(r, k) * real(alpha); });
  } else {
    write([&](int r, int k) LW_INLINE_LAMBDA {
      const auto old = as_vec(strip.load(c + r * stride, k));
      return Chunk<T>{fma(as_vec(product(r, k)), real(alpha), old * real(beta))};
    });
  }
}

// One tile of rows ≤ kTileRows by cols ≤ kTileCols.
template <class T>
LW_INLINE void update_tile(const TileUpdate<T>& u, Index rows, Index cols) {
  with_count<kTileRows<T>>(rows, [&](auto height) LW_INLINE_LAMBDA {
    if (cols == kTileCols<T>) return update_tile<T, height>(u, Strip<T, kTileChunks, Whole>());
    with_count<kTileChunks>(ceil_div(cols, kChunk<T>), [&](auto size) LW_INLINE_LAMBDA {
      update_tile<T, height>(u, Strip<T, size, Part>{{int(cols - (size - 1) * kChunk<T>)}});
    });
  });
}

// B as panels of kTileCols columns, each with contiguous rows.
template <class T>
struct Panels {
  const T* data;
  Index row_stride, panel_stride;
};

template <class T>
Panels<T> pack(Input<T> b, T* room) {
  const Index width = min(kTileCols<T>, round_up(b.cols, kChunk<T>)), panel = b.rows * width;
  // A few rows at a time when rows are contiguous, so that memory is read in order.
  const Index band = b.has_contiguous_rows() ? 16 : b.rows;
  for (Index k = 0; k < b.rows; k += band) {
    for (Index j = 0; j < b.cols; j += width) {
      const Input<T> from = b.block(k, j, min(band, b.rows - k), min(width, b.cols - j));
      const View<T> to{room + j / width * panel + k * width, from.rows, from.cols, width, 1};
      if (b.has_contiguous_rows() && from.cols == kTileCols<T>) {
        for (Index i = 0; i < from.rows; ++i) copy(kTileCols<T>, from.at(i, 0), to.at(i, 0));
      } else {
        copy_on_this_thread<T>(from, to);
      }
    }
  }
  return {room, width, panel};
}

// The entries (i, j) of C that are wanted: first ≤ j − i ≤ last.
struct Band {
  Index first = -(Index(1) << 60), last = Index(1) << 60;

  Band from(Index i, Index j) const { return {first + i - j, last + i - j}; }
  Band t() const { return {-last, -first}; }
};

template <class T>
struct Product {
  T alpha;
  Conjugable<T> a, b;
  T beta;
  View<T> c;
  Band band;

  Product block(Index i, Index j, Index rows, Index cols) const {
    return {alpha, a.block(i, 0, rows, a.cols), b.block(0, j, b.rows, cols),
            beta,  c.block(i, j, rows, cols),   band.from(i, j)};
  }
  Product t() const { return {alpha, b.t(), a.t(), beta, c.t(), band.t()}; }
};

LW_INLINE void prefetch(const void* start, Index bytes) {
  for (Index b = 0; b < bytes; b += 64)
    __builtin_prefetch(static_cast<const char*>(start) + b, 0, 2);
}

// The two inner loops: every tile of C, for one slice of the depth. B is read from `panels`.
template <class T>
LW_INLINE void sweep_tiles(const Product<T>& p, Panels<T> panels, bool far) {
  const auto& a = p.a;
  const auto& c = p.c;
  TileUpdate<T> u{{a.cols, nullptr, a.row_stride, a.col_stride, nullptr, panels.row_stride,
                   a.conjugate, p.b.conjugate},
                  p.alpha,
                  p.beta,
                  nullptr,
                  c.row_stride};
  for (Index i = 0; i < c.rows; i += kTileRows<T>) {
    const Index rows = min(kTileRows<T>, c.rows - i);
    const Index end = min(c.cols, round_up(max(p.band.last + i + rows, 0), kChunk<T>));
    Index next_row = i + rows;
    const Index last_next_row = far && a.col_stride == 1 ? min(next_row + rows, c.rows) : 0;
    u.factors.a = a.at(i, 0);
    for (Index j = round_down(max(p.band.first + i, 0), kChunk<T>); j < end;) {
      const Index within = j % kTileCols<T>, cols = min(kTileCols<T> - within, end - j);
      u.factors.b = panels.data + j / kTileCols<T> * panels.panel_stride + within;
      u.c = c.at(i, j);
      if (far) {
        for (Index r = 0; r < rows; ++r) prefetch(u.c + r * c.row_stride, cols * sizeof(T));
        if (next_row < last_next_row) prefetch(a.at(next_row++, 0), a.cols * sizeof(T));
      }
      update_tile(u, rows, cols);
      j += cols;
    }
  }
}

// One thread's block of C, at most a block of B wide.
template <class T>
void multiply_block(const Product<T>& whole, Index most_depth) {
  const Index top = min(max(-whole.band.last, 0), whole.c.rows);
  const Index bottom = min(whole.c.cols - whole.band.first, whole.c.rows);
  if (top >= bottom) return;
  const Product<T> p = whole.block(top, 0, bottom - top, whole.c.cols);
  const Index m = p.c.rows, n = p.c.cols, k = p.a.cols, depth = even_part(k, most_depth);

  // An operand is copied only if it is read often enough, and from far enough, to repay it.
  const auto beyond_l1 = [](Index stride, Index count) {
    return (stride < 0 ? -stride : stride) * count * Index(sizeof(T)) > caches().l1;
  };
  const bool pack_b =
      !p.b.has_contiguous_rows() || (m > 2 * kTileRows<T> && beyond_l1(p.b.row_stride, depth));
  const bool pack_a = n > kTileCols<T> && beyond_l1(p.a.col_stride, depth);
  const bool far = (m * (n + depth)) * Index(sizeof(T)) > caches().l2 / 4;
  const Index height = pack_a ? tuning::kPackedRows : m;
  Workspace workspace;
  T* const b_room = pack_b ? workspace.take<T>(depth, round_up(n, kTileCols<T>)) : nullptr;
  T* const a_room = pack_a ? workspace.take<T>(depth, height) : nullptr;

  for (Index start = 0; start < k; start += depth) {
    if (far) checkpoint();
    const Index slice = min(depth, k - start);
    const Input<T> b = p.b.block(start, 0, slice, n);
    const Panels<T> panels =
        pack_b ? pack<T>(b, b_room) : Panels<T>{b.data, b.row_stride, kTileCols<T>};
    for (Index i = 0; i < m; i += height) {
      Product<T> part = p.block(i, 0, min(height, m - i), n);
      part.a = part.a.block(0, start, part.c.rows, slice);
      if (start > 0) part.beta = 1;
      if (pack_a) {
        const View<T> packed{a_room, part.c.rows, slice, 1, height};
        copy_on_this_thread<T>(part.a, packed);
        part.a = {packed, p.a.conjugate};
      }
      sweep_tiles(part, panels, far);
    }
  }
}

template <class T>
void scale_only(T beta, View<T> c) {
  for (Index i = 0; i < c.rows; ++i) {
    for (Index j = 0; j < c.cols; ++j) c(i, j) = is_zero(beta) ? T(0) : beta * c(i, j);
  }
}

template <class T>
void multiply(const Product<T>& given) {
  if (given.c.empty()) return;
  const View<T>& c = given.c;
  const bool transposed = c.has_contiguous_cols() &&
                          (!c.has_contiguous_rows() || (c.cols == 1 && given.a.row_stride == 1));
  const Product<T> p = transposed ? given.t() : given;
  const Index m = p.c.rows, n = p.c.cols, k = p.a.cols;
  if (k == 0 || is_zero(p.alpha)) return scale_only(p.beta, p.c);
  if (!p.c.has_contiguous_rows()) {
    Workspace workspace;
    Product<T> dense = p;
    dense.c = row_major<T>(workspace, m, n);
    if (!is_zero(p.beta)) copy<T>(p.c, dense.c);
    multiply(dense);
    return copy<T>(dense.c, p.c);
  }

  const auto blocks = tuning::gemm_blocks<T>();
  const Index widest = blocks.cols * min(blocks.depth / even_part(k, blocks.depth), 4);
  const double flops = kFlops<T> * m * n * k;
  const int team = team_for(flops);
  if (team == 1 && n <= widest) return multiply_block(p, blocks.depth);

  // Blocks of columns first, since they share no packing; then rows, until the team has equal work.
  Index across = ceil_div(n, widest);
  if (across > 1 || m < team * tuning::kLeastTaskRows) across = round_up(across, team);
  const Index width = round_up(ceil_div(n, across), kTileCols<T>);
  across = ceil_div(n, width);
  const bool triangular = p.band.first > -m || p.band.last < n;
  const bool balanced = team == 1 || (!triangular && n % (team * width) == 0);
  Index down = balanced ? 1 : round_up(ceil_div((triangular ? 4 : 1) * team, across), team);
  down = max(down, Index(flops / across / tuning::kMostTaskFlops));
  const Index height = round_up(max(ceil_div(m, down), tuning::kLeastTaskRows), kTileRows<T>);
  down = ceil_div(m, height);
  parallel_for(across * down, team, [&](Index task) {
    const Index i = task % down * height, j = task / down * width;
    multiply_block(p.block(i, j, min(height, m - i), min(width, n - j)), blocks.depth);
  });
}

}  // namespace

template <ScalarElement T>
void gemm(Coefficient<T> alpha, const Factor<T>& a, const Factor<T>& b, Coefficient<T> beta,
          const View<T>& c) {
  multiply<T>({alpha, a, b, beta, c, Band()});
}

template <ScalarElement T>
void gemm_triangle(Triangle triangle, Coefficient<T> alpha, const Factor<T>& a, const Factor<T>& b,
                   Coefficient<T> beta, const View<T>& c) {
  Band band;
  (triangle == Triangle::kLower ? band.last : band.first) = 0;
  multiply<T>({alpha, a, b, beta, c, band});
}

template <class R>
double measure_fma_peak() {
  constexpr int kChains = 12;
  constexpr Index kSteps = 1 << 23;
  volatile R opaque = 0.5;
  const Vec<R> half = R(opaque);
  Vec<R> chains[kChains];
  LW_UNROLL for (int c = 0; c < kChains; ++c) chains[c] = R(c);
  const auto start = std::chrono::steady_clock::now();
  for (Index step = 0; step < kSteps; ++step) {
    LW_UNROLL for (int c = 0; c < kChains; ++c) chains[c] = fma(chains[c], half, half);
  }
  LW_UNROLL for (int c = 0; c < kChains; ++c) opaque = sum_of_lanes(chains[c]);
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  return 2.0 * kSteps * kChains * Vec<R>::kWidth / time.count();
}

template double measure_fma_peak<float>();
template double measure_fma_peak<double>();

#define LW_INSTANTIATE(T)                                                            \
  template void gemm<T>(T, const Factor<T>&, const Factor<T>&, T, const View<T>&);   \
  template void gemm_triangle<T>(Triangle, T, const Factor<T>&, const Factor<T>&, T, \
                                 const View<T>&);
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
