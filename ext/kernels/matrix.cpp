#include "kernels/matrix.hpp"

#include "kernels/transpose.hpp"

namespace lanewise {

template <ScalarElement T>
void copy_on_this_thread(const Input<T>& source, const View<T>& target) {
  const bool transposed = target.cols > 1 && (target.rows == 1 || !target.has_contiguous_cols());
  const Input<T> from = transposed ? source.t() : source;
  const View<T> to = transposed ? target.t() : target;
  if (to.has_contiguous_cols() && from.has_contiguous_cols()) {
    if (to.col_stride == to.rows && from.col_stride == to.rows) {
      return copy(to.rows * to.cols, from.data, to.data);
    }
    for (Index j = 0; j < to.cols; ++j) copy(to.rows, from.at(0, j), to.at(0, j));
  } else if (to.has_contiguous_cols() && from.col_stride == 1 && to.cols > 1 &&
             to.rows * to.cols > 2 * kChunk<T>) {
    // A band of a few rows at a time, so that cache lines on both sides are used whole.
    constexpr Index kSide = kChunk<T>, kBand = max(kSide, 256 / Index(sizeof(T)));
    for (Index band = 0; band < to.rows; band += kBand) {
      for (Index j = 0; j < to.cols; j += kSide) {
        for (Index i = band; i < min(band + kBand, to.rows); i += kSide) {
          transpose_block(from.at(i, j), from.row_stride, to.at(i, j), to.col_stride,
                          int(min(kSide, to.rows - i)), int(min(kSide, to.cols - j)));
        }
      }
    }
  } else {
    constexpr Index kBand = 64;
    for (Index band = 0; band < to.rows; band += kBand) {
      for (Index j = 0; j < to.cols; ++j) {
        for (Index i = band; i < min(band + kBand, to.rows); ++i) to(i, j) = from(i, j);
      }
    }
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
    // Narrow blocks copy less beyond the diagonal, but would chop up contiguous rows.
    const Index step = to.has_contiguous_cols() ? 16 : tuning::panel_width<T>(to.cols);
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

#define LW_INSTANTIATE(T)                                                \
  template void copy<T>(const Input<T>&, const View<T>&);                \
  template void copy_on_this_thread<T>(const Input<T>&, const View<T>&); \
  template void copy_triangle<T>(Triangle, const Input<T>&, const View<T>&);
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)
LW_INSTANTIATE(std::uint32_t)
LW_INSTANTIATE(std::uint64_t)

}  // namespace lanewise
