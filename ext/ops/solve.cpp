// X = A⁻¹B. A matrix that is broadcast against many right-hand sides is factored once.
#include "ops/linear_system.hpp"
#include "ops/ops.hpp"
#include "stack/schedule.hpp"
#include "stack/shared.hpp"

namespace lanewise::ops {
namespace {

// Columns first … first + width − 1, for the right-hand sides that `sides` stands on.
template <class E>
LW_INLINE void solve_columns(const LinearSystem<E>& system, const NoiseTest<E>& noise,
                             Group<E>& sides, Index first, Index width, Index index_stride) {
  using V = Real<E>;
  const Index n = system.factors.rows;
  const View<E> x = row_major<E>(sides.workspace, n, width);
  sides.load(1, sides.original(1).col_range(first, width), x);

  const ColumnSizes<E> sizes(sides.workspace, x);
  Truth<E> rescaled = system.unscale() != V(1);
  for (Index j = 0; j < width; ++j) rescaled = rescaled | is_extreme(sizes[j]);
  V* factors = nullptr;
  if (any(rescaled)) [[unlikely]] {
    factors = sides.workspace.template take<V>(width);
    for (Index j = 0; j < width; ++j) factors[j] = scale_extreme(x.col(j), sizes[j]);
  }

  if (system.pivots) swap_rows(x, system.pivots, 0, n - 1);
  system.substitute(x);

  const auto fail = [&](Index j, Truth<E> mask, Cause cause) {
    sides.fail(mask, cause, (first + j) * index_stride);
  };
  for (Index j = 0; j < width && any(system.singular | system.grown); ++j) {
    fail(j, system.grown, Cause::kPivotGrowth);
    fail(j, system.singular, Cause::kSingular);
  }
  noise.run(
      x, [&](Index j) { return factors ? sizes[j] * factors[j] : sizes[j]; },
      [&](Index j, Truth<E> mask) { fail(j, mask, Cause::kNearlySingular); });

  for (Index j = 0; factors && j < width; ++j) {
    for (Index i = 0; i < n; ++i) x(i, j) *= system.unscale() / factors[j];
  }
  sides.store(2, sides.original(2).col_range(first, width), x);
}

template <class E>
void run(Group<E>& group, const SharedMatrix& shared) {
  const Index n = group.rows(0);
  const View<E> a = lu_storage<E>(group.workspace, n, n);
  group.load(0, a);
  const LinearSystem<E> system(group.workspace, a);
  const NoiseTest<E> noise(group, system);
  shared.for_column_blocks(group.place(), tuning::right_hand_sides<E>(n),
                           kLanes<E> * n * (kFlops<E> * n + tuning::kFlopsPerEntry),
                           [&](const Place& place, Index first, Index width) {
                             Group<E> sides(place);
                             solve_columns(system, noise, sides, first, width,
                                           shared.index_stride());
                           });
}

}  // namespace

void solve(const Call& call) {
  const SharedMatrix shared(call);
  const double n = call.operands[0].rows;
  for_each_group(shared.distinct(), shared.lane_limits(tuning::kLuLanes),
                 n * n * (n / 3 + shared.columns()), [&](auto& group) { run(group, shared); });
}

}  // namespace lanewise::ops
