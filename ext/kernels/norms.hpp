// The matrix norms that need no factorisation, for contiguous rows or contiguous columns.
#pragma once

#include "kernels/matrix.hpp"

namespace lanewise {

// The modulus of each entry of a chunk, laid out as the real parts are, with zeros between.
template <class E>
LW_INLINE Chunk<Real<E>> moduli(Chunk<E> x) {
  if constexpr (kIsComplex<E> && ScalarElement<E>) {
    using V = Vec<Base<E>>;
    return select(Chunk<E>::alternating(1, 0) == V(1), abs(Complex<V>(x.v, x.swapped())), V(0));
  } else {
    return abs(x);
  }
}

// Σ term(chunk) over a vector, where term gives real chunks.
template <class E>
LW_INLINE Real<E> sum_over(Index n, const E* x, auto term) {
  using C = Chunk<Real<E>>;
  const auto add = [&](C& sum, Index i, auto extent)
                       LW_INLINE_LAMBDA { sum += term(load(x + i, extent)); };
  const C sum = accumulate<E>(n, C(0), add, [](C a, C b) { return a + b; });
  if constexpr (LaneElement<E>) {
    return sum;
  } else {
    return sum_of_lanes(sum);
  }
}

template <class E>
Real<E> frobenius_norm(const View<E>& matrix) {
  using V = Real<E>;
  const View<E> a = along_memory(matrix);
  const V scale = unit_scale(largest_magnitude(a));
  V sum = 0;
  for (Index j = 0; j < a.cols; ++j) {
    sum += sum_over(a.rows * kParts<E>, as_reals(a.at(0, j)),
                    [&](Chunk<V> x) { return (x * scale) * (x * scale); });
  }
  return sqrt(sum) * unit_scale(scale);
}

// The largest or the smallest of the columns' sums of moduli; NaN if any is.
template <class E>
Real<E> extreme_column_sum(const View<E>& a, bool smallest) {
  using V = Real<E>;
  V largest = 0, least = kInfinity<E>;
  const auto take = [&](V sum) {
    largest = max_magnitude(largest, sum);
    least = min(sum, least);
  };
  if (a.has_contiguous_cols()) {
    for (Index j = 0; j < a.cols; ++j) take(sum_over(a.rows, a.at(0, j), moduli<E>));
  } else {
    Workspace workspace;
    E* const sums = workspace.take<E>(a.cols);
    set_zero(a.cols, sums);
    for (Index i = 0; i < a.rows; ++i) {
      for_chunks<E>(a.cols, [&](Index j, auto extent) LW_INLINE_LAMBDA {
        const Chunk<E> terms{moduli<E>(load(a.at(i, j), extent))};
        store(sums + j, load(sums + j, extent) + terms, extent);
      });
    }
    for (Index j = 0; j < a.cols; ++j) take(real(sums[j]));
  }
  return smallest ? select(largest == largest, least, largest) : largest;
}

}  // namespace lanewise
