// One answer: the largest entry of each eigenvector and right singular vector is real and positive.
#pragma once

#include "core/tuning/spectral.hpp"
#include "stack/group.hpp"

namespace lanewise {

// x ← αx. Adding 0 gives every zero one sign, whatever rotations a neighbouring lane put it
// through.
template <class E>
LW_INLINE void rotate_phase(Index n, E alpha, E* x) {
  transform(n, x, [&](Chunk<E> c) LW_INLINE_LAMBDA { return fma(c, alpha, zero_chunk<E>()); });
}

// Makes the largest entry of the unit vector x real and positive, and returns the factor used.
template <class E>
LW_INLINE E normalize_phase(Index n, E* x) {
  using V = Real<E>;
  if constexpr (std::is_floating_point_v<E>) {
    const E factor = phase(x[argmax(n, x)]);
    rotate_phase(n, factor, x);
    return factor;
  } else {
    E best = x[0];
    V first = abs2(best), second = 0;
    Position<E> where = position<E>(0);
    for (Index i = 1; i < n; ++i) {
      const V size = abs2(x[i]);
      best = select(size > first, x[i], best);
      where = select(size > first, position<E>(i), where);
      second = max(min(size, first), second);
      first = max(size, first);
    }
    const E factor = conj(phase(best));
    rotate_phase(n, factor, x);
    if constexpr (kIsComplex<E>) {
      // Rounding must neither leave an imaginary part nor let an equal entry overtake.
      const E exact = max(sqrt(first), sqrt(second) * V(1 + 3 * kEpsilon<E>));
      for (Index i = 0; i < n; ++i) x[i] = select(where == position<E>(i), exact, x[i]);
    }
    return factor;
  }
}

// body(j, column) for each column of `vectors`, whose rows may be contiguous instead.
template <class E>
LW_INLINE void for_vectors(const View<E>& vectors, auto body) {
  if constexpr (ScalarElement<E>) {
    for_contiguous_columns(vectors, true, 2, [&](Index first, const View<E>& columns) {
      for (Index j = 0; j < columns.cols; ++j) body(first + j, columns.at(0, j));
    });
  } else {
    for_columns(vectors, body);
  }
}

// Where to compute the vectors that are the columns of an operand, or its rows if `transposed`.
template <class E>
LW_INLINE View<E> vector_storage(Group<E>& group, int operand, bool transposed) {
  const auto result = transposed ? group.original(operand).t() : group.original(operand);
  if constexpr (ScalarElement<E>) {
    if (min(result.rows, result.cols) >= tuning::kInPlaceVectors) return result;
  }
  return column_major<E>(group.workspace, result.rows, result.cols);
}

}  // namespace lanewise
