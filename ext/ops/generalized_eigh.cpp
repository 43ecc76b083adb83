// Ax = λBx for Hermitian A and positive definite B. With B = LLᴴ, the eigenvalues are those of
// C = L⁻¹AL⁻ᴴ, and if C = WΛWᴴ the vectors are L⁻ᴴW.
#include "blas/triangular.hpp"
#include "core/exponent.hpp"
#include "factor/cholesky.hpp"
#include "ops/ops.hpp"
#include "ops/phases.hpp"
#include "ops/scaling.hpp"
#include "spectral/decompose.hpp"
#include "stack/schedule.hpp"

namespace lanewise::ops {
namespace {

// Both matrices become DXD, with the powers of two D = 2^exponents that bring B's diagonal near 1,
// and A is also divided by the returned power of two. Working on exponents, nothing overflows on
// the way. Reads the lower triangles, and fills in A's upper one.
template <class E>
Real<E> equilibrate(const View<E>& a, const View<E>& b, Real<E>* exponents) {
  using V = Real<E>;
  const Index n = a.rows;
  for (Index j = 0; j < n; ++j) {
    a(j, j) = real(a(j, j)), b(j, j) = real(b(j, j));
    exponents[j] = nearest_integer(exponent_of(abs(real(b(j, j)))) * V(-0.5));
  }
  const V least = -3 * kExponentBias<V>;
  V largest = least;
  for (Index j = 0; j < n; ++j) {
    for (Index i = j; i < n; ++i) {
      const V size = exponent_of(abs1(a(i, j))) + exponents[i] + exponents[j];
      largest = max(select(is_zero(a(i, j)), least, size), largest);
    }
  }
  for (Index j = 0; j < n; ++j) {
    for (Index i = j; i < n; ++i) {
      const V exponent = exponents[i] + exponents[j];
      b(i, j) = b(i, j) * power_of_two(exponents[i]) * power_of_two(exponents[j]);
      a(j, i) = conj(a(i, j) = PowerOfTwo<V>(exponent - largest).times(a(i, j)));
    }
  }
  return largest;
}

// A ← L⁻¹AL⁻ᴴ
template <class E>
void reduce_to_standard(const View<E>& a, const View<E>& l) {
  solve_triangular<E>(Triangle::kLower, Diagonal::kStored, l, a);
  solve_triangular<E>(Triangle::kLower, Diagonal::kStored, conjugated(l), a.t());
}

template <class E>
void run(Group<E>& group) {
  using V = Real<E>;
  const Index n = group.rows(0);
  const bool vectors = group.has(3);
  const View<E> a = column_major<E>(group.workspace, n, n),
                b = column_major<E>(group.workspace, n, n);
  V *const exponents = group.workspace.template take<V>(n, 2), *const values = exponents + n;
  group.load_lower(0, a);
  group.load_lower(1, b);
  const V exponent = equilibrate(a, b, exponents);
  group.fail(!is_finite(largest_magnitude(Triangle::kLower, a)), Cause::kNotFinite);
  cholesky(b);
  group.fail(!is_cholesky_factor(b), Cause::kNotPositiveDefinite);
  reduce_to_standard(a, b);
  for (Index j = 0; j < n; ++j) a(j, j) = real(a(j, j));
  const Scaling<E> scaling = scale_to_unit(a, largest_magnitude(Triangle::kLower, a), true);
  group.fail(!scaling.finite, Cause::kNotPositiveDefinite);  // L⁻¹ overflowed

  const View<E> v = column_major<E>(group.workspace, vectors ? n : 0, n);
  group.fail(!hermitian_eigen(a, values, v), Cause::kNoConvergence);
  const PowerOfTwo<V> unscale(exponent - exponent_of(scaling.factor));
  for (Index j = 0; j < n; ++j) {
    values[j] = select(scaling.finite, unscale.times(values[j]), V(kNaN<V>));
  }
  group.store(2, as_column(values, n));
  if (!vectors) return;

  solve_triangular<E>(Triangle::kUpper, Diagonal::kStored, adjoint(b), v);
  for (Index i = 0; i < n; ++i) exponents[i] = power_of_two(exponents[i]);
  for (Index j = 0; j < n; ++j) {
    E* const column = v.at(0, j);
    V largest = 0;
    for (Index i = 0; i < n; ++i) largest = max(abs1(column[i] *= exponents[i]), largest);
    const V unit = unit_scale(largest);
    scale(n, unit, column);
    normalize_phase(n, column);
    scale(n, unit_scale(unit), column);
  }
  group.store(3, v);
}

}  // namespace

void generalized_eigh(const Call& call) {
  const double n = call.operands[0].rows;
  const bool vectors = call.has(3);
  for_each_group(call, vectors ? tuning::kSpectralLanes : tuning::kValuesLanes,
                 n * n * ((vectors ? 6 : 2) * n + tuning::kEighWait),
                 [](auto& group) { run(group); });
}

}  // namespace lanewise::ops
