// A block of dot products, each in a register of its own, that share their loads.
#include "blas/tiles.hpp"
#include "core/tuning/products.hpp"
#include "kernels/transpose.hpp"

namespace lanewise {
namespace {

// totals[i] = the sum of the lanes of sums[i]; whole registers are written.
template <int Count, class R>
LW_INLINE void store_sums_of_lanes(Vec<R>* sums, R* totals) {
  constexpr int kWidth = Vec<R>::kWidth;
  sums_of_lanes<min(Count, kWidth)>(sums).store(totals);
  if constexpr (Count > kWidth) store_sums_of_lanes<Count - kWidth>(sums + kWidth, totals + kWidth);
}

// Entry (r, c) of A·B goes to totals[c·Rows + r]. Rows beyond A's last repeat it.
template <class T, int Rows, int Cols>
LW_INLINE void dot_products(const Product<T>& p, const T* a, const T* b, T* totals) {
  using R = Base<T>;
  constexpr int kSums = Rows * Cols * kParts<T>;
  constexpr int kWays = kSums <= 2 ? 4 : 1;  // few sums would wait on one another
  const T* rows[Rows];
  LW_UNROLL for (int r = 0; r < Rows; ++r) rows[r] = a + min(r, p.a.rows - 1) * p.a.row_stride;
  Vec<R> sums[kWays * kSums];
  LW_UNROLL for (int s = 0; s < kWays * kSums; ++s) sums[s] = R(0);
  const auto add = [&](int way, Index k, auto extent) LW_INLINE_LAMBDA {
    Chunk<T> columns[Cols];
    LW_UNROLL for (int c = 0; c < Cols; ++c) columns[c] = load(b + c * p.b.col_stride + k, extent);
    LW_UNROLL for (int r = 0; r < Rows; ++r) {
      const Chunk<T> row = load(rows[r] + k, extent);
      LW_UNROLL for (int c = 0; c < Cols; ++c) {
        Vec<R>* const sum = sums + way * kSums + (c * Rows + r) * kParts<T>;
        sum[0] = fma(as_vec(row), as_vec(columns[c]), sum[0]);
        if constexpr (kIsComplex<T>) sum[1] = fma(row.swapped(), columns[c].v, sum[1]);
      }
    }
  };
  Index k = 0;
  if constexpr (kWays > 1) {
    for (; k + kWays * kChunk<T> <= p.depth(); k += kWays * kChunk<T>) {
      LW_UNROLL for (int way = 0; way < kWays; ++way) add(way, k + way * kChunk<T>, Whole());
    }
    LW_UNROLL for (int s = kSums; s < kWays * kSums; ++s) sums[s % kSums] += sums[s];
  }
  for_chunks<T>(p.depth() - k,
                [&](Index i, auto extent) LW_INLINE_LAMBDA { add(0, k + i, extent); });
  if constexpr (kIsComplex<T>) {
    // The two sums hold (re·re, im·im) and (im·re, re·im).
    const R sign_a = p.a.conjugate ? -1 : 1, sign_b = p.b.conjugate ? -1 : 1;
    LW_UNROLL for (int s = 0; s < kSums; s += 2) {
      sums[s] *= Pairs<R>::alternating(1, -sign_a * sign_b);
      sums[s + 1] *= Pairs<R>::alternating(sign_a, sign_b);
    }
  }
  store_sums_of_lanes<kSums>(sums, as_reals(totals));
}

template <class T, int Rows, int Cols>
__attribute__((noinline)) void update(const Product<T>& given, const Run& run) {
  const Product<T> p = given;  // a copy, which stores to C cannot change
  const bool plain = is_zero(p.beta) && is_zero(p.alpha - T(1));
  for (Index index = 0; index < run.count; ++index) {
    alignas(native::kBytes) T totals[round_up(Rows * Cols, kChunk<T>)];
    dot_products<T, Rows, Cols>(p, p.a.data + index * run.a, p.b.data + index * run.b, totals);
    if (Cols == 1 && Rows > 1 && Rows <= kChunk<T> && plain && p.c.row_stride == 1) {
      store(p.c.data + index * run.c, load(totals), Part{int(p.c.rows)});
      continue;
    }
    for (int j = 0; j < Cols; ++j) {
      T* const column = p.c.at(0, j) + index * run.c;
      for (Index i = 0; i < p.c.rows; ++i) {
        T &entry = column[i * p.c.row_stride], total = totals[j * Rows + i];
        if (!plain) total = times(p.alpha, total);
        entry = plain || is_zero(p.beta) ? total : total + times(p.beta, entry);
      }
    }
  }
}

}  // namespace

template <class T>
void dot_tiles(const Product<T>& p, const Run& run) {
  constexpr int kRows = tuning::kDotRows<T>;
  if (p.c.rows == 1 && p.c.cols == 1) return update<T, 1, 1>(p, run);
  with_count<tuning::kDotCols>(p.c.cols, [&](auto cols) {
    if constexpr (!kIsComplex<T>) {
      if (p.c.rows <= kRows / 2) return update<T, kRows / 2, cols>(p, run);
    }
    update<T, kRows, cols>(p, run);
  });
}

#define LW_INSTANTIATE(T) template void dot_tiles(const Product<T>&, const Run&);
LW_FOR_EACH_SUM(LW_INSTANTIATE)

}  // namespace lanewise
