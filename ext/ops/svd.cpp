// The SVD and everything that is read off it. X is whichever of A and Aᵀ is not wide.
#include <new>

#include "blas/gemm.hpp"
#include "factor/qr.hpp"
#include "factor/tall_qr.hpp"
#include "ops/ops.hpp"
#include "ops/phases.hpp"
#include "ops/scaling.hpp"
#include "spectral/decompose.hpp"
#include "stack/schedule.hpp"

namespace lanewise::ops {
namespace {

// The matrix to decompose: a multiple of X, or of the R in X = QR if X is tall.
template <class E>
struct Problem {
  using T = Scalar<E>;

  bool transposed;
  Index m, n;
  const TallQr<T>* tall = nullptr;

  LW_INLINE explicit Problem(const Group<E>& group)
      : transposed(group.rows(0) < group.cols(0)),
        m(max(group.rows(0), group.cols(0))),
        n(min(group.rows(0), group.cols(0))) {}

  // Factors X, or its conjugate, if that pays. Q is kept in `storage` unless that has no data.
  LW_INLINE void shorten(Group<E>& group, const View<T>& storage, bool conjugated = false) {
    if constexpr (ScalarElement<E>) {
      if (!is_tall<T>(m, n)) return;
      const Input<T> x = transposed ? group.original(0).t() : group.original(0);
      const auto read = [&](Index top, const View<T>& block) {
        copy<T>(x.row_range(top, block.rows), block);
        if (conjugated) conjugate(block);
      };
      tall = new (group.workspace.template take<TallQr<T>>(1))
          TallQr<T>(group.workspace, read, storage);
    }
  }

  LW_INLINE Index rows() const { return tall ? n : m; }

  LW_INLINE Scaling<E> load(const Group<E>& group, const View<E>& x) const {
    if constexpr (ScalarElement<E>) {
      if (tall) {
        copy<E>(tall->r, x);
        return scale_to_unit(x, is_finite(tall->largest) ? largest_magnitude(x) : tall->largest);
      }
    }
    group.load(0, transposed ? x.t() : x);
    return scale_to_unit(x, largest_magnitude(x));
  }

  // Qy, in Q's storage.
  LW_INLINE View<E> lengthen(const View<E>& y, const View<T>& storage) const {
    if constexpr (ScalarElement<E>) {
      if (tall) return tall->multiply(y, storage), storage;
    }
    return y;
  }
};

template <class E>
struct Decomposition {
  using V = Real<E>;

  Index count;
  V* values;
  Scaling<E> scaling;
  V tall_scale;  // apart from scaling.factor, since their product may be out of range

  Decomposition(Group<E>& group, const Problem<E>& problem, const View<E>& u, const View<E>& v)
      : count(problem.n),
        values(group.workspace.template take<V>(count)),
        tall_scale(problem.tall ? problem.tall->scale : 1) {
    Workspace scratch;
    const View<E> x = column_major<E>(scratch, problem.rows(), count);
    scaling = problem.load(group, x);
    group.fail(!singular_value_decomposition(x, values, u, v), Cause::kNoConvergence);
  }

  // A value in the units of A.
  V unscaled(V value) const { return value * unit_scale(scaling.factor) * unit_scale(tall_scale); }

  void store_values(const Group<E>& group, int operand) const {
    for (Index i = 0; i < count; ++i) values[i] = unscaled(values[i]);
    group.store(operand, as_column(values, count));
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
Decomposition<E> values_only(Group<E>& group) {
  Problem<E> problem(group);
  problem.shorten(group, {nullptr, problem.m, problem.n, 0, 0});
  const View<E> none = column_major<E>(group.workspace, 0, problem.n);
  return {group, problem, none, none};
}

template <class E>
void run_svdvals(Group<E>& group) {
  const Decomposition<E> x = values_only(group);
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
  const View<E> u = qr_storage<E>(workspace, problem.rows(), n), v = qr_storage<E>(workspace, n, n);
  const Decomposition<E> x(group, problem, u, v);
  group.fail(!x.scaling.finite, Cause::kNotFinite);
  const V cutoff = x.cutoff(group);
  Index rank = 0;
  while (rank < n && any(x.values[rank] > cutoff)) ++rank;
  for_vectors(v.col_range(0, rank), [&](Index j, E* column) {
    scale(n, select(x.values[j] > cutoff, V(1) / x.values[j], V(0)), column);
  });
  const View<E> kept_u = u.col_range(0, rank), kept_v = v.col_range(0, rank);
  if (problem.tall) {
    const View<E> y = column_major<E>(workspace, n, n);
    gemm<E>(1, kept_u, adjoint(kept_v), 0, y);
    scale(x.scaling.factor, y);
    const View<E> inverse = problem.lengthen(y, long_result);
    if (problem.tall->scale != 1) scale(x.tall_scale, inverse);
    return;
  }
  const View<E> inverse = group.result(2);
  gemm<E>(1, kept_v, adjoint(kept_u), 0, problem.transposed ? inverse.t() : inverse);
  scale(x.scaling.factor, inverse);
  group.store(2, inverse);
}

template <class E>
void run_rank(Group<E>& group) {
  using V = Real<E>;
  const Decomposition<E> x = values_only(group);
  group.fail(!x.scaling.finite, Cause::kNotFinite);
  const V cutoff = x.cutoff(group);
  const V rank = x.sum_of([&](V value) { return select(value > cutoff, V(1), V(0)); });
  group.template store_number<std::int64_t>(2, rank);
}

template <class E>
void run_norm(Group<E>& group) {
  using V = Real<E>;
  const Norm kind = Norm(group.variant());
  const Decomposition<E> x = values_only(group);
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
  const Decomposition<E> x = values_only(group);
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
  const bool vectors = call.operand_count == 4;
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
