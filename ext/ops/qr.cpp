#include "factor/qr.hpp"

#include "blas/gemm.hpp"
#include "core/tuning/factor.hpp"
#include "factor/tall_qr.hpp"
#include "ops/ops.hpp"
#include "ops/scaling.hpp"
#include "stack/schedule.hpp"

namespace lanewise::ops {
namespace {

// A = (QD)(DR), with the signs D that make R's diagonal non-negative.
template <class E>
LW_INLINE Real<E>* diagonal_signs(Workspace& workspace, const View<E>& r) {
  using V = Real<E>;
  V* const signs = workspace.take<V>(min(r.rows, r.cols));
  for (Index i = 0; i < min(r.rows, r.cols); ++i) signs[i] = copysign(V(1), real(r(i, i)));
  return signs;
}

// Stores DR / factor, from the upper triangle of `factored`.
template <class E>
LW_INLINE void store_r(Group<E>& group, const View<E>& factored, Real<E>* signs, Real<E> factor) {
  const int operand = group.place().call->operand_count - 1;
  const View<E> r = factored.row_range(0, group.rows(operand));
  const Index n = r.cols, steps = min(r.rows, n);
  scale(steps, unit_scale(factor), signs);
  if (r.has_contiguous_cols()) {
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < min(j + 1, steps); ++i) r(i, j) *= signs[i];
    }
  } else {
    for_columns(r.row_range(0, steps).t(),
                [&](Index i, E* row) { scale(n - i, signs[i], row + i); });
  }
  keep_triangle(Triangle::kUpper, r);
  group.store(operand, group.original(operand).col_range(0, n), r);
}

template <class T>
void run_tall(Group<T>& group, bool wants_q) {
  const Input<T> a = group.original(0);
  const View<T> q = wants_q ? group.original(1) : View<T>{nullptr, a.rows, a.cols, 0, 0};
  const TallQr<T> tall(group.workspace, a, q);
  Real<T>* const signs = diagonal_signs(group.workspace, tall.r);
  if (wants_q) {
    const View<T> d = row_major<T>(group.workspace, a.cols, a.cols);
    set_zero(d);
    for (Index i = 0; i < a.cols; ++i) d(i, i) = signs[i];
    tall.multiply(d, q);
  }
  store_r(group, tall.r, signs, tall.scale);
}

template <class E>
void run(Group<E>& group) {
  const bool wants_q = group.has(2);
  const Index m = group.rows(0), n = group.cols(0);
  if constexpr (ScalarElement<E>) {
    if (group.cols(1) == n && is_tall<E>(m, n)) return run_tall(group, wants_q);
  }
  // Beyond the leading square of a wide matrix, R is one product, from input to output.
  const Index factored = ScalarElement<E> && tuning::multiplies_wide_part(m, n) ? m : n;
  const View<E> a = qr_storage<E>(group.workspace, m, factored);
  group.load(0, group.original(0).col_range(0, factored), a);
  const Real<E> factor = scale_into_range(a).factor;
  const Reflectors<E> reflectors = lanewise::qr(a, group.workspace.template take<E>(min(m, n)));
  Real<E>* const signs = diagonal_signs(group.workspace, a);
  if (wants_q || factored < n) {
    const View<E> q = wants_q ? group.result(1) : qr_storage<E>(group.workspace, m, m);
    form_q(reflectors, q, signs);
    if (wants_q) group.store(1, q);
    if constexpr (ScalarElement<E>) {
      gemm<E>(1, adjoint(q), group.original(0).from(0, factored), 0,
              group.original(wants_q ? 2 : 1).from(0, factored));
    }
  }
  store_r(group, a, signs, factor);
}

}  // namespace

void qr(const Call& call) {
  const double m = call.operands[0].rows, n = call.operands[0].cols;
  const double work = min(m, n) * m * (n + call.operands[1].cols);
  for_each_group(call, tuning::kQrLanes, work, [](auto& group) { run(group); });
}

}  // namespace lanewise::ops
