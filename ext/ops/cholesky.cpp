#include "factor/cholesky.hpp"

#include "kernels/range.hpp"
#include "ops/ops.hpp"
#include "stack/schedule.hpp"

namespace lanewise::ops {
namespace {

// Whether a pivot may have cancelled, by twice the margin of ops/factored_solve.cpp so as to take
// in all that it may doubt. A matrix that needed a second look is doubtful too.
template <class E>
void store_doubt(const Group<E>& group, const View<E>& l, const Real<E>* diagonal) {
  using V = Real<E>;
  V doubt = group.place().call->whole_stack ? 1 : 0;
  for (Index j = 0; j < l.cols; ++j) {
    doubt = select(abs2(l(j, j)) <= diagonal[j] * V(2 * sqrt(kEpsilon<E>)), V(1), doubt);
  }
  group.template store_number<std::int64_t>(2, doubt);
}

template <class E>
void run(Group<E>& group) {
  using V = Real<E>;
  const bool upper = group.variant() == 1;
  View<E> a = group.result(1);
  if (upper && !a.has_contiguous_cols()) a = row_major<E>(group.workspace, a.rows, a.cols);
  group.load_lower(0, a);

  // No entry of L exceeds the root of the diagonal, so only underflow needs a guard.
  V largest = 0;
  for (Index j = 0; j < a.cols; ++j) largest = max(real(a(j, j)), largest);
  const Truth<E> tiny = largest < V(kSmallestNormal<E> * kRangeMargin<E>);
  const V root = select(tiny, V(1 / kEpsilon<E>), V(1));
  if (any(tiny)) [[unlikely]]
    scale(root * root, a);

  V* const diagonal = group.has(2) ? group.workspace.template take<V>(a.cols) : nullptr;
  for (Index j = 0; diagonal && j < a.cols; ++j) diagonal[j] = real(a(j, j));
  lanewise::cholesky(a);
  if (diagonal) store_doubt(group, a, diagonal);
  group.fail(!is_cholesky_factor(a), Cause::kNotPositiveDefinite);
  if (any(tiny)) [[unlikely]]
    scale(V(1) / root, a);
  if (upper) conjugate(a);
  keep_triangle(Triangle::kLower, a);
  group.store(1, upper ? a.t() : a);
}

}  // namespace

void cholesky(const Call& call) {
  const double n = call.operands[0].rows;
  for_each_group(call, tuning::kCholeskyLanes, n * n * n / 6, [](auto& group) { run(group); });
}

}  // namespace lanewise::ops
