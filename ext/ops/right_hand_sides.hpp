// The right-hand sides of a square system, operand 1, on their way to becoming its solutions,
// operand 2. They go a block of columns at a time.
#pragma once

#include "ops/noise.hpp"
#include "stack/shared.hpp"

namespace lanewise {

template <class E>
class RightHandSides {
 public:
  using V = Real<E>;

  // With contiguous rows. A column near the ends of the range is scaled into it.
  const View<E> x;

  // Columns first … first + width − 1. The solutions will be multiplied by `unscale`.
  LW_INLINE RightHandSides(Group<E>& group, Index first, Index width, Index index_stride, V unscale)
      : x(loaded(group, first, width)),
        group_(group),
        first_(first),
        index_stride_(index_stride),
        sizes_(group.workspace, x),
        unscale_(unscale) {
    Truth<E> rescaled = unscale != V(1);
    for (Index j = 0; j < width; ++j) rescaled = rescaled | is_extreme(sizes_[j]);
    if (!any(rescaled)) [[likely]]
      return;
    factors_ = group.workspace.template take<V>(width);
    for (Index j = 0; j < width; ++j) factors_[j] = scale_extreme(x.col(j), sizes_[j]);
  }

  // max |b| for a column, as scaled.
  LW_INLINE V size(Index j) const { return factors_ ? sizes_[j] * factors_[j] : sizes_[j]; }

  LW_INLINE void fail(Index j, Truth<E> mask, Cause cause) const {
    group_.fail(mask, cause, (first_ + j) * index_stride_);
  }
  LW_INLINE void fail_all(Truth<E> mask, Cause cause) const {
    for (Index j = 0; any(mask) && j < x.cols; ++j) fail(j, mask, cause);
  }

  LW_INLINE void store() const {
    for (Index j = 0; factors_ && j < x.cols; ++j) {
      for (Index i = 0; i < x.rows; ++i) x(i, j) *= unscale_ / factors_[j];
    }
    group_.store(2, group_.original(2).col_range(first_, x.cols), x);
  }

 private:
  LW_INLINE static View<E> loaded(Group<E>& group, Index first, Index width) {
    const View<E> x = row_major<E>(group.workspace, group.rows(1), width);
    group.load(1, group.original(1).col_range(first, width), x);
    return x;
  }

  Group<E>& group_;
  Index first_, index_stride_;
  ColumnSizes<E> sizes_;
  V unscale_;
  V* factors_ = nullptr;
};

// solve(sides) overwrites sides.x, for each block of the columns that share the group's matrices.
template <class E>
LW_INLINE void solve_right_hand_sides(const Group<E>& matrices, const SharedMatrix& shared,
                                      const Real<E>& unscale, auto solve) {
  const Index n = matrices.rows(1);
  shared.for_column_blocks(matrices.place(), tuning::right_hand_sides<E>(n),
                           kLanes<E> * n * (kFlops<E> * n + tuning::kFlopsPerEntry),
                           [&](const Place& place, Index first, Index width) {
                             Group<E> group(place);
                             const RightHandSides<E> sides(group, first, width,
                                                           shared.index_stride(), unscale);
                             solve(sides);
                             sides.store();
                           });
}

}  // namespace lanewise
