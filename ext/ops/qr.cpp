#include "factor/qr.hpp"

#include "ops/ops.hpp"
#include "ops/scaling.hpp"
#include "stack/schedule.hpp"

namespace lanewise::ops {
namespace {

template <class E>
void run(Group<E>& group) {
  using V = Real<E>;
  const int r_operand = group.place().call->operand_count - 1;
  const Index m = group.rows(0), n = group.cols(0), steps = min(m, n);
  const View<E> a = qr_storage<E>(group.workspace, m, n);
  group.load(0, a);
  const V unscale = unit_scale(scale_into_range(a).factor);
  const Reflectors<E> reflectors = lanewise::qr(a, group.workspace.template take<E>(steps));

  // A = (QD)(DR), with the signs D that make R's diagonal non-negative.
  V* const signs = group.workspace.template take<V>(steps);
  for (Index i = 0; i < steps; ++i) signs[i] = copysign(V(1), real(a(i, i)));
  if (r_operand == 2) {
    const View<E> q = group.result(1);
    form_q(reflectors, q, signs);
    group.store(1, q);
  }
  const View<E> r = a.row_range(0, group.rows(r_operand));
  if (r.has_contiguous_cols()) {
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < min(j + 1, steps); ++i) r(i, j) *= signs[i] * unscale;
    }
  } else {
    for_columns(r.row_range(0, steps).t(),
                [&](Index i, E* row) { scale(n - i, signs[i] * unscale, row + i); });
  }
  keep_triangle(Triangle::kUpper, r);
  group.store(r_operand, r);
}

}  // namespace

void qr(const Call& call) {
  const double m = call.operands[0].rows, n = call.operands[0].cols;
  const double work = min(m, n) * m * (n + call.operands[1].cols);
  for_each_group(call, tuning::kQrLanes, work, [](auto& group) { run(group); });
}

}  // namespace lanewise::ops
