// The general eigenproblem: balance, reduce to Hessenberg form, iterate to Schur form, substitute.
#include "blas/gemm.hpp"
#include "core/exponent.hpp"
#include "ops/ops.hpp"
#include "ops/phases.hpp"
#include "ops/scaling.hpp"
#include "spectral/balance.hpp"
#include "spectral/hessenberg.hpp"
#include "spectral/schur.hpp"
#include "spectral/schur_vectors.hpp"
#include "stack/one_by_one.hpp"

namespace lanewise::ops {
namespace {

// Undoing the balance magnifies a residual by at most max D / min D. Beyond this it is measured,
// and must stay under this many n·ε·‖A‖.
constexpr int kHarmlessSpread = 4, kResidualLimit = 4;

template <class T>
struct Eigenproblem {
  using R = Real<T>;
  using C = Eigenvalue<T>;

  Group<T>& group;
  const Index n = group.rows(0);
  const bool vectors = group.has(2);
  const View<T> a = column_major<T>(group.workspace, n, n);
  const View<T> z = column_major<T>(group.workspace, vectors ? n : 0, n);
  const View<T> v =
      column_major<T>(group.workspace, vectors ? n : 0, n);  // as schur_vectors packs it
  C* const values = group.template original<C>(1).data;
  Index* const origin = group.workspace.template take<Index>(n);
  R* const d = group.workspace.template take<R>(n);
  R into_range = 1, to_unit = 1;  // A was multiplied by both
  R spread = 1;

  // Balancing nearly always sharpens the eigenvalues, but it can spoil the vectors. Then the matrix
  // is solved again without it.
  void run() {
    if (!solve(true)) return;
    if (vectors && spread > kHarmlessSpread && !has_small_residuals() && !solve(false)) return;
    if (vectors) store_vectors();
    const PowerOfTwo<R> unscale(-exponent_of(into_range) - exponent_of(to_unit));
    for (Index j = 0; j < n; ++j) values[j] = unscale.times(values[j]);
  }

  bool solve(bool balanced) {
    group.load(0, a);
    const Scaling<T> scaling = scale_into_range(a);
    group.fail(!scaling.finite, Cause::kNotFinite);
    if (!scaling.finite) return false;
    into_range = scaling.factor;
    const Range core = isolate_eigenvalues(a, origin);
    spread = equalize_norms(a, balanced ? core : Range{0, 0}, d);
    to_unit = unit_scale(spread > 1 ? largest_magnitude(a) : scaling.largest);
    scale(to_unit, a);
    reduce_to_hessenberg(a, z);
    const bool converged = Schur<T>{a, z}.iterate();
    group.fail(!converged, Cause::kNoConvergence);
    schur_values(a, values);
    if (!vectors) return true;
    if (!converged) keep_triangle(Triangle::kUpper, a), schur_values(a, values);
    schur_vectors(a, z, values, v);
    for (Index j = 0; j < n; j += width(j)) unbalance(v.col_range(j, width(j)));
    return true;
  }

  // The columns of V that vector j takes.
  Index width(Index j) const { return !kIsComplex<T> && values[j].im != 0 ? 2 : 1; }

  // x ← PDx, scaled to a largest entry near 1.
  void unbalance(const View<T>& x) const {
    R largest = 0;
    for (Index c = 0; c < x.cols; ++c) {
      for (Index i = 0; i < n; ++i) largest = max(largest, abs1(z(origin[i], c) = x(i, c) * d[i]));
    }
    for (Index c = 0; c < x.cols; ++c) {
      for (Index i = 0; i < n; ++i) x(i, c) = z(i, c) * unit_scale(largest);
    }
  }

  // Entry i of vector j, from a matrix packed as V is.
  C entry(const View<T>& packed, Index i, Index j) const {
    return width(j) == 2 ? C(real(packed(i, j)), real(packed(i, j + 1))) : C(packed(i, j));
  }

  // In the 1-norm, for every vector.
  bool has_small_residuals() const {
    group.load(0, a);
    const R factor = unit_scale(largest_magnitude(a));
    scale(factor, a);
    gemm<T>(1, a, v, 0, z);
    const PowerOfTwo<R> rescale(exponent_of(factor) - exponent_of(into_range) -
                                exponent_of(to_unit));
    R norm = 0, worst = 0;
    for (Index j = 0; j < n; ++j) {
      R sum = 0;
      for (Index i = 0; i < n; ++i) sum += abs1(a(i, j));
      norm = max(norm, sum);
    }
    for (Index j = 0; j < n; j += width(j)) {
      const C value = rescale.times(values[j]);
      R residual = 0, length = 0;
      for (Index i = 0; i < n; ++i) {
        residual += abs1(entry(z, i, j) - value * entry(v, i, j));
        length += abs1(entry(v, i, j));
      }
      worst = max_magnitude(worst, residual / length);
    }
    return worst <= kResidualLimit * n * kEpsilon<R> * norm;
  }

  // The second of a conjugate pair is found from the same columns of V as the first.
  void store_vectors() const {
    const View<C> result = group.template original<C>(2);
    for_contiguous_columns(result, false, 8, [&](Index first, const View<C>& columns) {
      for (Index c = 0; c < columns.cols; ++c) {
        const bool second = width(first + c) == 2 && values[first + c].im < 0;
        C* const x = columns.at(0, c);
        for (Index i = 0; i < n; ++i) x[i] = entry(v, i, first + c - second);
        scale(n, 1 / sqrt(sum_of_squares(n, x)), x);
        normalize_phase(n, x);
        if (second) conjugate(n, x);
      }
    });
  }
};

template <class T>
void of_one_entry(Group<T>& group) {
  const T entry = group.original(0)(0, 0);
  group.fail(!is_finite(real(entry)) || !is_finite(imag(entry)), Cause::kNotFinite);
  group.template original<Eigenvalue<T>>(1)(0, 0) = entry;
  if (group.has(2)) group.template original<Eigenvalue<T>>(2)(0, 0) = 1;
}

}  // namespace

void eig(const Call& call) {
  const double n = call.operands[0].rows;
  for_each_scalar_matrix(call, n * n * (10 * n + tuning::kEigWait), []<class T>(Group<T>& group) {
    group.rows(0) == 1 ? of_one_entry(group) : Eigenproblem<T>{group}.run();
  });
}

}  // namespace lanewise::ops
