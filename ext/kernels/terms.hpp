// The terms that a reduction combines, a register at a time. Complex entries lie in pairs, as in
// memory. add(total, x, y) takes in a term, and merge joins two totals.
#pragma once

#include "core/chunk.hpp"
#include "core/exponent.hpp"

namespace lanewise::terms {

template <class R>
__attribute__((noinline)) native::Register<R> moduli_of_any_size(native::Register<R> x) {
  const Pairs<R> z{Vec<R>::of(x)};
  return abs(Complex<Vec<R>>(z.v, z.swapped())).part[0];
}

// Each complex entry's modulus is in both its places. Squares in range need no scaling.
template <class T, class V>
LW_INLINE V moduli(V x) {
  if constexpr (kIsComplex<T>) {
    const Complex<V> z(x, Chunk<T>{x}.swapped());
    const V square = abs2(z), root = sqrt(square);
    const Truth<V> in_range = (square >= V(kSmallestNormal<V> / kEpsilon<V>)) & is_finite(square);
    if (all(in_range | (x == V(0)))) [[likely]]
      return root;
    return select(in_range, root, V::of(moduli_of_any_size<Base<T>>(x.part[0])));
  }
  return abs(x);
}

// eᵗ for t ≤ 0, as 2ᵏ·eʳ with |r| ≤ ½ ln 2, by Taylor's series. ln 2 is split so that k times its
// first part is exact.
template <class V>
LW_INLINE V exp_of_negative(V t) {
  const V k = nearest_integer(t * V(1.4426950408889634));
  const V r = fma(k, V(2.1219444005469057e-4), fma(k, V(-0.693359375), t));
  V series = 1;
  LW_UNROLL for (int i = kFractionBits<V> / 5 + 3; i > 0; --i) {
    series = fma(series, r * V(Base<V>(1) / i), V(1));
  }
  return select(k > V(-kExponentBias<V>), series * power_of_two(k), V(0));
}

// (x / unit)ᵖ where that is at most 1, even if the quotient is out of range.
template <class R>
__attribute__((noinline)) native::Register<R> relative_power(native::Register<R> moduli,
                                                             native::Register<R> units, R p) {
  using V = Vec<R>;
  const V x = V::of(moduli), unit = V::of(units);
  const V x_scale = unit_scale(x), scale = unit_scale(unit);
  const V log =
      log_of_scaled(x * x_scale / (unit * scale), exponent_of(scale) - exponent_of(x_scale));
  return select((x > V(0)) & is_finite(x), exp_of_negative(log * p), V(0)).part[0];
}

template <class T>
struct Sum {
  using V = Vec<Base<T>>;
  static constexpr Base<T> kEmpty = 0;
  // The common terms, which earn unrolled code for short vectors.
  static constexpr bool kUnrolled = false;

  LW_INLINE static V merge(V a, V b) { return a + b; }
};

template <class T, class V = Vec<Base<T>>>
struct Entry : Sum<T> {
  LW_INLINE V add(V total, V x, V) const { return total + x; }
};

template <class T, class V = Vec<Base<T>>>
struct Square : Sum<T> {
  static constexpr bool kUnrolled = true;

  LW_INLINE V add(V total, V x, V) const { return fma(x, x, total); }
};

template <class T, class V = Vec<Base<T>>>
struct ScaledSquare : Sum<T> {
  LW_INLINE V add(V total, V x, V scale) const { return fma(x * scale, x * scale, total); }
};

template <class T, class V = Vec<Base<T>>>
struct Modulus : Sum<T> {
  LW_INLINE V add(V total, V x, V) const { return total + moduli<T>(x); }
};

template <class T, class V = Vec<Base<T>>>
struct Nonzero : Sum<T> {
  LW_INLINE V add(V total, V x, V) const {
    return total + select(moduli<T>(x) == V(0), V(0), V(1));
  }
};

template <class T, class V = Vec<Base<T>>>
struct RelativePower : Sum<T> {
  Base<T> power;

  LW_INLINE V add(V total, V x, V unit) const {
    return total + V::of(relative_power(moduli<T>(x).part[0], unit.part[0], power));
  }
};

template <class T, class V = Vec<Base<T>>>
struct Product : Sum<T> {
  static constexpr bool kUnrolled = true;

  LW_INLINE V add(V total, V x, V y) const {
    if constexpr (kIsComplex<T>) {
      const V re = V::of(native::shuffle<[](int i) { return i & ~1; }>(x.part[0], x.part[0]));
      const V im = V::of(native::shuffle<[](int i) { return i | 1; }>(x.part[0], x.part[0]));
      return fma(im, conj(Chunk<T>{Chunk<T>{y}.swapped()}).v, fma(re, y, total));
    } else {
      return fma(x, y, total);
    }
  }
};

// Neither extreme drops a NaN.
template <class T, class V = Vec<Base<T>>>
struct Largest : Sum<T> {
  LW_INLINE static V merge(V a, V b) { return max_magnitude(a, b); }
  LW_INLINE V add(V total, V x, V) const { return merge(total, moduli<T>(x)); }
};

template <class T, class V = Vec<Base<T>>>
struct Smallest : Sum<T> {
  static constexpr Base<T> kEmpty = kInfinity<T>;

  LW_INLINE static V merge(V a, V b) { return select((b < a) | (b != b), b, a); }
  LW_INLINE V add(V total, V x, V) const { return merge(total, moduli<T>(x)); }
};

}  // namespace lanewise::terms
