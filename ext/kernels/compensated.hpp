// Residuals in about one and a half times the working precision.
#pragma once

#include "core/exponent.hpp"
#include "kernels/vector.hpp"

namespace lanewise {

// The leading half of x's digits. The product of two such numbers is exact.
template <class V>
LW_INLINE V leading_half(V x) {
  return on_bits(x, x, [](auto bits, auto) {
    constexpr int kDropped = kFractionBits<V> / 2 + 1;
    return bits & -(1 << kDropped);
  });
}

// (y + error) ← (y + error) + αx for real vectors. The leading part of each product is exact, and
// what its addition to y loses (Knuth's two-sum) goes to `error` with the rest.
template <class V>
void compensated_axpy(Index n, V alpha, const V* x, V* y, V* error) {
  using C = Chunk<V>;
  const C high = leading_half(alpha), low = C(alpha) - high;
  for_chunks<V>(n, [&](Index i, auto extent) LW_INLINE_LAMBDA {
    const C entry = load(x + i, extent), leading = leading_half(entry), old = load(y + i, extent);
    const C product = leading * high, sum = old + product, taken = sum - old;
    const C lost = (old - (sum - taken)) + (product - taken);
    const C rest = fma(leading, low, fma(entry - leading, C(alpha), lost));
    store(error + i, load(error + i, extent) + rest, extent);
    store(y + i, sum, extent);
  });
}

}  // namespace lanewise
