// Powers of two and logarithms for any real element. Exponents are held as reals.
#pragma once

#include "core/element.hpp"

namespace lanewise {

template <class V>
inline constexpr int kFractionBits = std::numeric_limits<Base<V>>::digits - 1;
template <class V>
inline constexpr Base<V> kExponentBias = std::numeric_limits<Base<V>>::max_exponent - 1;

// ⌊log₂ x⌋ for a normal x > 0. The last bits of 1/ε + k are the integer k, which converts both
// ways.
template <RealElement V>
LW_INLINE V exponent_of(V x) {
  const V anchor = 1 / kEpsilon<V>;
  const V biased = on_bits(x, anchor, [](auto a, auto b) { return a >> kFractionBits<V> | b; });
  return biased - anchor - V(kExponentBias<V>);
}

// 2ᵉ for an integer e in the normal range.
template <RealElement V>
LW_INLINE V power_of_two(V e) {
  const V anchor = 1 / kEpsilon<V>;
  return on_bits(e + V(kExponentBias<V>) + anchor, anchor,
                 [](auto a, auto b) { return (a ^ b) << kFractionBits<V>; });
}

template <RealElement V>
LW_INLINE V nearest_integer(V x) {
  const V anchor = Base<V>(1.5) / kEpsilon<V>;
  return x + anchor - anchor;
}

// 2ᵉ for any integer e, as two factors, since it need not be in range itself.
template <RealElement V>
struct PowerOfTwo {
  V first, second;

  LW_INLINE explicit PowerOfTwo(V e) {
    const auto normal = [](V x) {
      return min(max(x, V(1 - kExponentBias<V>)), V(kExponentBias<V>));
    };
    second = power_of_two(normal(e));
    first = power_of_two(normal(e - normal(e)));
  }
  LW_INLINE auto times(auto x) const { return x * first * second; }
};

// ln(x·2ᵉ) for a normal x > 0, from ln m = 2·atanh((m − 1)/(m + 1)) with m in [√½, √2).
template <RealElement V>
LW_INLINE V log_of_scaled(V x, V e) {
  const V scale = unit_scale(x * V(1.4142135623730951));
  const V m = x * scale, t = (m - V(1)) / (m + V(1));
  V series = 0;  // t² < 0.03, so each term adds five bits
  LW_UNROLL for (int k = kFractionBits<V> / 5; k >= 0; --k) {
    series = fma(series, t * t, V(Base<V>(2) / (2 * k + 1)));
  }
  return fma(e - exponent_of(scale), V(0.6931471805599453), t * series);
}

}  // namespace lanewise
