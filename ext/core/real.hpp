// Real elements: float, double, and Vec, which is a row of them in SIMD lanes. All three answer to
// the same functions, so an algorithm written with select and any serves one matrix or many.
#pragma once

#include <bit>
#include <concepts>
#include <limits>

#include "core/native.hpp"

namespace lanewise {

// One truth value for each lane of a Vec<R, N>.
template <class R, int N>
struct Mask {
  native::Bits<R> part[N];

  LW_INLINE friend Mask operator&(Mask a, Mask b) {
    LW_UNROLL for (int p = 0; p < N; ++p) a.part[p] &= b.part[p];
    return a;
  }
  LW_INLINE friend Mask operator|(Mask a, Mask b) {
    LW_UNROLL for (int p = 0; p < N; ++p) a.part[p] |= b.part[p];
    return a;
  }
  LW_INLINE friend Mask operator!(Mask a) {
    LW_UNROLL for (int p = 0; p < N; ++p) a.part[p] = ~a.part[p];
    return a;
  }
  LW_INLINE friend bool any(Mask a) {
    LW_UNROLL for (int p = 1; p < N; ++p) a.part[0] |= a.part[p];
    return native::bitset<R>(a.part[0]) != 0;
  }
};

// Builds a Vec or Mask register by register.
#define LW_EACH_PART(Type, expression)                                 \
  Type result;                                                         \
  LW_UNROLL for (int p = 0; p < N; ++p) result.part[p] = (expression); \
  return result

// N registers of R. With N > 1 the registers' dependency chains overlap, which hides the latency of
// square roots and divisions.
template <class R, int N = 1>
struct Vec {
  static constexpr int kWidth = N * native::kWidth<R>;
  using Truth = Mask<R, N>;

  native::Register<R> part[N];

  Vec() = default;
  LW_INLINE Vec(R x) { LW_UNROLL for (int p = 0; p < N; ++p) part[p] = native::splat(x); }

  LW_INLINE static Vec of(native::Register<R> x) { LW_EACH_PART(Vec, x); }
  LW_INLINE static Vec load(const R* from) {
    LW_EACH_PART(Vec, native::load(from + p * native::kWidth<R>));
  }
  LW_INLINE void store(R* to) const {
    LW_UNROLL for (int p = 0; p < N; ++p) native::store(to + p * native::kWidth<R>, part[p]);
  }
  // 0, 1, 2, …
  LW_INLINE static Vec iota() { LW_EACH_PART(Vec, native::iota<R>() + R(p * native::kWidth<R>)); }

#define LW_ARITHMETIC(op)                                                                       \
  LW_INLINE friend Vec operator op(Vec a, Vec b) { LW_EACH_PART(Vec, a.part[p] op b.part[p]); } \
  LW_INLINE Vec& operator op## = (Vec b) { return *this = *this op b; }
#define LW_COMPARISON(op) \
  LW_INLINE friend Truth operator op(Vec a, Vec b) { LW_EACH_PART(Truth, a.part[p] op b.part[p]); }
  LW_ARITHMETIC(+)
  LW_ARITHMETIC(-)
  LW_ARITHMETIC(*)
  LW_ARITHMETIC(/)
  LW_COMPARISON(<)
  LW_COMPARISON(<=)
  LW_COMPARISON(>)
  LW_COMPARISON(>=)
  LW_COMPARISON(==)
  LW_COMPARISON(!=)
#undef LW_ARITHMETIC
#undef LW_COMPARISON

