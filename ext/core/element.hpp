// Matrix elements: R, Complex<R>, Vec<R> and Complex<Vec<R>>, and the arithmetic common to them.
#pragma once

#include "core/real.hpp"

namespace lanewise {

// std::complex multiplies through a library call, and does not take a Vec.
template <class V>
struct Complex {
  V re, im;

  Complex() = default;
  LW_INLINE Complex(V re, V im) : re(re), im(im) {}
  template <std::convertible_to<V> X>
  LW_INLINE Complex(X x) : re(x), im(0) {}

  LW_INLINE friend Complex operator-(Complex a) { return {-a.re, -a.im}; }
  LW_INLINE friend Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  LW_INLINE friend Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  LW_INLINE friend Complex operator*(Complex a, Complex b) {
    return {fma(a.re, b.re, -(a.im * b.im)), fma(a.re, b.im, a.im * b.re)};
  }
  LW_INLINE friend Complex operator*(Complex a, V b) { return {a.re * b, a.im * b}; }
  LW_INLINE friend Complex operator*(V a, Complex b) { return b * a; }
  LW_INLINE friend Complex operator/(Complex a, V b) { return {a.re / b, a.im / b}; }
  LW_INLINE Complex& operator+=(Complex b) { return *this = *this + b; }
  LW_INLINE Complex& operator-=(Complex b) { return *this = *this - b; }
  LW_INLINE Complex& operator*=(Complex b) { return *this = *this * b; }
  LW_INLINE Complex& operator*=(V b) { return *this = *this * b; }

  LW_INLINE friend Complex fma(Complex a, Complex b, Complex c) {
    return {fma(-a.im, b.im, fma(a.re, b.re, c.re)), fma(a.im, b.re, fma(a.re, b.im, c.im))};
  }
};

template <class V>
struct Traits<Complex<V>> {
  using Real = V;
  using Scalar = Complex<lanewise::Base<V>>;
  using Base = lanewise::Base<V>;
  static constexpr int kLanes = lanewise::kLanes<V>;
};

// The real numbers in one element, and an array of elements seen as an array of them.
template <class E>
inline constexpr int kParts = kIsComplex<E> ? 2 : 1;

template <class E>
LW_INLINE auto* as_reals(E* p) {
  using V = Real<std::remove_const_t<E>>;
  return reinterpret_cast<std::conditional_t<std::is_const_v<E>, const V, V>*>(p);
}

template <class R, int N>
LW_INLINE Complex<Vec<R, N>> select(Mask<R, N> mask, Complex<Vec<R, N>> a, Complex<Vec<R, N>> b) {
  return {select(mask, a.re, b.re), select(mask, a.im, b.im)};
}

template <class E>
LW_INLINE Real<E> real(E x) {
  if constexpr (kIsComplex<E>) {
    return x.re;
  } else {
    return x;
  }
}

template <class E>
LW_INLINE Real<E> imag(E x) {
  if constexpr (kIsComplex<E>) {
    return x.im;
  } else {
    return 0;
  }
}

template <class E>
LW_INLINE E conj(E x) {
  if constexpr (kIsComplex<E>) x.im = -x.im;
  return x;
}

template <class E>
LW_INLINE E conj_if(bool conjugate, E x) {
  return conjugate ? conj(x) : x;
}

// |re| + |im|: within √2 of the modulus, and much cheaper.
template <class E>
LW_INLINE Real<E> abs1(E x) {
  if constexpr (kIsComplex<E>) {
    return abs(x.re) + abs(x.im);
  } else {
    return abs(x);
  }
}

// |x|², with no guard against overflow or underflow.
template <class E>
LW_INLINE Real<E> abs2(E x) {
  if constexpr (kIsComplex<E>) {
    return fma(x.re, x.re, x.im * x.im);
  } else {
    return x * x;
  }
}

// The power of two that brings the larger part of z near 1.
template <class V>
LW_INLINE V unit_scale(Complex<V> z) {
  return unit_scale(max(abs(z.re), abs(z.im)));
}

// The modulus, over the whole range.
template <class V>
LW_INLINE V abs(Complex<V> z) {
  const V scale = unit_scale(z);
  return sqrt(abs2(z * scale)) * unit_scale(scale);
}

template <class E>
LW_INLINE Truth<E> is_zero(E x) {
  if constexpr (kIsComplex<E>) {
    return (x.re == Real<E>(0)) & (x.im == Real<E>(0));
  } else {
    return x == E(0);
  }
}

// x / |x|, and 1 at zero.
template <class E>
LW_INLINE E phase(E x) {
  if constexpr (kIsComplex<E>) {
    const E scaled = x * unit_scale(x);
    return select(is_zero(x), E(1), scaled / sqrt(abs2(scaled)));
  } else {
    return select(x < E(0), E(-1), E(1));
  }
}

// Division by multiplying: x / d = (s·x) · 1/(s·d), with s a power of two that keeps the reciprocal
// in range even for a subnormal d.
template <class E>
struct Reciprocal {
  Real<E> scale;
  E inverse;

  Reciprocal() = default;
  LW_INLINE explicit Reciprocal(E d) {
    if constexpr (kIsComplex<E>) {
      scale = unit_scale(d) * Real<E>(0.5);
      inverse = conj(d * scale) / abs2(d * scale);
    } else {
      scale = unit_scale(abs(d)) * E(0.5);
      inverse = E(1) / (d * scale);
    }
  }
  LW_INLINE auto divide(auto x) const { return (x * scale) * inverse; }
};

// Division by one number, many times over. A real one really divides, so that x / x is exactly 1.
template <class E>
struct Divisor {
  E value;

  LW_INLINE explicit Divisor(E d) : value(d) {}
  LW_INLINE auto divide(auto x) const { return x / value; }
};

template <class V>
struct Divisor<Complex<V>> : Reciprocal<Complex<V>> {
  using Reciprocal<Complex<V>>::Reciprocal;
};

template <class V>
LW_INLINE Complex<V> operator/(Complex<V> a, Complex<V> b) {
  return Reciprocal<Complex<V>>(b).divide(a);
}

// Apply a macro to each element type, for explicit instantiation.
#define LW_FOR_EACH_SCALAR(X) X(float) X(double) X(Complex<float>) X(Complex<double>)
// The types in which products are summed. Unsigned sums wrap, so they serve signed integers too.
#define LW_FOR_EACH_SUM(X) LW_FOR_EACH_SCALAR(X) X(std::uint32_t) X(std::uint64_t)

}  // namespace lanewise
