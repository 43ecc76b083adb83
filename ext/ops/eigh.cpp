#include "ops/ops.hpp"
#include "ops/phases.hpp"
#include "ops/scaling.hpp"
#include "spectral/decompose.hpp"
#include "stack/schedule.hpp"

namespace lanewise::ops {
namespace {

template <class E>
void run(Group<E>& group) {
  using V = Real<E>;
  const Index n = group.rows(0);
  const bool vectors = group.has(2);
  const View<E> a = column_major<E>(group.workspace, n, n);
  group.load_lower(0, a);
  if constexpr (kIsComplex<E>) {
    for (Index j = 0; j < n; ++j) a(j, j).im = 0;
  }
  const Scaling<E> scaling = scale_to_unit(a, largest_magnitude(Triangle::kLower, a), true);
  group.fail(!scaling.finite, Cause::kNotFinite);

  V* const values = group.workspace.template take<V>(n);
  const View<E> v = vectors ? vector_storage(group, 2, false) : a.row_range(0, 0);
  group.fail(!hermitian_eigen(a, values, v), Cause::kNoConvergence);
  scale(n, unit_scale(scaling.factor), values);
  group.store(1, as_column(values, n));
  if (!vectors) return;
  for_vectors(v, [&](Index, E* column) { normalize_phase(n, column); });
  group.store(2, v);
}

}  // namespace

void eigh(const Call& call) {
  const double n = call.operands[0].rows;
  const bool vectors = call.has(2);
  for_each_group(call, vectors ? tuning::kSpectralLanes : tuning::kValuesLanes,
                 n * n * ((vectors ? 4 : 1) * n + tuning::kEighWait),
                 [](auto& group) { run(group); });
}

}  // namespace lanewise::ops
