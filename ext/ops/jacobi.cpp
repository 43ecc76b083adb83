// eigh and svd by Jacobi's methods.
#include "spectral/jacobi.hpp"

#include "core/exponent.hpp"
#include "ops/ops.hpp"
#include "ops/phases.hpp"
#include "stack/one_by_one.hpp"

namespace lanewise::ops {
namespace {

// Scaling to a norm near 1 would lose the entries below the smallest normal number times that norm.
// So the largest goes as high as it safely can, which leaves the whole range beneath it. Then
// decompose(values) runs, and the values are scaled back and stored. Returns false if A is not
// finite.
template <class T>
bool find_values(Group<T>& group, const View<T>& a, int operand,
                 FunctionRef<bool(Real<T>*)> decompose) {
  using R = Real<T>;
  const R largest = largest_magnitude(a);
  group.fail(!is_finite(largest), Cause::kNotFinite);
  if (!is_finite(largest)) return false;
  const R lift = exponent_of(kLargest<R> / R(32 * a.rows)) - exponent_of(largest);
  const PowerOfTwo<R> up(lift), down(-lift);
  for (Index j = 0; j < a.cols; ++j) {
    transform(a.rows, a.at(0, j), [&](Chunk<T> x) { return up.times(x); });
  }
  R* const values = group.template original<R>(operand).data;
  group.fail(!decompose(values), Cause::kNoConvergence);
  for (Index j = 0; j < a.cols; ++j) values[j] = down.times(values[j]);
  return true;
}

template <class T>
void run_eigh(Group<T>& group) {
  const Index n = group.rows(0);
  const bool vectors = group.has(2);
  const View<T> a = group.load(0), v = column_major<T>(group.workspace, vectors ? n : 0, n);
  for (Index j = 0; j < n; ++j) {
    set_zero(j, a.at(0, j));
    a(j, j) = real(a(j, j));
  }
  const auto decompose = [&](Real<T>* values) { return jacobi_eigen(a, values, v); };
  if (!find_values<T>(group, a, 1, decompose) || !vectors) return;
  for (Index j = 0; j < n; ++j) normalize_phase(n, v.at(0, j));
  group.store(2, v);
}

// A wide matrix is decomposed as its transpose.
template <class T>
void run_svd(Group<T>& group) {
  const bool vectors = group.has(3), wide = group.rows(0) < group.cols(0);
  const Index m = max(group.rows(0), group.cols(0)), n = min(group.rows(0), group.cols(0));
  const View<T> x = column_major<T>(group.workspace, m, n);
  const View<T> u =
      column_major<T>(group.workspace, m, vectors ? max(group.cols(1), group.rows(3)) : 0);
  const View<T> v = column_major<T>(group.workspace, vectors ? n : 0, n);
  group.load(0, wide ? x.t() : x);
  const auto decompose = [&](Real<T>* values) { return jacobi_svd(x, values, u, v); };
  if (!find_values<T>(group, x, vectors ? 2 : 1, decompose) || !vectors) return;
  conjugate(v);
  const View<T> left = wide ? v : u, right = wide ? u : v;
  for (Index j = 0; j < right.cols; ++j) {
    const T factor = normalize_phase(right.rows, right.at(0, j));
    if (j < n) rotate_phase(left.rows, conj(factor), left.at(0, j));
  }
  group.store(1, left);
  group.store(3, right.t());
}

void for_each_matrix(const Call& call, auto operation) {
  const double rows = call.operands[0].rows, cols = call.operands[0].cols, n = min(rows, cols);
  for_each_scalar_matrix(call, n * n * (2 * max(rows, cols) + 20 * n + tuning::kJacobiWait),
                         operation);
}

}  // namespace

void eigh_by_jacobi(const Call& call) {
  for_each_matrix(call, [](auto& group) { run_eigh(group); });
}

void svd_by_jacobi(const Call& call) {
  for_each_matrix(call, [](auto& group) { run_svd(group); });
}

}  // namespace lanewise::ops