  LW_INLINE friend Vec operator-(Vec a) { LW_EACH_PART(Vec, -a.part[p]); }
  LW_INLINE friend Vec fma(Vec a, Vec b, Vec c) {
    LW_EACH_PART(Vec, native::fma<R>(a.part[p], b.part[p], c.part[p]));
  }
  LW_INLINE friend Vec sqrt(Vec a) { LW_EACH_PART(Vec, native::sqrt<R>(a.part[p])); }
  LW_INLINE friend Vec select(Truth mask, Vec yes, Vec no) {
    LW_EACH_PART(Vec, native::select<R>(mask.part[p], yes.part[p], no.part[p]));
  }
  LW_INLINE friend Vec max(Vec a, Vec b) { return select(a > b, a, b); }
  LW_INLINE friend Vec min(Vec a, Vec b) { return select(a < b, a, b); }
};

// Applies an integer function to the bit patterns of a and b.
template <class R, int N>
LW_INLINE Vec<R, N> on_bits(Vec<R, N> a, Vec<R, N> b, auto f) {
  using Result = Vec<R, N>;
  using Bits = native::Bits<R>;
  LW_EACH_PART(Result, native::Register<R>(f(Bits(a.part[p]), Bits(b.part[p]))));
}
#undef LW_EACH_PART

template <std::floating_point R>
LW_INLINE R on_bits(R a, R b, auto f) {
  using Bits = native::Integer<R>;
  return std::bit_cast<R>(Bits(f(std::bit_cast<Bits>(a), std::bit_cast<Bits>(b))));
}

// ---- the same functions for one number

LW_INLINE bool any(bool truth) { return truth; }  // & and | give int, which converts

template <class T>
LW_INLINE T select(bool truth, T yes, std::type_identity_t<T> no) {
  return truth ? yes : no;
}

template <std::floating_point R>
LW_INLINE R fma(R a, R b, R c) {
#if defined(__FP_FAST_FMA) || defined(__FMA__)
  if constexpr (sizeof(R) == 4) return __builtin_fmaf(a, b, c);
  if constexpr (sizeof(R) == 8) return __builtin_fma(a, b, c);
#endif
  return a * b + c;
}

LW_INLINE float sqrt(float x) { return __builtin_sqrtf(x); }
LW_INLINE double sqrt(double x) { return __builtin_sqrt(x); }
LW_INLINE float abs(float x) { return __builtin_fabsf(x); }
LW_INLINE double abs(double x) { return __builtin_fabs(x); }

// As the hardware does it: b if either is NaN.
template <std::floating_point R>
LW_INLINE R max(R a, R b) {
  return a > b ? a : b;
}
template <std::floating_point R>
LW_INLINE R min(R a, R b) {
  return a < b ? a : b;
}

// ---- what an element is

template <class E>
struct Traits {
  using Real = E;    // without the imaginary part
  using Scalar = E;  // without the lanes
  using Base = E;    // without either: float or double
  static constexpr int kLanes = 1;
};

template <class R, int N>
struct Traits<Vec<R, N>> {
  using Real = Vec<R, N>;
  using Scalar = R;
  using Base = R;
  static constexpr int kLanes = Vec<R, N>::kWidth;
};

template <class E>
using Real = typename Traits<E>::Real;
template <class E>
using Scalar = typename Traits<E>::Scalar;
template <class E>
using Base = typename Traits<E>::Base;
template <class E>
using Truth = decltype(Real<E>() < Real<E>());  // bool or Mask

template <class E>
inline constexpr int kLanes = Traits<E>::kLanes;
template <class E>
inline constexpr bool kIsComplex = !std::is_same_v<E, Real<E>>;

template <class E>
concept RealElement = std::floating_point<Base<E>> && !kIsComplex<E>;
template <class E>
concept LaneElement = kLanes<E> > 1;
template <class E>
concept ScalarElement = kLanes<E> == 1;

template <class E>
inline constexpr Base<E> kEpsilon = std::numeric_limits<Base<E>>::epsilon();
template <class E>
inline constexpr Base<E> kSmallestNormal = std::numeric_limits<Base<E>>::min();
template <class E>
inline constexpr Base<E> kLargest = std::numeric_limits<Base<E>>::max();
template <class E>
inline constexpr Base<E> kInfinity = std::numeric_limits<Base<E>>::infinity();
template <class E>
inline constexpr Base<E> kNaN = std::numeric_limits<Base<E>>::quiet_NaN();

// ---- functions of any real element

template <class E>
LW_INLINE Truth<E> nowhere() {
  return Truth<E>{};
}

template <class V>
LW_INLINE auto lane(const V& x, int index) {
  if constexpr (std::is_arithmetic_v<V>) {
    return x;
  } else {
    constexpr int kWidth = sizeof(x.part[0]) / sizeof(x.part[0][0]);
    return x.part[index / kWidth][index % kWidth];
  }
}

LW_INLINE bool all(auto truth) { return !any(!truth); }

template <class R, int N>
LW_INLINE Vec<R, N> abs(Vec<R, N> x) {
  return on_bits(x, Vec<R, N>(R(-0.0)), [](auto a, auto sign) { return a & ~sign; });
}

// |magnitude| with the sign of `sign`.
template <RealElement V>
LW_INLINE V copysign(V magnitude, V sign) {
  const V sign_bit = on_bits(sign, V(Base<V>(-0.0)), [](auto a, auto b) { return a & b; });
  return on_bits(abs(magnitude), sign_bit, [](auto a, auto b) { return a | b; });
}

// max(largest, |x|) for largest ≥ 0. It never drops a NaN, whose bit pattern exceeds infinity's.
template <RealElement V>
LW_INLINE V max_magnitude(V largest, V x) {
  return on_bits(largest, abs(x), [](auto a, auto b) { return a > b ? a : b; });
}

template <RealElement V>
LW_INLINE Truth<V> is_finite(V x) {
  return abs(x) <= V(kLargest<V>);
}

// The power of two s that brings x ≥ 0 into [1, 2), or as near as keeps s and 1/s normal.
// Applied to such an s, it gives 1/s.
template <RealElement V>
LW_INLINE V unit_scale(V x) {
  x = min(max(x, V(kSmallestNormal<V>)), V(1 / kSmallestNormal<V>));
  const V power = on_bits(x, V(kInfinity<V>), [](auto a, auto exponent) { return a & exponent; });
  return on_bits(power, V(1), [](auto a, auto one) { return one - a + one; });
}

// Folds the lanes pairwise, in a fixed order.
template <int Distance = 0, class R>
LW_INLINE R fold(Vec<R> x, auto combine) {
  constexpr int kDistance = Distance ? Distance : Vec<R>::kWidth / 2;
  x = combine(x, Vec<R>::of(native::exchange<kDistance>(x.part[0])));
  if constexpr (kDistance > 1) {
    return fold<kDistance / 2>(x, combine);
  } else {
    return x.part[0][0];
  }
}

template <class R>
LW_INLINE R sum_of_lanes(Vec<R> x) {
  return fold(x, [](Vec<R> a, Vec<R> b) { return a + b; });
}

}  // namespace lanewise
