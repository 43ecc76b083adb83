#include "kernels/matrix.hpp"

#include "kernels/transpose.hpp"
#include "kernels/zip.hpp"

namespace lanewise {
namespace {

template <class T>
using Register = native::Register<Base<T>>;

// body(i) for whole chunks that cover n ≥ kChunk entries. The last overlaps the one before.
template <class T>
LW_INLINE void for_whole_chunks(Index n, auto body) {
  for (Index i = 0; i < n; i += kChunk<T>) body(min(i, n - kChunk<T>));
}

template <class T>
void by_entries(Input<T> from, View<T> to) {
  const Index band = from.runs_along_rows() ? tuning::kCopiedRows : to.rows;
  for (Index top = 0; top < to.rows; top += band) {
    for (Index j = 0; j < to.cols; ++j) {
      const T* x = from.at(top, j);
      T* y = to.at(top, j);
#pragma GCC unroll 4
      for (Index left = min(band, to.rows - top); left > 0; --left) {
        *y = *x;
        x += from.row_stride, y += to.row_stride;
      }
    }
  }
}

// The rest write contiguous columns.

// From columns that take every Stride-th entry of memory. The gaps are read too, but nothing beyond
// either end.
template <int Stride, class T>
void close_gaps(Input<T> from, View<T> to) {
  const Index last = to.rows - kChunk<T>;
  for (Index j = 0; j < to.cols; ++j) {
    Register<T> x[Stride];
    for (Index i = 0; i < last; i += kChunk<T>) {
      load_unzipped<Stride>(from.at(0, j) + i * Stride, x);
      native::store(as_reals(to.at(0, j) + i), x[0]);
    }
    load_unzipped<Stride>(from.at(last, j) - (Stride - 1), x);
    native::store(as_reals(to.at(last, j)), x[Stride - 1]);
  }
}

template <int Cols, class T>
void unzip_rows(Input<T> from, View<T> to) {
  for_whole_chunks<T>(to.rows, [&](Index i) LW_INLINE_LAMBDA {
    Register<T> x[Cols];
    load_unzipped<Cols>(from.data + i * Cols, x);
    LW_UNROLL for (int j = 0; j < Cols; ++j) native::store(as_reals(to.at(0, j) + i), x[j]);
  });
}

template <int Rows, class T>
void zip_rows(Input<T> from, View<T> to) {
  for_whole_chunks<T>(to.cols, [&](Index j) LW_INLINE_LAMBDA {
    Register<T> x[Rows];
    LW_UNROLL for (int i = 0; i < Rows; ++i) x[i] = native::load(as_reals(from.at(i, 0) + j));
    store_zipped<Rows>(to.data + j * Rows, x);
  });
}

// From contiguous rows: a band of them at a time, so that cache lines on both sides are used whole.
template <class T>
void transpose_rows(Input<T> from, View<T> to) {
  if (can_zip(to.cols) && from.has_joined_rows() && to.rows >= kChunk<T>) {
    return with_zipped(to.cols, [&](auto cols) { unzip_rows<cols, T>(from, to); });
  }
  if (can_zip(to.rows) && to.t().has_joined_rows() && to.cols >= kChunk<T>) {
    return with_zipped(to.rows, [&](auto rows) { zip_rows<rows, T>(from, to); });
  }
  constexpr Index kSide = kChunk<T>, kBand = tuning::kTransposedRows<T>;
  for (Index band = 0; band < to.rows; band += kBand) {
    for (Index j = 0; j < to.cols; j += kSide) {
      for (Index i = band; i < min(band + kBand, to.rows); i += kSide) {
        transpose_block(from.at(i, j), from.row_stride, to.at(i, j), to.col_stride,
                        int(min(kSide, to.rows - i)), int(min(kSide, to.cols - j)));
      }
    }
  }
}

// From rows with gaps, which are closed in L1 first.
template <class T>
void transpose_gapped_rows(Input<T> from, View<T> to) {
  constexpr Index kEntries = tuning::kStagedBytes / sizeof(T);
  const Index width = even_part(to.cols, kEntries / tuning::kTransposedRows<T>);
  const Index height = round_down(kEntries / width, kChunk<T>);
  Workspace workspace;
  T* const room = workspace.take<T>(kEntries);
  for (Index i = 0; i < to.rows; i += height) {
    for (Index j = 0; j < to.cols; j += width) {
      const Index rows = min(height, to.rows - i), cols = min(width, to.cols - j);
      const View<T> closed{room, rows, cols, cols, 1};
      copy_on_this_thread<T>(from.block(i, j, rows, cols), closed);
      transpose_rows<T>(closed, to.block(i, j, rows, cols));
    }
  }
}

}  // namespace

template <ScalarElement T>
void copy_on_this_thread(const Input<T>& source, const View<T>& target) {
  const bool transposed = target.cols > 1 && (target.rows == 1 || !target.has_contiguous_cols());
  Input<T> from = transposed ? source.t() : source;
  View<T> to = transposed ? target.t() : target;
  if (from.t().has_joined_rows() && to.t().has_joined_rows()) {
    from.rows = to.rows = to.rows * to.cols;
    from.cols = to.cols = 1;
  }
  if (to.has_contiguous_cols() && from.has_contiguous_cols()) {
    for (Index j = 0; j < to.cols; ++j) copy(to.rows, from.at(0, j), to.at(0, j));
  } else if (!to.has_contiguous_cols() || to.rows * to.cols <= 2 * kChunk<T>) {
    by_entries<T>(from, to);
  } else if (from.col_stride == 1 && to.cols > 1) {
    transpose_rows<T>(from, to);
  } else if (can_zip(from.row_stride) && to.rows > kChunk<T>) {
    with_zipped(from.row_stride, [&](auto stride) { close_gaps<stride, T>(from, to); });
  } else if (can_zip(from.col_stride) && to.cols > 1 &&
             (to.cols > kChunk<T> || from.has_joined_rows())) {
    transpose_gapped_rows<T>(from, to);
  } else {
    by_entries<T>(from, to);
  }
}

template <ScalarElement T>
void copy(const Input<T>& from, const View<T>& to) {
  for_blocks(to, [&](Index i, Index j, const View<T>& block) {
    copy_on_this_thread<T>(from.block(i, j, block.rows, block.cols), block);
  });
}

template <ScalarElement T>
void copy_triangle(Triangle triangle, const Input<T>& from, const View<T>& to) {
  for_blocks(to, [&](Index top, Index left, const View<T>& block) {
    const Index step =
        to.has_contiguous_cols() ? tuning::kTriangleStep : tuning::panel_width<T>(to.cols);
    for (Index j = left; j < left + block.cols; j += step) {
      const Index width = min(step, left + block.cols - j), bottom = top + block.rows;
      const Index first = triangle == Triangle::kLower ? max(j, top) : top;
      const Index end = triangle == Triangle::kLower ? bottom : min(j + width, bottom);
      if (first >= end) continue;
      copy_on_this_thread<T>(from.block(first, j, end - first, width),
                             to.block(first, j, end - first, width));
    }
  });
}

#define LW_INSTANTIATE(T)                                 \
  template void copy<T>(const Input<T>&, const View<T>&); \
  template void copy_on_this_thread<T>(const Input<T>&, const View<T>&);
LW_FOR_EACH_SUM(LW_INSTANTIATE)
#undef LW_INSTANTIATE

#define LW_INSTANTIATE(T) template void copy_triangle<T>(Triangle, const Input<T>&, const View<T>&);
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
