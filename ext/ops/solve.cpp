// X = A⁻¹B. A matrix that is broadcast against many right-hand sides is factored once.
#include "ops/ops.hpp"
#include "ops/right_hand_sides.hpp"
#include "stack/schedule.hpp"

namespace lanewise::ops {
namespace {

template <class E>
void run(Group<E>& group, const SharedMatrix& shared) {
  const Index n = group.rows(0);
  const View<E> a = lu_storage<E>(group.workspace, n, n);
  group.load(0, a);
  const LinearSystem<E> system(group.workspace, a);
  const NoiseTest<E> noise(group, system);
  const Truth<E> unbalanced = is_unbalanced(group, system.least_pivot, system.scaling);
  solve_right_hand_sides(group, shared, system.unscale(), [&](const RightHandSides<E>& sides) {
    if (system.pivots) swap_rows(sides.x, system.pivots, 0, n - 1);
    system.substitute(sides.x);
    sides.fail_all(unbalanced, Cause::kUnbalanced);
    sides.fail_all(system.grown, Cause::kPivotGrowth);
    sides.fail_all(system.singular, Cause::kSingular);
    noise.run(
        sides.x, [&](Index j) { return sides.size(j); },
        [&](Index j, Truth<E> mask) { sides.fail(j, mask, Cause::kNearlySingular); });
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
