// The diagonal blocks of a Schur form. A complex one is triangular. A real one also has a 2 × 2
// block for each conjugate pair of eigenvalues, marked by its entry below the diagonal.
#pragma once

#include <utility>

#include "core/view.hpp"

namespace lanewise {

template <class T>
using Eigenvalue = Complex<Real<T>>;

// z in a matrix of Ts: a real one keeps only the real part.
template <class T>
LW_INLINE T as_entry(Eigenvalue<T> z) {
  if constexpr (kIsComplex<T>) {
    return z;
  } else {
    return z.re;
  }
}

// The order of the block that starts at row i, and of the one that ends just before row `end`.
template <class T>
LW_INLINE Index block_from(const View<T>& t, Index i) {
  return !kIsComplex<T> && i + 1 < t.rows && !is_zero(t(i + 1, i)) ? 2 : 1;
}
template <class T>
LW_INLINE Index block_before(const View<T>& t, Index end) {
  return end > 1 ? block_from(t, end - 2) : 1;
}

// The root with a real part that is not negative.
template <class R>
LW_INLINE Complex<R> principal_root(R x) {
  const R root = sqrt(abs(x));
  return x >= 0 ? Complex<R>(root, 0) : Complex<R>(0, root);
}

template <class R>
Complex<R> principal_root(Complex<R> z) {
  const R larger = sqrt((abs(z) + abs(z.re)) / 2);
  if (larger == 0) return R(0);
  const R smaller = z.im / (2 * larger);
  return z.re >= 0 ? Complex<R>(larger, smaller) : Complex<R>(abs(smaller), copysign(larger, z.im));
}

template <class T>
struct EigenvaluePair {
  Eigenvalue<T> first, second;

  bool is_conjugate() const { return !kIsComplex<T> && first.im != 0; }
};

// The eigenvalues of [a b; c d], with the one nearer d second, and the first one's vector (z, c).
template <class T>
struct TwoByTwo : EigenvaluePair<T> {
  Eigenvalue<T> z;
};

// For the block at (i, i). With p = (a − d)/2 and z = p ± √(p² + bc), signed so that nothing
// cancels, the eigenvalues are a + bc/z and d − bc/z.
template <class T>
TwoByTwo<T> two_by_two(const View<T>& h, Index i) {
  using R = Real<T>;
  using C = Eigenvalue<T>;
  const T a = h(i, i), b = h(i, i + 1), c = h(i + 1, i), d = h(i + 1, i + 1), p = (a - d) * R(0.5);
  const R scale = unit_scale(max(abs1(p), max(abs1(b), abs1(c)))), unscale = unit_scale(scale);
  const T half = p * scale, product = (b * scale) * (c * scale);
  const C root = principal_root(fma(half, half, product));
  if (!kIsComplex<T> && root.im != 0) {
    const C value(real(d + p), root.im * unscale);
    return {{value, conj(value)}, C(real(p), value.im)};
  }
  const T z = half + as_entry<T>(real(conj(half) * as_entry<T>(root)) < 0 ? -root : root);
  const T correction = is_zero(z) ? T(0) : product / z * unscale;
  return {{C(a + correction), C(d - correction)}, C(z * unscale)};
}

// x ← M⁻¹x by elimination with complete pivoting, which destroys M. A pivot below `floor` is raised
// to it, so a singular M gives a large x that solves a nearby system.
template <class S, int N>
LW_INLINE void solve_perturbed(int n, S (&m)[N][N], S (&x)[N], Real<S> floor) {
  int swapped[N];
  for (int k = 0; k < n; ++k) {
    int row = k, col = k;
    Real<S> best = 0;
    for (int i = k; i < n; ++i) {
      for (int j = k; j < n; ++j) {
        const bool larger = abs1(m[i][j]) > best;
        row = larger ? i : row, col = larger ? j : col, best = max(abs1(m[i][j]), best);
      }
    }
    for (int j = 0; j < n; ++j) std::swap(m[k][j], m[row][j]);
    for (int i = 0; i < n; ++i) std::swap(m[i][k], m[i][col]);
    std::swap(x[k], x[row]);
    swapped[k] = col;
    m[k][k] = S(1) / (best < floor ? S(floor) : m[k][k]);
    for (int i = k + 1; i < n; ++i) {
      const S multiplier = m[i][k] * m[k][k];
      for (int j = k + 1; j < n; ++j) m[i][j] -= multiplier * m[k][j];
      x[i] -= multiplier * x[k];
    }
  }
  for (int k = n - 1; k >= 0; --k) {
    for (int j = k + 1; j < n; ++j) x[k] -= m[k][j] * x[j];
    x[k] *= m[k][k];
  }
  for (int k = n - 1; k >= 0; --k) std::swap(x[k], x[swapped[k]]);
}

}  // namespace lanewise
