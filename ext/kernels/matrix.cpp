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
void copy(const Input<T>& source, const View<T>& target) {
  const bool transposed = target.cols < target.rows;  // split the longer side
  const Input<T> from = transposed ? source.t() : source;
  const View<T> to = transposed ? target.t() : target;
  for_column_blocks(to, [&](Index j, Index width) {
    copy_on_this_thread<T>(from.col_range(j, width), to.col_range(j, width));
  });
}

template <ScalarElement T>
void copy_triangle(Triangle triangle, const Input<T>& source, const View<T>& target) {
  const bool transposed = !target.has_contiguous_cols();
  const Input<T> from = transposed ? source.t() : source;
  const View<T> to = transposed ? target.t() : target;
  const bool lower = (triangle == Triangle::kLower) != transposed;
  const int team = team_for_bytes(double(to.rows) * to.cols * sizeof(T) / 2);
  parallel_parts(to.cols, 32, team, [&](Index j, Index width) {
    const Index top = lower ? min(j, to.rows) : 0, end = lower ? to.rows : min(j + width, to.rows);
    copy_on_this_thread<T>(from.block(top, j, end - top, width),
                           to.block(top, j, end - top, width));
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
