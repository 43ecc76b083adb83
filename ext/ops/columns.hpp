// The right-hand sides of a least-squares problem, each with a scale of its own. Many short
// columns of scalars are stored by rows, so that registers run across them.
#pragma once

#include "core/exponent.hpp"
#include "core/tuning/least_squares.hpp"
#include "core/tuning/stack.hpp"
#include "kernels/matrix.hpp"
#include "kernels/reduce.hpp"

namespace lanewise {

template <class E>
class Columns {
  using V = Real<E>;
  const bool by_rows_;

 public:
  const View<E> all;

  Columns(Workspace& workspace, Index rows, Index count)
      : by_rows_(ScalarElement<E> && count >= tuning::kEnoughColumns &&
                 rows <= tuning::kShortColumn),
        all(by_rows_ ? row_major<E>(workspace, rows, count)
                     : column_major<E>(workspace, rows, count)) {}

  // The largest magnitude in the first `rows` of each.
  void find_sizes(Index rows, V* sizes) const {
    if (!by_rows_) {
      for (Index j = 0; j < all.cols; ++j) sizes[j] = largest_magnitude(rows, all.at(0, j));
      return;
    }
    Workspace workspace;
    const ColumnSizes<E> found(workspace, all.row_range(0, rows));
    for (Index j = 0; j < all.cols; ++j) sizes[j] = found[j];
  }

  // Multiplies the first `rows` of column j by the PowerOfTwo power(j).
  void scale(Index rows, auto power) const {
    if (!by_rows_) {
      for (Index j = 0; j < all.cols; ++j) {
        transform(rows, all.at(0, j), [by = power(j)](Chunk<E> x) { return by.times(x); });
      }
      return;
    }
    Workspace workspace;
    V *const first = workspace.take<V>(reals()), *const second = workspace.take<V>(reals());
    for (Index j = 0; j < all.cols; ++j) {
      const PowerOfTwo<V> by = power(j);
      for (Index k = j * kParts<E>; k < (j + 1) * kParts<E>; ++k)
        first[k] = by.first, second[k] = by.second;
    }
    for (Index i = 0; i < rows; ++i) {
      for_chunks<V>(reals(), [&](Index k, auto extent) LW_INLINE_LAMBDA {
        V* const x = as_reals(all.at(i, 0)) + k;
        store(x, load(x, extent) * load(first + k, extent) * load(second + k, extent), extent);
      });
    }
  }

  // Over rows top … end − 1 of each.
  void sum_squares(Index top, Index end, V* sums) const {
    if (!by_rows_) {
      for (Index j = 0; j < all.cols; ++j) sums[j] = sum_of_squares(end - top, all.at(top, j));
      return;
    }
    Workspace workspace;
    E* const parts = workspace.take<E>(round_up(all.cols, kChunk<E>));
    set_zero(all.cols, parts);
    if constexpr (ScalarElement<E>) {
      const Vectors<E> columns{all.block(top, 0, end - top, 1), 1};
      if (end > top) reduce<E>(Term::kSquare, columns, {}, all.cols, parts);
    }
    for (Index j = 0; j < all.cols; ++j) sums[j] = real(parts[j]) + imag(parts[j]);
  }

 private:
  Index reals() const { return all.cols * kParts<E>; }
};

}  // namespace lanewise
