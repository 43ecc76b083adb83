#include "blas/tiles.hpp"

namespace lanewise {
namespace {

template <class T, int Rows, class Strip>
__attribute__((noinline)) void update(const Product<T>& p, const Run& run, Strip strip) {
  TileFactors<T> factors{p.depth(), p.a.data,       p.a.row_stride, p.a.col_stride,
                         p.b.data,  p.b.row_stride, p.a.conjugate,  p.b.conjugate};
  T* c = p.c.data;
  for (Index left = run.count; left > 0; --left) {
    const Tile<T, Rows, Strip> product(factors, strip);
    const T alpha = p.alpha, beta = p.beta;
    const Index stride = p.c.row_stride;
    // All loads precede the stores, which a masked load might have to wait for.
    Chunk<T> values[Rows][Strip::kSize];
    const auto for_values = [&](auto body) LW_INLINE_LAMBDA {
      LW_UNROLL for (int r = 0; r < Rows; ++r) {
        LW_UNROLL for (int k = 0; k < Strip::kSize; ++k) body(values[r][k], c + r * stride, r, k);
      }
    };
    // A real coefficient is applied as one: 0·∞ in a complex product would spread NaN.
    if (imag(alpha) != 0 || imag(beta) != 0) {
      for_values([&](Chunk<T>& value, T* row, int r, int k) LW_INLINE_LAMBDA {
        value = product(r, k) * alpha;
        if (!is_zero(beta)) value = fma(strip.load(row, k), beta, value);
      });
    } else if (is_zero(beta)) {
      for_values([&](Chunk<T>& value, T*, int r, int k)
                     LW_INLINE_LAMBDA { value = product(r, k) * real(alpha); });
    } else {
      for_values([&](Chunk<T>& value, T* row, int r, int k) LW_INLINE_LAMBDA {
        value = {fma(as_vec(product(r, k)), real(alpha), as_vec(strip.load(row, k)) * real(beta))};
      });
    }
    for_values([&](Chunk<T>& value, T* row, int, int k)
                   LW_INLINE_LAMBDA { strip.store(row, k, value); });
    factors.a += run.a, factors.b += run.b, c += run.c;
  }
}

}  // namespace

template <class T>
void outer_tiles(const Product<T>& p, const Run& run) {
  using tuning::kTileChunks;
  const Index cols = p.c.cols;
  with_count<tuning::kTileRows<T>>(p.c.rows, [&](auto rows) LW_INLINE_LAMBDA {
    if (cols == tuning::kTileCols<T>) {
      return update<T, rows>(p, run, Strip<T, kTileChunks, Whole>());
    }
    with_count<kTileChunks>(ceil_div(cols, kChunk<T>), [&](auto size) LW_INLINE_LAMBDA {
      update<T, rows>(p, run, Strip<T, size, Part>{{int(cols - (size - 1) * kChunk<T>)}});
    });
  });
}

#define LW_INSTANTIATE(T) template void outer_tiles(const Product<T>&, const Run&);
LW_FOR_EACH_SUM(LW_INSTANTIATE)

}  // namespace lanewise
