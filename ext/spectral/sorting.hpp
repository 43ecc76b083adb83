// Sorting values and their vectors, in every lane at once.
#pragma once

#include "core/view.hpp"
#include "kernels/vector.hpp"

namespace lanewise {

// exchange(i, j), for i < j, in the order of Batcher's odd–even merge sort. A fixed sequence of
// comparisons sorts every lane at once.
LW_INLINE void sorting_network(Index n, auto exchange) {
  for (Index run = 1; run < n; run *= 2) {
    for (Index gap = run; gap >= 1; gap /= 2) {
      for (Index start = gap == run ? 0 : gap; start + gap < n; start += 2 * gap) {
        for (Index i = start; i < min(start + gap, n - gap); ++i) {
          if ((i ^ (i + gap)) < 2 * run) exchange(i, i + gap);
        }
      }
    }
  }
}

// Sorts the values, and the columns of the matrices with them.
template <class V, class... E>
LW_INLINE void sort_spectrum(Index n, V* values, bool descending, const View<E>&... vectors) {
  sorting_network(n, [&](Index i, Index j) LW_INLINE_LAMBDA {
    const Truth<V> wrong = descending ? values[i] < values[j] : values[j] < values[i];
    swap_where(wrong, values[i], values[j]);
    (swap_where(wrong, vectors.rows, vectors.at(0, i), vectors.at(0, j)), ...);
  });
}

}  // namespace lanewise
