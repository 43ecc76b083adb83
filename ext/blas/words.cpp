// Consecutive terms of a sum are packed into one 32-bit word. A product of words then looks just
// like one of 32-bit numbers, with a half or a quarter of the depth, which a tile takes whole.
#include "blas/words.hpp"

#include "blas/tiling.hpp"
#include "core/native_words.hpp"
#include "core/tuning/products.hpp"
#include "kernels/matrix.hpp"

namespace lanewise {
namespace {

using native::Words;
constexpr int kRows = tuning::kTileRows<Word>, kCols = tuning::kTileCols<Word>;

// The sums of some rows of A with one panel of B.
template <class T>
struct WordTile {
  View<Word> a;
  const Word* panel;
  Index cols;
  const T* initial;  // of each column's sums
  T* sums;
  Index row_stride;
};

template <int Rows, int Chunks, class T>
LW_INLINE void sum_in_registers(const WordTile<T>& tile, auto add_dots) {
  native::Register<T> sums[Rows][Chunks];
  LW_UNROLL for (int s = 0; s < Rows * Chunks; ++s) {
    sums[s / Chunks][s % Chunks] = native::load(tile.initial + s % Chunks * kChunk<T>);
  }
  const Word *a = tile.a.data, *b = tile.panel;
  Index left = tile.a.cols;
  do {
    Words row_of_b[Chunks];
    LW_UNROLL for (int c = 0; c < Chunks; ++c) row_of_b[c] = native::load(b + c * kChunk<T>);
    LW_UNROLL for (int r = 0; r < Rows; ++r) {
      const Words word = native::splat(a[r * tile.a.row_stride]);
      LW_UNROLL for (int c = 0; c < Chunks; ++c) sums[r][c] =
          add_dots(sums[r][c], word, row_of_b[c]);
    }
    a += tile.a.col_stride, b += kCols;
  } while (--left > 0);
  T* const to = tile.sums;
  const Index stride = tile.row_stride;
  LW_UNROLL for (int s = 0; s < Rows * Chunks; ++s) {
    native::store(to + s / Chunks * stride + s % Chunks * kChunk<T>, sums[s / Chunks][s % Chunks]);
  }
}

// A tile computes 1, 4 or kRows rows, whether or not all are wanted.
template <int Chunks = tuning::kTileChunks, class T>
LW_INLINE void sum_tile(const WordTile<T>& tile, auto add_dots) {
  if constexpr (Chunks > 1) {
    if (tile.cols <= (Chunks - 1) * kChunk<T>) return sum_tile<Chunks - 1>(tile, add_dots);
  }
  if (tile.a.rows == 1) return sum_in_registers<1, Chunks>(tile, add_dots);
  if (tile.a.rows <= 4) return sum_in_registers<4, Chunks>(tile, add_dots);
  sum_in_registers<kRows, Chunks>(tile, add_dots);
}

__attribute__((flatten)) void sum_pairs(const WordTile<Word>& tile) {
  sum_tile(tile, [](Words sum, Words a, Words b) { return native::add_pair_dots(sum, a, b); });
}

template <bool SignedB>
LW_TARGET_BYTE_DOTS __attribute__((flatten)) void sum_bytes(const WordTile<Word>& tile) {
  sum_tile(tile, [](Words sum, Words a, Words b) LW_TARGET_BYTE_DOTS {
    return SignedB ? native::add_byte_dots(sum, a, b) : native::add_byte_dots(sum, b, a);
  });
}

LW_TARGET_BFLOAT_DOTS __attribute__((flatten)) void sum_bfloats(const WordTile<float>& tile) {
  sum_tile(tile, [](native::Register<float> sum, Words a, Words b)
                     LW_TARGET_BFLOAT_DOTS { return native::add_bfloat_dots(sum, a, b); });
}

// Entries in a word.
int group_of(Format format) { return size_of(format) == 1 && native::kHasByteDots ? 4 : 2; }

template <class T>
auto tile_function(Format b) {
  if constexpr (std::is_same_v<T, float>) {
    return sum_bfloats;
  } else {
    return group_of(b) == 2 ? sum_pairs : is_unsigned(b) ? sum_bytes<false> : sum_bytes<true>;
  }
}

// VNNI wants one signed factor and one unsigned. If A is of B's kind, flipping its top bits makes
// it the other, and adds ±128 to each entry. A boolean is of either kind.
Word flip_for(Format a, Format b) {
  const bool alike = a != Format::kBool && is_unsigned(a) == is_unsigned(b);
  return group_of(b) == 4 && alike ? 0x80808080 : 0;
}

void pack_on_this_thread(const Grid& b, Word* room) {
  const int group = group_of(b.format);
  const Index words = ceil_div(b.rows, group);
  const bool transposes = b.is_column_major();
  const Index band = transposes ? b.rows : tuning::kPackedBand;
  Workspace workspace;
  const View<Word> columns =
      transposes ? column_major<Word>(workspace, words, kCols) : View<Word>();
  for (Index k = 0; k < b.rows; k += band) {
    for (Index j = 0; j < b.cols; j += kCols) {
      const Grid from = b.block(k, j, min(band, b.rows - k), min(kCols, b.cols - j));
      const View<Word> to{room + j * words + k / group * kCols, ceil_div(from.rows, group),
                          from.cols, kCols, 1};
      pack_words(from, group, 0, transposes ? columns : to);
      if (transposes) copy_on_this_thread<Word>(columns.col_range(0, to.cols), to);
    }
  }
}

// One thread's block of the product, with its corner at (top, left).
template <class T>
void multiply_block(const Grid& a, const Grid& b, const Word* panels, Index top, Index left,
                    const Finish<T>& finish) {
  const int group = group_of(b.format);
  const Index words = ceil_div(b.rows, group), n = b.cols, padded = round_up(n, kCols);
  const auto sum = tile_function<T>(b.format);
  Workspace workspace;
  if (!panels) {
    Word* const room = workspace.take<Word>(words, padded);
    pack_on_this_thread(b, room);
    panels = room;
  }
  const View<T> sums = row_major<T>(workspace, kRows, padded);
  T* const initial = workspace.take<T>(padded);
  set_zero(padded, initial);
  const auto sum_rows = [&](View<Word> rows) {
    for (Index j = 0; j < n; j += kCols) {
      sum({rows, panels + j * words, n - j, initial + j, sums.at(0, j), sums.row_stride});
    }
  };

  // What the flip adds to a column's sums is what it makes of a row of zeros.
  Word flip = flip_for(a.format, b.format);
  if (flip) {
    sum_rows({&flip, 1, words, 0, 0});
    axpy(n, T(-1), sums.data, initial);
  }

  const Index band = a.is_column_major() ? tuning::kPackedRows : kRows;
  const View<Word> packed = a.is_column_major() ? column_major<Word>(workspace, band, words)
                                                : row_major<Word>(workspace, band, words);
  for (Index i = 0; i < a.rows; i += band) {
    const Grid from = a.block(i, 0, min(band, a.rows - i), a.cols).t();
    pack_words(from, group, flip, packed.t());
    for (Index r = 0; r < from.cols; r += kRows) {
      const Index rows = min(kRows, from.cols - r);
      sum_rows(packed.row_range(r, rows));
      finish(top + i + r, left, sums.block(0, 0, rows, n));
    }
  }
}

}  // namespace

bool fits_words(const Grid& operand) {
  if (operand.format == Format::kBFloat16) {
    return native::kHasBFloatDots && !has_tiny_entries(operand);
  }
  return native::kHasPairDots && is_integer(operand.format) && is_narrow(operand.format);
}

Index word_panels_size(const Grid& b) {
  return ceil_div(b.rows, group_of(b.format)) * round_up(b.cols, kCols);
}

void pack_word_panels(const Grid& b, Word* room) {
  const Index words = ceil_div(b.rows, group_of(b.format));
  const int team = team_for_bytes(double(word_panels_size(b)) * sizeof(Word));
  parallel_parts(b.cols, round_up(ceil_div(b.cols, team), kCols), team, [&](Index j, Index cols) {
    pack_on_this_thread(b.block(0, j, b.rows, cols), room + j * words);
  });
}

template <class T>
void multiply_words(const Grid& a, const Grid& b, const Word* panels, const Finish<T>& finish) {
  const Index m = a.rows, n = b.cols, words = ceil_div(b.rows, group_of(b.format));
  const double flops = double(max(m, kRows)) * n * words;  // in the time of a float64 operation
  const int team = team_for(flops);
  const Index widest = max(tuning::word_block_bytes() / (words * Index(sizeof(Word))), kCols);
  const Tiling tiling = tiling_for<T>(m, n, widest, flops, team, false, panels);
  tiling.run(team, [&](Index i, Index j, Index rows, Index cols) {
    multiply_block(a.block(i, 0, rows, a.cols), b.block(0, j, b.rows, cols),
                   panels ? panels + j * words : nullptr, i, j, finish);
  });
}

template void multiply_words(const Grid&, const Grid&, const Word*, const Finish<Word>&);
template void multiply_words(const Grid&, const Grid&, const Word*, const Finish<float>&);

}  // namespace lanewise
