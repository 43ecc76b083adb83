// The SVD and everything that is read off it. A wide matrix is decomposed as its transpose.
#include "blas/gemm.hpp"
#include "ops/ops.hpp"
#include "ops/phases.hpp"
#include "ops/scaling.hpp"
#include "spectral/decompose.hpp"
#include "stack/schedule.hpp"

namespace lanewise::ops {
namespace {

// factor·X = UΣVᴴ, where X is whichever of A and Aᵀ is not wide.
template <class E>
struct Decomposition {
  using V = Real<E>;

  bool transposed;
  Index count;
  V* values;
  View<E> u, v;
  Scaling<E> scaling;

  // With no columns of U, there are no vectors at all.
  Decomposition(Group<E>& group, Index u_cols)
      : transposed(group.rows(0) < group.cols(0)), count(min(group.rows(0), group.cols(0))) {
    const Index m = max(group.rows(0), group.cols(0));
    values = group.workspace.template take<V>(count);
    u = column_major<E>(group.workspace, u_cols ? m : 0, u_cols);
    v = column_major<E>(group.workspace, u_cols ? count : 0, count);
    Workspace scratch;
    const View<E> x = column_major<E>(scratch, m, count);
    group.load(0, transposed ? x.t() : x);
    scaling = scale_to_unit(x, largest_magnitude(x));
    group.fail(!singular_value_decomposition(x, values, u, v), Cause::kNoConvergence);
  }

  // Values up to this count as zero. Operand 1 has it relative to the largest.
  V cutoff(const Group<E>& group) const {
    if (group.place().data[1]) return values[0] * group.template load_number<V>(1);
    return values[0] * V(kEpsilon<E> * max(group.rows(0), group.cols(0)));
  }

  V sum_of(auto term) const {
    V sum = 0;
    for (Index i = count - 1; i >= 0; --i) sum += term(values[i]);
    return sum;
  }
};

template <class E>
void run_svd(Group<E>& group) {
  const bool vectors = group.place().call->operand_count == 4;
  const Decomposition<E> x(group, vectors ? max(group.cols(1), group.rows(3)) : 0);
  group.fail(!x.scaling.finite, Cause::kNotFinite);
  scale(x.count, unit_scale(x.scaling.factor), x.values);
  group.store(vectors ? 2 : 1, as_column(x.values, x.count));
  if (!vectors) return;

  // X = UΣWᵀ with W = conj(V), so A = left·Σ·rightᵀ whether or not it was transposed.
  conjugate(x.v);
  const View<E> left = x.transposed ? x.v : x.u, right = x.transposed ? x.u : x.v;
  for_columns(right, [&](Index j, E* column) {
    const E factor = normalize_phase(right.rows, column);
    if (j < x.count) rotate_phase(left.rows, conj(factor), left.at(0, j));
  });
  group.store(1, left);
  group.store(3, right.t());
}

// X⁺ = VΣ⁺Uᴴ
template <class E>
void run_pinv(Group<E>& group) {
  using V = Real<E>;
  const Decomposition<E> x(group, min(group.rows(0), group.cols(0)));
  group.fail(!x.scaling.finite, Cause::kNotFinite);
  const V cutoff = x.cutoff(group);
  Index rank = 0;
  for (; rank < x.count && any(x.values[rank] > cutoff); ++rank) {
    scale(x.count, select(x.values[rank] > cutoff, V(1) / x.values[rank], V(0)), x.v.at(0, rank));
  }
  const View<E> inverse = group.result(2);
  gemm<E>(1, x.v.col_range(0, rank), adjoint(x.u.col_range(0, rank)), 0,
          x.transposed ? inverse.t() : inverse);
  scale(x.scaling.factor, inverse);
  group.store(2, inverse);
}

template <class E>
void run_rank(Group<E>& group) {
  using V = Real<E>;
  const Decomposition<E> x(group, 0);
  group.fail(!x.scaling.finite, Cause::kNotFinite);
  const V cutoff = x.cutoff(group);
  const V rank = x.sum_of([&](V value) { return select(value > cutoff, V(1), V(0)); });
  group.template store_number<std::int64_t>(2, rank);
}

template <class E>
void run_norm(Group<E>& group) {
  using V = Real<E>;
  const Norm kind = Norm(group.variant());
  const Decomposition<E> x(group, 0);
  const V norm = kind == Norm::kNuclear
                     ? x.sum_of([](V value) { return value; })
                     : x.values[kind == Norm::kLargestSingularValue ? 0 : x.count - 1];
  const V spoiled = kind == Norm::kSmallestSingularValue ? V(kNaN<E>) : x.scaling.largest;
  group.store_number(1, select(x.scaling.finite, norm * unit_scale(x.scaling.factor), spoiled));
}

template <class E>
void run_cond(Group<E>& group) {
  using V = Real<E>;
  const Norm kind = Norm(group.variant());
  const Decomposition<E> x(group, 0);
  const V largest = x.values[0], smallest = x.values[x.count - 1];
  V cond = kind == Norm::kLargestSingularValue ? largest / smallest : smallest / largest;
  if (kind == Norm::kNuclear) {
    cond = x.sum_of([](V value) { return value; }) * x.sum_of([](V value) { return V(1) / value; });
  }
  cond = select(largest > V(0), cond, V(kInfinity<E>));
  group.store_number(1, select(x.scaling.finite, cond, V(kNaN<E>)));
}

void for_each_matrix(const Call& call, bool vectors, auto operation) {
  const double rows = call.operands[0].rows, cols = call.operands[0].cols;
  const double m = max(rows, cols), n = min(rows, cols);
  for_each_group(call, vectors ? tuning::kSpectralLanes : tuning::kValuesLanes,
                 n * n * ((vectors ? 8 : 2) * m + 200), operation);
}

}  // namespace

void svd(const Call& call) {
  for_each_matrix(call, call.operand_count == 4, [](auto& group) { run_svd(group); });
}
void pinv(const Call& call) {
  for_each_matrix(call, true, [](auto& group) { run_pinv(group); });
}
void matrix_rank(const Call& call) {
  for_each_matrix(call, false, [](auto& group) { run_rank(group); });
}
void spectral_norm(const Call& call) {
  for_each_matrix(call, false, [](auto& group) { run_norm(group); });
}
void spectral_cond(const Call& call) {
  for_each_matrix(call, false, [](auto& group) { run_cond(group); });
}

}  // namespace lanewise::ops
