// Row interchanges: at step k, row k changes place with row pivots[k] ≥ k.
#pragma once

#include "core/view.hpp"
#include "kernels/vector.hpp"

namespace lanewise {

template <class E>
LW_INLINE void swap_rows(const View<E>& a, Index k, const Position<E>& pivot) {
  if constexpr (LaneElement<E>) {
    // Each lane has its own pivot, so row k meets, under a mask, every row that some lane chose.
    const auto meet = [&](Index i) LW_INLINE_LAMBDA {
      const Truth<E> chosen = pivot == position<E>(i);
      E *x = a.at(k, 0), *y = a.at(i, 0);
      for (Index j = a.cols; j > 0; --j, x += a.col_stride, y += a.col_stride) {
        swap_where(chosen, *x, *y);
      }
    };
    if (a.rows - k <= kLanes<E> || a.rows - k > 64) {
      for (Index i = k + 1; i < a.rows; ++i) meet(i);
    } else {
      std::uint64_t rows = 0;
      for (int l = 0; l < kLanes<E>; ++l) rows |= std::uint64_t(1) << (int(lane(pivot, l)) - k);
      for (rows &= ~std::uint64_t(1); rows; rows &= rows - 1) meet(k + std::countr_zero(rows));
    }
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

}  // namespace lanewise
