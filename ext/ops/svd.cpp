// The SVD and everything that is read off it. X is whichever of A and Aᵀ is not wide.
#include "blas/gemm.hpp"
#include "factor/qr.hpp"
#include "ops/cutoff.hpp"
#include "ops/ops.hpp"
#include "ops/phases.hpp"
#include "ops/svd_problem.hpp"
#include "spectral/full_rank.hpp"
#include "stack/schedule.hpp"

namespace lanewise::ops {
namespace {

template <class E>
LW_INLINE Problem<E> values_problem(Group<E>& group) {
  Problem<E> problem(group);
  problem.shorten(group, {nullptr, problem.m, problem.n, 0, 0});
  return problem;
}

template <class E>
Decomposition<E> values_only(Group<E>& group, const Problem<E>& problem) {
  const View<E> none = column_major<E>(group.workspace, 0, problem.n);
  return {group, problem, none, none};
}

// Stores (X⁺)ᵀ = QY, from conj(X) = QR for a tall X and Y = (factor·R)⁺ᴴ.
template <class T>
void store_tall_inverse(const Problem<T>& problem, const View<T>& y, Real<T> factor,
                        const View<T>& inverse) {
  scale(factor, y);
  problem.tall->multiply(y, inverse);
  if (problem.tall->scale != 1) scale(problem.tall->scale, inverse);
}

// Whether QR alone shows that no value is cut off. If so, `inverse` becomes (X⁺)ᵀ = QR⁻ᴴ, where
// conj(X) = QR, unless it has no data.
template <class T>
bool has_full_rank(const Group<T>& group, const Problem<T>& problem, const View<T>& inverse) {
  const Index m = problem.m, n = problem.n;
  const Real<T> tolerance = max(relative_cutoff(group, 1), kEpsilon<T> * m);
  if (!tuning::tries_full_rank(m, n, tolerance)) return false;
  Workspace workspace;
  const View<T> x =
      problem.tall ? column_major<T>(workspace, n, n) : qr_storage<T>(workspace, m, n);
  const Real<T> factor = problem.load(group, x).factor;
  Reflectors<T> q{};
  if (!problem.tall) {
    if (inverse.data) conjugate(x);
    q = lanewise::qr(x, workspace.take<T>(n));
  }
  const View<T> y = problem.tall && inverse.data ? row_major<T>(workspace, n, n)
                                                 : inverse.row_range(0, min(inverse.rows, n));
  if (!invert_if_full_rank(x.row_range(0, n), tolerance, y)) return false;
  if (!inverse.data) return true;
  if (problem.tall) {
    store_tall_inverse(problem, y, factor, inverse);
  } else {
    if (m > n) set_zero(inverse.from(n, 0));
    apply_q(q, false, inverse);
    scale(factor, inverse);
  }
  return true;
}

template <class E>
void run_svdvals(Group<E>& group) {
  const Decomposition<E> x = values_only(group, values_problem(group));
  group.fail(!x.scaling.finite, Cause::kNotFinite);
  x.store_values(group, 1);
}

// X = UΣWᵀ with W = conj(V), so A = left·Σ·rightᵀ whether or not it was transposed.
template <class E>
void run_svd(Group<E>& group) {
  Problem<E> problem(group);
  const bool transposed = problem.transposed;
  const auto long_result = transposed ? group.original(3).t() : group.original(1);
  if (long_result.cols == problem.n) problem.shorten(group, long_result);
  const View<E> u = problem.tall ? column_major<E>(group.workspace, problem.n, problem.n)
                                 : vector_storage(group, transposed ? 3 : 1, transposed);
  const View<E> w = vector_storage(group, transposed ? 1 : 3, !transposed);
  const Decomposition<E> x(group, problem, u, w);
  group.fail(!x.scaling.finite, Cause::kNotFinite);
  x.store_values(group, 2);
  conjugate(w);

  const View<E> left = transposed ? w : u,
                right = transposed ? problem.lengthen(u, long_result) : w;
  E* const phases = group.workspace.template take<E>(right.cols);
  for_vectors(right, [&](Index j, E* column) { phases[j] = normalize_phase(right.rows, column); });
  for_vectors(left.col_range(0, x.count),
              [&](Index j, E* column) { rotate_phase(left.rows, conj(phases[j]), column); });
  group.store(1, transposed ? left : problem.lengthen(left, long_result));
  group.store(3, right.t());
}

// X⁺ = VΣ⁺Uᴴ. For a tall X it is conj(X) = Q·UΣVᴴ that is decomposed, and (X⁺)ᵀ = Q·UΣ⁺Vᴴ.
template <class E>
void run_pinv(Group<E>& group) {
  using V = Real<E>;
  Workspace& workspace = group.workspace;
  Problem<E> problem(group);
  const Index n = problem.n;
  const auto long_result = problem.transposed ? group.original(2) : group.original(2).t();
  problem.shorten(group, long_result, true);
  if constexpr (ScalarElement<E>) {
    if (has_full_rank(group, problem, long_result)) return;
  }
  const View<E> u = qr_storage<E>(workspace, problem.rows(), n), v = qr_storage<E>(workspace, n, n);
  const Decomposition<E> x(group, problem, u, v);
  group.fail(!x.scaling.finite, Cause::kNotFinite);
  const V cutoff = x.values[0] * relative_cutoff(group, 1);
  Index rank = 0;
  while (rank < n && any(x.values[rank] > cutoff)) ++rank;
  for_vectors(v.col_range(0, rank), [&](Index j, E* column) {
    scale(n, select(x.values[j] > cutoff, V(1) / x.values[j], V(0)), column);
  });
  const View<E> kept_u = u.col_range(0, rank), kept_v = v.col_range(0, rank);
  if constexpr (ScalarElement<E>) {
    if (problem.tall) {
      const View<E> y = row_major<E>(workspace, n, n);
      gemm<E>(1, kept_u, adjoint(kept_v), 0, y);
      return store_tall_inverse(problem, y, x.scaling.factor, long_result);
    }
  }
  const View<E> inverse = group.result(2);
  gemm<E>(1, kept_v, adjoint(kept_u), 0, problem.transposed ? inverse.t() : inverse);
  scale(x.scaling.factor, inverse);
  group.store(2, inverse);
}

template <class E>
void run_rank(Group<E>& group) {
  using V = Real<E>;
  const Problem<E> problem = values_problem(group);
  if constexpr (ScalarElement<E>) {
    if (has_full_rank(group, problem, View<E>{})) return group.store_number(2, problem.n);
  }
  const Decomposition<E> x = values_only(group, problem);
  group.fail(!x.scaling.finite, Cause::kNotFinite);
  const V cutoff = x.values[0] * relative_cutoff(group, 1);
  const V rank = x.sum_of([&](V value) { return select(value > cutoff, V(1), V(0)); });
  group.template store_number<std::int64_t>(2, rank);
}

template <class E>
void run_norm(Group<E>& group) {
  using V = Real<E>;
  const Norm kind = Norm(group.variant());
  const Decomposition<E> x = values_only(group, values_problem(group));
  const V norm = kind == Norm::kNuclear
                     ? x.sum_of([](V value) { return value; })
                     : x.values[kind == Norm::kLargestSingularValue ? 0 : x.count - 1];
  const V spoiled = kind == Norm::kSmallestSingularValue ? V(kNaN<E>) : x.scaling.largest;
  group.store_number(1, select(x.scaling.finite, x.unscaled(norm), spoiled));
}

template <class E>
void run_cond(Group<E>& group) {
  using V = Real<E>;
  const Norm kind = Norm(group.variant());
  const Decomposition<E> x = values_only(group, values_problem(group));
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
                 n * n * ((vectors ? 8 : 2) * m + tuning::kSvdWait), operation);
}

}  // namespace

void svd(const Call& call) {
  const bool vectors = call.has(3);
  for_each_matrix(call, vectors,
                  [&](auto& group) { vectors ? run_svd(group) : run_svdvals(group); });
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
