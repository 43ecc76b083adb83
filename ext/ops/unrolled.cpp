// At a constant order the unblocked algorithms unroll, and a group stays in registers from load to
// store. This route assumes that all goes well, and checks afterwards: a matrix that needs scaling
// or a second look is redone by the general driver, which leaves its neighbours' results alone.
#include "ops/unrolled.hpp"

#include "blas/triangular.hpp"
#include "core/exponent.hpp"
#include "factor/unblocked.hpp"
#include "kernels/range.hpp"
#include "ops/noise.hpp"
#include "ops/ops.hpp"
#include "stack/unrolled.hpp"

namespace lanewise::ops::unrolled {
namespace {

// So far inside the range that four such numbers can be multiplied together.
template <class V>
LW_INLINE Truth<V> is_moderate(V x) {
  constexpr Base<V> kLimit = sizeof(Base<V>) == 4 ? 0x1p30 : 0x1p250;
  return (abs(x) >= V(1 / kLimit)) & (abs(x) <= V(kLimit));
}

// Each kernel stores its results, and returns the lanes in which they stand. Anything in A that is
// not finite reaches a pivot.
struct Cholesky {
  template <class V, int N>
  LW_INLINE static Truth<V> run(const UnrolledGroup<V>& group) {
    Fixed<V, N, N> matrix = group.template load<N, N>(0);
    const View<V> a = matrix.view();
    cholesky_unblocked(a);
    Truth<V> stands = !nowhere<V>();
    for (Index j = 0; j < N; ++j) {
      stands = stands & is_moderate(a(j, j));
      for (Index i = 0; i < j; ++i) a(i, j) = 0;
    }
    group.store(1, group.variant() == 1 ? matrix.t() : matrix);
    return stands;
  }
};

template <class V>
LW_INLINE void substitute_lu(const View<V>& a, const V* pivots, const View<V>& x) {
  swap_rows(x, pivots, 0, a.rows - 1);
  substitute<V>(Triangle::kLower, Diagonal::kUnit, a, x);
  substitute<V>(Triangle::kUpper, Diagonal::kStored, a, x);
}

template <class V, int N>
struct Elimination {
  Fixed<V, N, N> factors;
  V pivots[N];

  LW_INLINE explicit Elimination(const UnrolledGroup<V>& group)
      : factors(group.template load<N, N>(0)) {
    lu_unblocked(factors.view(), pivots, 0, N);
  }

  // X ← A⁻¹X, where no column of X is smaller than `size`.
  template <int Cols>
  LW_INLINE Truth<V> solve(Fixed<V, N, Cols>& sides, V size) {
    const View<V> a = factors.view();
    substitute_lu(a, pivots, sides.view());
    // No entry of |A||X| exceeds the product of these sums, so rounding swamps nothing below it.
    V in_u = 0, in_x = 0;
    for (Index j = 0; j < N; ++j) {
      for (Index i = 0; i <= j; ++i) in_u += abs(a(i, j));
    }
    for (const V& entry : sides.entries) in_x += abs(entry);
    Truth<V> stands = in_u * in_x * V(kNoiseMargin * kEpsilon<V>) <= size;
    for (Index k = 0; k < N; ++k) stands = stands & is_moderate(a(k, k));
    return stands;
  }
};

struct Solve {
  template <class V, int N>
  LW_INLINE static Truth<V> run(const UnrolledGroup<V>& group) {
    Fixed<V, N, 1> x = group.template load<N, 1>(1);
    const V size = largest_magnitude(N, x.entries);
    const Truth<V> stands = Elimination<V, N>(group).solve(x, size);
    group.store(2, x);
    return stands & !is_extreme(size);
  }
};

// The factors are packed as ops/lu.cpp leaves them.
struct LuSolve {
  template <class V, int N>
  LW_INLINE static Truth<V> run(const UnrolledGroup<V>& group) {
    Fixed<V, N + 1, N> packed = group.template load<N + 1, N>(0);
    Fixed<V, N, 1> x = group.template load<N, 1>(1);
    const View<V> a = packed.view().row_range(0, N);
    V pivots[N];
    for (Index k = 0; k < N; ++k) pivots[k] = packed.view()(N, k);
    Truth<V> stands = is_zero(pivots[N - 1]) & !is_extreme(largest_magnitude(N, x.entries));
    for (Index k = 0; k < N; ++k) stands = stands & is_moderate(a(k, k));
    substitute_lu(a, pivots, x.view());
    group.store(2, x);
    return stands;
  }
};

struct Inverse {
  template <class V, int N>
  LW_INLINE static Truth<V> run(const UnrolledGroup<V>& group) {
    Fixed<V, N, N> x;
    for (Index k = 0; k < N * N; ++k) x.entries[k] = Base<V>(k % (N + 1) == 0);
    const Truth<V> stands = Elimination<V, N>(group).solve(x, 1);
    group.store(1, x);
    return stands;
  }
};

struct Determinant {
  template <class V, int N>
  LW_INLINE static Truth<V> run(const UnrolledGroup<V>& group) {
    Elimination<V, N> lu(group);
    Truth<V> stands = !nowhere<V>();
    V det = 1;
    for (Index k = 0; k < N; ++k) {
      const V pivot = lu.factors.view()(k, k);
      stands = stands & (is_moderate(pivot) | is_zero(pivot));
      det *= select(lu.pivots[k] == position<V>(k), pivot, -pivot);
    }
    const Truth<V> zero = is_zero(det);
    if (!group.has(2)) {
      group.store(1, Fixed<V, 1, 1>{select(zero, V(0), det)});
    } else {
      group.store(1, Fixed<V, 1, 1>{select(zero, V(0), phase(det))});
      group.store(2, Fixed<V, 1, 1>{select(zero, V(-kInfinity<V>), log_of_scaled(abs(det), V(0)))});
    }
    return stands;
  }
};

}  // namespace

void cholesky(const Call& call) { for_each_unrolled_group<Cholesky>(call, ops::cholesky); }
void inv(const Call& call) { for_each_unrolled_group<Inverse>(call, ops::inv); }
void det(const Call& call) { for_each_unrolled_group<Determinant>(call, ops::det); }

void solve(const Call& call) {
  // With one column, even a broadcast matrix is factored faster than its columns are gathered.
  if (call.operands[1].cols > 1) return ops::solve(call);
  for_each_unrolled_group<Solve>(call, ops::solve);
}

void lu_solve(const Call& call) {
  if (call.operands[1].cols > 1) return ops::lu_solve(call);
  for_each_unrolled_group<LuSolve>(call, ops::lu_solve);
}

}  // namespace lanewise::ops::unrolled
