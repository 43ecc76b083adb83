// The matrix norms that need no singular values.
#pragma once

#include "kernels/norms.hpp"
#include "ops/ops.hpp"

namespace lanewise::ops {

inline bool needs_singular_values(const Call& call) {
  return Norm(call.variant) >= Norm::kLargestSingularValue;
}

template <class E>
Real<E> entrywise_norm(Norm kind, const View<E>& a) {
  if (kind == Norm::kFrobenius) return frobenius_norm(a);
  const bool rows = kind == Norm::kLargestRowSum || kind == Norm::kSmallestRowSum;
  const bool smallest = kind == Norm::kSmallestColumnSum || kind == Norm::kSmallestRowSum;
  return extreme_column_sum(rows ? a.t() : a, smallest);
}

}  // namespace lanewise::ops
