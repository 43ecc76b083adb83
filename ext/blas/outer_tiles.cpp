#include "blas/epilogue.hpp"
#include "blas/tiles.hpp"
#include "kernels/tile.hpp"

namespace lanewise {
namespace {

// Each extra is absent, and costs nothing, when its type is None.
struct None {};

template <class T, int Rows, class Strip, class Ahead = None, class Finish = None>
__attribute__((noinline)) void update(const Product<T>& p, const Run& run, Strip strip,
                                      [[maybe_unused]] Ahead ahead = {},
                                      [[maybe_unused]] Finish epilogue = {}) {
  TileFactors<T> factors{p.depth(), p.a.data,       p.a.row_stride, p.a.col_stride,
                         p.b.data,  p.b.row_stride, p.a.conjugate,  p.b.conjugate};
  T* c = p.c.data;
  for (Index left = run.count; left > 0; --left) {
    Tile<T, Rows, Strip> product(factors, strip, [&]() LW_INLINE_LAMBDA {
      if constexpr (!std::is_same_v<Ahead, None>) ahead.fetch();
    });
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
    if constexpr (!std::is_same_v<Finish, None>) {
      epilogue->from(0, c - p.c.data).with_function([&](auto finish) LW_INLINE_LAMBDA {
        for_values([&](Chunk<T>& value, T*, int r, int k) LW_INLINE_LAMBDA {
          value = k + 1 < Strip::kSize ? finish(value, r, k * kChunk<T>, Whole())
                                       : finish(value, r, k * kChunk<T>, strip.last);
        });
      });
    }
    for_values([&](Chunk<T>& value, T* row, int, int k)
                   LW_INLINE_LAMBDA { strip.store(row, k, value); });
    factors.a += run.a, factors.b += run.b, c += run.c;
  }
}

// body(strip) for the strip that covers a tile's columns.
template <class T>
LW_INLINE void with_strip(Index cols, auto body) {
  using tuning::kTileChunks;
  if (cols == tuning::kTileCols<T>) return body(Strip<T, kTileChunks, Whole>());
  with_count<kTileChunks>(ceil_div(cols, kChunk<T>), [&](auto size) LW_INLINE_LAMBDA {
    body(Strip<T, size, Part>{{int(cols - (size - 1) * kChunk<T>)}});
  });
}

}  // namespace

// Only tiles of full height, which do nearly all the work, have the extras compiled into them.

template <class T>
void outer_tiles(const Product<T>& p, const Run& run, Prefetch ahead) {
  with_count<tuning::kTileRows<T>>(p.c.rows, [&](auto rows) LW_INLINE_LAMBDA {
    with_strip<T>(p.c.cols, [&](auto strip) LW_INLINE_LAMBDA {
      if constexpr (rows == tuning::kTileRows<T> && !std::is_integral_v<T>) {
        if (ahead.start) return update<T, rows>(p, run, strip, ahead);
      }
      update<T, rows>(p, run, strip);
    });
  });
}

template <class T>
void outer_tiles(const Product<T>& p, const Run& run, Prefetch ahead, const Epilogue<T>& epilogue) {
  if constexpr (std::is_floating_point_v<T>) {
    if (p.c.rows == tuning::kTileRows<T> && epilogue.takes_chunks()) {
      if (!ahead.start) ahead.start = p.a.data;
      return with_strip<T>(p.c.cols, [&](auto strip) LW_INLINE_LAMBDA {
        update<T, tuning::kTileRows<T>>(p, run, strip, ahead, &epilogue);
      });
    }
  }
  outer_tiles(p, run, ahead);
  epilogue(p.c.col_range(0, run.count * p.c.cols));
}

#define LW_INSTANTIATE(T)                                             \
  template void outer_tiles(const Product<T>&, const Run&, Prefetch); \
  template void outer_tiles(const Product<T>&, const Run&, Prefetch, const Epilogue<T>&);
LW_FOR_EACH_SUM(LW_INSTANTIATE)

}  // namespace lanewise
