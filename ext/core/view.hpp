// A matrix that lives elsewhere. It has two strides, so transposing and reversing are free.
#pragma once

#include "core/element.hpp"
#include "runtime/workspace.hpp"

namespace lanewise {

template <class E>
struct View {
  E* data;
  Index rows, cols;
  Index row_stride, col_stride;  // in elements, to the next row and the next column

  LW_INLINE E* at(Index i, Index j) const { return data + i * row_stride + j * col_stride; }
  LW_INLINE E& operator()(Index i, Index j) const { return *at(i, j); }

  LW_INLINE View block(Index i, Index j, Index height, Index width) const {
    return {at(i, j), height, width, row_stride, col_stride};
  }
  // From entry (i, j) to the bottom right corner.
  LW_INLINE View from(Index i, Index j) const { return block(i, j, rows - i, cols - j); }
  LW_INLINE View row_range(Index i, Index height) const { return block(i, 0, height, cols); }
  LW_INLINE View col_range(Index j, Index width) const { return block(0, j, rows, width); }
  LW_INLINE View row(Index i) const { return row_range(i, 1); }
  LW_INLINE View col(Index j) const { return col_range(j, 1); }
  // The diagonal, as a column.
  LW_INLINE View diagonal() const { return {data, min(rows, cols), 1, row_stride + col_stride, 0}; }

  LW_INLINE View t() const { return {data, cols, rows, col_stride, row_stride}; }
  LW_INLINE View rows_reversed() const {
    return {at(rows - 1, 0), rows, cols, -row_stride, col_stride};
  }
  // Both orders reversed, which turns an upper triangle into a lower one.
  LW_INLINE View reversed() const { return rows_reversed().t().rows_reversed().t(); }

  LW_INLINE bool empty() const { return rows == 0 || cols == 0; }
  LW_INLINE bool has_contiguous_rows() const { return col_stride == 1 || cols == 1; }
  LW_INLINE bool has_contiguous_cols() const { return row_stride == 1 || rows == 1; }

  // Whether memory runs along the rows rather than down the columns, perhaps with gaps.
  LW_INLINE bool runs_along_rows() const {
    return rows == 1 || (cols > 1 && distance(col_stride) <= distance(row_stride));
  }
  // Whether each row goes on where the last one stopped.
  LW_INLINE bool has_joined_rows() const { return rows == 1 || row_stride == cols * col_stride; }

  LW_INLINE operator View<const E>() const
    requires(!std::is_const_v<E>)
  {
    return {data, rows, cols, row_stride, col_stride};
  }
};

// A view that a routine only reads. It takes no part in deducing E.
template <class E>
using Input = std::type_identity_t<View<const E>>;

template <class E>
LW_INLINE View<E> as_column(E* data, Index length) {
  return {data, length, 1, 1, length};
}

enum class Triangle { kLower, kUpper };

// The entries (i, j) with first ≤ j − i ≤ last.
struct Band {
  Index first = -(Index(1) << 60), last = Index(1) << 60;

  static Band of(Triangle triangle) {
    return triangle == Triangle::kLower ? Band{.last = 0} : Band{.first = 0};
  }
  static Band outside(Triangle triangle) {
    return triangle == Triangle::kLower ? Band{.first = 1} : Band{.last = -1};
  }
  Band from(Index i, Index j) const { return {first + i - j, last + i - j}; }
  Band t() const { return {-last, -first}; }
};

// An uninitialised work matrix with aligned columns. A long column gets an odd number of cache
// lines, so that neighbours along a row do not compete for the same cache sets.
template <class E>
LW_INLINE View<E> column_major(Workspace& workspace, Index rows, Index cols) {
  constexpr Index kPerLine = max(Workspace::kAlignment / Index(sizeof(E)), 1);
  Index lines = ceil_div(rows, kPerLine);
  if (lines >= 8) lines |= 1;
  const Index stride = rows < kPerLine ? rows : lines * kPerLine;
  return {workspace.take<E>(stride, cols), rows, cols, 1, stride};
}

template <class E>
LW_INLINE View<E> row_major(Workspace& workspace, Index rows, Index cols) {
  return column_major<E>(workspace, cols, rows).t();
}

// The same with no padding.
template <class E>
LW_INLINE View<E> joined_rows(Workspace& workspace, Index rows, Index cols) {
  return {workspace.take<E>(rows, cols), rows, cols, cols, 1};
}

}  // namespace lanewise
