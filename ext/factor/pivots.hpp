// Row interchanges: at step k, row k changes place with row pivots[k] ≥ k.
#pragma once

#include <utility>

#include "core/view.hpp"
#include "kernels/vector.hpp"

namespace lanewise {

// Each lane has its own pivot, so row k meets, under a mask, every row that some lane chose. This
// does so for the `count` < 64 rows from `first` on, which are listed as bits.
template <LaneElement E>
LW_INLINE void swap_lane_rows(const View<E> b, Index k, Position<E> row, Index first, Index count) {
  const std::uint64_t every = (std::uint64_t(1) << count) - 1;
  std::uint64_t chosen = count <= kLanes<E> ? every : 0;
  for (int l = 0; l < kLanes<E> && count > kLanes<E>; ++l) {
    chosen |= every & std::uint64_t(1) << ((Index(lane(row, l)) - first) & 63);
  }
  for_groups<tuning::kColumnsAtOnce<E>>(b.cols, [&](Index j, auto size) LW_INLINE_LAMBDA {
    E leaving[size], arriving[size];
    LW_UNROLL for (int c = 0; c < size.value; ++c) leaving[c] = arriving[c] = b(k, j + c);
    for (std::uint64_t rest = chosen; rest; rest &= rest - 1) {
      const Index i = first + std::countr_zero(rest);
      const Truth<E> mask = row == position<E>(i);
      LW_UNROLL for (int c = 0; c < size.value; ++c) {
        arriving[c] = select(mask, b(i, j + c), arriving[c]);
        b(i, j + c) = select(mask, leaving[c], b(i, j + c));
      }
    }
    LW_UNROLL for (int c = 0; c < size.value; ++c) b(k, j + c) = arriving[c];
  });
}

template <class E>
LW_INLINE void swap_rows(const View<E>& a, Index k, const Position<E>& pivot) {
  if constexpr (LaneElement<E>) {
    for (Index i = k + 1; i < a.rows; i += 63) swap_lane_rows(a, k, pivot, i, min(63, a.rows - i));
  } else if (a.col_stride == 1 && a.cols > 1) {
    swap(a.cols, a.at(k, 0), a.at(pivot, 0));
  } else {
    for (Index j = 0; j < a.cols; ++j) swap_where<E>(true, a(k, j), a(pivot, j));
  }
}

// Steps first … last − 1, in order.
template <class E>
LW_INLINE void swap_rows(const View<E>& a, const Position<E>* pivots, Index first, Index last) {
  for (Index k = first; k < last; ++k) swap_rows(a, k, pivots[k]);
}

// For each of the m rows after `steps` interchanges, the row that it was.
template <class E>
LW_INLINE Position<E>* row_order(Workspace& workspace, const Position<E>* pivots, Index m,
                                 Index steps) {
  Position<E>* const order = workspace.take<Position<E>>(m);
  for (Index i = 0; i < m; ++i) order[i] = position<E>(i);
  if constexpr (LaneElement<E>) {
    swap_rows(as_column(order, m), pivots, 0, steps);
  } else {
    for (Index k = 0; k < steps; ++k) std::swap(order[k], order[pivots[k]]);
  }
  return order;
}

}  // namespace lanewise
