// A⁻¹ = U⁻¹L⁻¹P, and the condition numbers that need no singular values.
#include "ops/entrywise_norm.hpp"
#include "ops/linear_system.hpp"
#include "ops/noise.hpp"
#include "ops/ops.hpp"
#include "stack/schedule.hpp"

namespace lanewise::ops {
namespace {

// Across lanes, P is built by comparison and is the right-hand side.
template <LaneElement E>
void invert(const LinearSystem<E>& system, const View<E>& x) {
  using V = Real<E>;
  const Index n = x.rows;
  Workspace workspace;
  const V* const order = row_order<E>(workspace, system.pivots, n, n - 1);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) x(i, j) = select(order[i] == position<E>(j), V(1), V(0));
  }
  system.substitute(x);
}

// For one matrix, the right-hand side is I, whose zeros save a quarter of the work, and the columns
// are permuted afterwards. X has contiguous rows.
template <ScalarElement T>
void invert(const LinearSystem<T>& system, const View<T>& x) {
  const Index n = x.rows;
  parallel_parts(n, tuning::right_hand_sides<T>(n), team_for(kFlops<T> * n * n * n / 2),
                 [&](Index first, Index width) {
                   const View<T> block = x.col_range(first, width);
                   set_zero(block);
                   for (Index j = 0; j < width; ++j) block(first + j, j) = 1;
                   system.substitute(block, first);
                 });
  if (!system.pivots) return;
  Workspace workspace;
  const Index* const order = row_order<T>(workspace, system.pivots, n, n - 1);
  for_column_blocks(x.t(), [&](Index first, Index height) {
    Workspace own;
    T* const saved = own.take<T>(n);
    for (Index i = first; i < first + height; ++i) {
      T* const row = x.at(i, 0);
      copy(n, row, saved);
      for (Index j = 0; j < n; ++j) row[order[j]] = saved[j];
    }
  });
}

template <class E>
void run_inv(Group<E>& group) {
  using V = Real<E>;
  const Index n = group.rows(0);
  const View<E> a = lu_storage<E>(group.workspace, n, n);
  group.load(0, a);
  const LinearSystem<E> system(group.workspace, a);
  View<E> x;
  if constexpr (ScalarElement<E>) {
    x = group.original(1);
  } else {
    x = row_major<E>(group.workspace, n, n);
  }
  invert(system, x);
  group.fail(is_unbalanced(group, system.least_pivot, system.scaling), Cause::kUnbalanced);
  group.fail(system.grown, Cause::kPivotGrowth);
  group.fail(system.singular, Cause::kSingular);
  NoiseTest<E>(group, system)
      .run(
          x, [](Index) { return V(1); },
          [&](Index, Truth<E> mask) { group.fail(mask, Cause::kNearlySingular); });
  if (any(system.unscale() != V(1))) [[unlikely]]
    scale(system.unscale(), x);
  group.store(1, x);
}

template <class E>
void run_cond(Group<E>& group) {
  using V = Real<E>;
  const Norm kind = Norm(group.variant());
  const Index n = group.rows(0);
  const View<E> a = lu_storage<E>(group.workspace, n, n), x = row_major<E>(group.workspace, n, n);
  group.load(0, a);
  scale(unit_scale(largest_magnitude(a)), a);
  const V size = entrywise_norm(kind, a);
  const LinearSystem<E> system(group.workspace, a);
  group.fail(system.grown, Cause::kPivotGrowth);
  invert(system, x);
  const V product = size * entrywise_norm(kind, x);
  const V answer = select((product == product) & !system.singular, product, V(kInfinity<E>));
  group.store_number(1, select(system.scaling.finite, answer, V(kNaN<E>)));
}

}  // namespace

void inv(const Call& call) {
  const double n = call.operands[0].rows;
  for_each_group(call, tuning::kLuLanes, n * n * n, [](auto& group) { run_inv(group); });
}

void cond(const Call& call) {
  if (needs_singular_values(call)) return spectral_cond(call);
  const double n = call.operands[0].rows;
  for_each_group(call, tuning::kLuLanes, n * n * n, [](auto& group) { run_cond(group); });
}

}  // namespace lanewise::ops
