// A = PLU, written out, or packed for later solves.
#include "ops/noise.hpp"
#include "ops/ops.hpp"
#include "stack/schedule.hpp"

namespace lanewise::ops {
namespace {

// The rows of LU, and then a row of pivots. The last of those is always n − 1, so its place holds
// the doubt. Operand 2 tells whether there is any.
template <class E>
void store_pivots(Group<E>& group, const View<E>& a, const Position<E>* pivots,
                  const Scaling<E>& scaling) {
  using V = Real<E>;
  const Index n = a.rows;
  const V largest = largest_magnitude(Triangle::kUpper, a);
  const V least = least_pivot(a);
  const Truth<E> hopeless = (scaling.factor != V(1)) | has_grown<E>(largest, scaling.largest, n) |
                            is_lost_beside(least, scaling.largest);
  E* const last_row = group.workspace.template take<E>(n);
  for (Index k = 0; k < n; ++k) last_row[k] = V(pivots[k]);
  const V bound = scaling.largest * V(Base<E>(n * kParts<E>));
  const V doubt =
      select(is_tiny_beside(least, largest) | has_cancelled_pivot(a, largest), bound, V(0));
  last_row[n - 1] = select(scaling.finite, select(hopeless, V(kInfinity<E>), doubt), V(0));
  group.store(1, group.original(1).row(n), as_column(last_row, n).t());
  group.template store_number<std::int64_t>(2, select(is_zero(last_row[n - 1]), V(0), V(1)));
}

template <class E>
void store_triangle(Group<E>& group, int operand, Triangle triangle, const View<E>& a) {
  const View<E> t = group.result(operand);
  copy<E>(a.block(0, 0, t.rows, t.cols), t);
  keep_triangle(triangle, t);
  for (Index j = 0; triangle == Triangle::kLower && j < t.cols; ++j) t(j, j) = 1;
  group.store(operand, t);
}

// The interchanges turn the identity into Pᵀ.
template <class V>
void store_permutation(const Place& place, const Position<V>* pivots, Index steps) {
  Group<V> group(place);
  const Index m = group.rows(1);
  const Position<V>* const order = row_order<V>(group.workspace, pivots, m, steps);
  if constexpr (LaneElement<V>) {
    V* const row = group.workspace.template take<V>(m);
    for (Index i = 0; i < m; ++i) {
      for (Index j = 0; j < m; ++j) row[j] = select(order[j] == position<V>(i), V(1), V(0));
      group.store(1, group.original(1).row(i), as_column(row, m).t());
    }
  } else {
    const View<V> p = group.original(1);
    set_zero(p);
    for (Index j = 0; j < m; ++j) p(order[j], j) = 1;
  }
}

template <class E>
void run(Group<E>& group) {
  using V = Real<E>;
  const Index m = group.rows(0), n = group.cols(0), steps = min(m, n);
  const bool packed = !group.has(3);
  const View<E> a = lu_storage<E>(group.workspace, m, n);
  group.load(0, a);
  const Scaling<E> scaling = scale_into_range(a);
  Position<E>* const pivots = group.workspace.template take<Position<E>>(steps);
  lanewise::lu(a, pivots);
  if (packed) store_pivots(group, a, pivots, scaling);
  for (Index j = 0; any(scaling.factor != V(1)) && j < n; ++j) {
    for (Index i = 0; i < min(j + 1, m); ++i) a(i, j) *= unit_scale(scaling.factor);
  }
  if (packed) return group.store(1, group.original(1).row_range(0, n), a);
  store_permutation<V>(group.place(), pivots, steps);
  store_triangle(group, 2, Triangle::kLower, a);
  store_triangle(group, 3, Triangle::kUpper, a);
}

}  // namespace

void lu(const Call& call) {
  const double m = call.operands[0].rows, n = call.operands[0].cols;
  for_each_group(call, tuning::kLuLanes, m * n * min(m, n) / 3, [](auto& group) { run(group); });
}

}  // namespace lanewise::ops
