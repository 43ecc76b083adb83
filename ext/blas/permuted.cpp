// The tiniest matrices would leave most of a tile's lanes idle. Instead, a few whole matrices are
// loaded as they lie, and each term of the sums is a permutation of A times a permutation of B.
#include "blas/tiles.hpp"
#include "core/tuning/products.hpp"

namespace lanewise {
namespace {

#if defined(__AVX512F__)  // the only instruction set that permutes two registers at will

// Up to two registers of consecutive entries.
template <class T>
struct Window {
  Vec<T> low, high;

  LW_INLINE Window(const T* start, int span)
      : low(load(start, Part{int(min(span, kChunk<T>))})),
        high(load(start + kChunk<T>, Part{int(max(span - kChunk<T>, 0))})) {}

  LW_INLINE Vec<T> operator[](native::Bits<T> places) const {
    const auto x = __m512i(low.part[0]), y = __m512i(high.part[0]), at = __m512i(places);
    return Vec<T>::of(native::Register<T>(sizeof(T) == 4 ? _mm512_permutex2var_epi32(x, at, y)
                                                         : _mm512_permutex2var_epi64(x, at, y)));
  }
};

// The entries from the first of `count` matrices to the end of the last.
template <class T>
Index span_of(const View<T>& x, Index step, Index count) {
  if (x.row_stride < 0 || x.col_stride < 0 || step < 0) return Index(1) << 60;
  return (x.rows - 1) * x.row_stride + (x.cols - 1) * x.col_stride + (count - 1) * step + 1;
}

// `group` products at a time, which fill `Registers` of C.
template <class T, int Depth, int Registers>
void by_permutations(const Product<T>& p, const Run& run, Index group) {
  using Place = native::Integer<T>;
  Place row_starts[2 * kChunk<T>] = {}, column_starts[2 * kChunk<T>] = {};
  int entries = 0;
  for (Index s = 0; s < group; ++s) {
    for (Index i = 0; i < p.c.rows; ++i) {
      for (Index j = 0; j < p.c.cols; ++j, ++entries) {
        row_starts[entries] = Place(s * run.a + i * p.a.row_stride);
        column_starts[entries] = Place(s * run.b + j * p.b.col_stride);
      }
    }
  }
  native::Bits<T> in_a[Registers][Depth], in_b[Registers][Depth];
  LW_UNROLL for (int s = 0; s < Registers * Depth; ++s) {
    const int r = s / Depth, k = s % Depth;
    in_a[r][k] = native::load(row_starts + r * kChunk<T>) + Place(k * p.a.col_stride);
    in_b[r][k] = native::load(column_starts + r * kChunk<T>) + Place(k * p.b.row_stride);
  }

  const int a_span = int(span_of(p.a, run.a, group)), b_span = int(span_of(p.b, run.b, group));
  const Strip<T, Registers, Part> strip{{entries - (Registers - 1) * kChunk<T>}};
  const Run groups{run.count / group, group * run.a, group * run.b, entries};
  const T *a = p.a.data, *b = p.b.data;
  T* c = p.c.data;
  for (Index left = groups.count; left > 0; --left, a += groups.a, b += groups.b, c += groups.c) {
    const Window<T> x(a, a_span), y(b, b_span);
    LW_UNROLL for (int r = 0; r < Registers; ++r) {
      Vec<T> sum = T(0);
      LW_UNROLL for (int k = 0; k < Depth; ++k) sum = fma(x[in_a[r][k]], y[in_b[r][k]], sum);
      strip.store(c, r, sum);
    }
  }
}

#endif

}  // namespace

template <class T>
Index permuted_products([[maybe_unused]] const Product<T>& p, [[maybe_unused]] const Run& run) {
#if defined(__AVX512F__)
  if constexpr (!kIsComplex<T>) {
    const Index size = p.c.rows * p.c.cols, room = 2 * kChunk<T>;
    const bool dense = run.c == size && span_of(p.c, 0, 1) == size && p.c.has_contiguous_rows();
    if (!dense || p.depth() > tuning::kPermutedDepth || p.alpha != 1 || p.beta != 0) return 0;
    Index group = room / size;
    while (group > 0 && max(span_of(p.a, run.a, group), span_of(p.b, run.b, group)) > room) --group;
    if (group == 0) return 0;
    with_count<tuning::kPermutedDepth>(p.depth(), [&](auto depth) {
      with_count<2>(ceil_div(group * size, kChunk<T>),
                    [&](auto registers) { by_permutations<T, depth, registers>(p, run, group); });
    });
    return round_down(run.count, group);
  }
#endif
  return 0;
}

#define LW_INSTANTIATE(T) template Index permuted_products(const Product<T>&, const Run&);
LW_FOR_EACH_SUM(LW_INSTANTIATE)

}  // namespace lanewise
