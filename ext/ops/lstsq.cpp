// The shortest X that minimises ‖AX − B‖, by Householder QR. With A = QR, X = R⁺QᴴB; a wide matrix
// is factored as Aᴴ = QR, and X = Q(Rᴴ)⁺B. R has A's singular values, which tell whether R⁺ is a
// back substitution or needs the truncated SVD. Variant 1 refines even a well-conditioned problem.
#include <optional>

#include "blas/triangular.hpp"
#include "core/exponent.hpp"
#include "core/tuning/least_squares.hpp"
#include "factor/qr.hpp"
#include "factor/tall_qr.hpp"
#include "kernels/compensated.hpp"
#include "ops/columns.hpp"
#include "ops/cutoff.hpp"
#include "ops/ops.hpp"
#include "ops/scaling.hpp"
#include "spectral/decompose.hpp"
#include "stack/schedule.hpp"

namespace lanewise::ops {
namespace {

enum Operands { kMatrix, kSides, kCutoff, kSolution, kResiduals, kRank, kValues };

// The SVD of the upper triangle of r, which is left as it is.
template <class E>
Truth<E> decompose_triangle(const View<E>& r, Real<E>* values, const View<E>& u, const View<E>& v) {
  Workspace workspace;
  const View<E> work = column_major<E>(workspace, r.rows, r.cols);
  copy<E>(r, work);
  keep_triangle(Triangle::kUpper, work);
  return singular_value_decomposition(work, values, u, v);
}

// The square problem that QR leaves: R, or Rᴴ for a wide matrix, against C.
template <class E>
struct ReducedProblem {
  using V = Real<E>;

  View<E> r, c;
  bool wide;
  V* residuals;  // squared, for each column

  // Overwrites C with the solution, and stores the rank and the singular values of R / factor.
  // Returns whether the solution should be refined.
  Truth<E> solve(Group<E>& group, V factor) const {
    const Index n = r.rows;
    V* const values = group.workspace.template take<V>(n);
    const View<E> none = column_major<E>(group.workspace, 0, n);
    group.fail(!decompose_triangle(r, values, none, none), Cause::kNoConvergence);
    const V cutoff = values[0] * relative_cutoff(group, kCutoff);
    V rank = 0;
    Truth<E> deficient = !(values[n - 1] > cutoff);
    for (Index i = 0; i < n; ++i) {
      rank += select(values[i] > cutoff, V(1), V(0));
      deficient = deficient | is_zero(r(i, i));
    }
    if (any(deficient)) [[unlikely]] {
      group.fail(deficient & !truncate(deficient, values, cutoff), Cause::kNoConvergence);
    } else {
      back_substitute();
    }
    const V limit = group.variant() == 1 ? 0 : tuning::kRefinedCondition;
    const Truth<E> refine = (!deficient) & (values[0] > values[n - 1] * limit);
    scale(n, unit_scale(factor), values);
    group.store(kValues, as_column(values, n));
    group.template store_number<std::int64_t>(kRank, rank);
    return refine;
  }

 private:
  void back_substitute() const {
    solve_triangular<E>(wide ? Triangle::kLower : Triangle::kUpper, Diagonal::kStored,
                        wide ? adjoint(r) : Factor<E>(r), c);
  }

  // C ← VΣ⁺UᴴC where `deficient` holds, with U and V exchanged for Rᴴ. Returns whether it
  // converged.
  __attribute__((noinline)) Truth<E> truncate(Truth<E> deficient, const V* values, V cutoff) const {
    const Index n = r.rows;
    Workspace workspace;
    const View<E> u = column_major<E>(workspace, n, n), v = column_major<E>(workspace, n, n);
    const View<E> y = column_major<E>(workspace, n, c.cols);
    const View<E> x = column_major<E>(workspace, n, c.cols);
    const Truth<E> converged = decompose_triangle(r, workspace.take<V>(n), u, v);
    gemm<E>(1, adjoint(wide ? v : u), c, 0, y);
    for (Index j = 0; j < c.cols; ++j) {
      for (Index i = 0; i < n; ++i) {
        const Truth<E> kept = values[i] > cutoff;
        residuals[j] += select(kept, V(0), abs2(y(i, j)));
        y(i, j) = select(kept, y(i, j) / values[i], E(0));
      }
    }
    gemm<E>(1, wide ? u : v, y, 0, x);
    if (!all(deficient)) back_substitute();
    for (Index j = 0; j < c.cols; ++j) {
      for (Index i = 0; i < n; ++i) c(i, j) = select(deficient, x(i, j), c(i, j));
    }
    return converged;
  }
};

// With [A B] = Q[R S], the problem for R and S has the same answers and far fewer rows. Gives
// [R S], unless it is not worth finding or some part of it is near the ends of the range.
template <class T>
std::optional<View<T>> compress(Group<T>& group) {
  const Input<T> a = group.original(kMatrix), b = group.original(kSides);
  const Index n = a.cols, width = n + b.cols;
  if (!tuning::compresses(a.rows, n, b.cols) || !is_tall<T>(a.rows, width)) return {};
  const auto read = [&](Index top, const View<T>& block) {
    copy<T>(a.row_range(top, block.rows), block.col_range(0, n));
    if (b.cols) copy<T>(b.row_range(top, block.rows), block.from(0, n));
  };
  const TallQr<T> tall(group.workspace, read, {nullptr, a.rows, width, 0, 0});
  bool safe = tall.scale == 1 && is_finite(tall.largest);
  for (Index j = 0; j < width; ++j) safe = safe && !is_extreme(largest_magnitude(tall.r.col(j)));
  return safe ? std::optional(tall.r) : std::nullopt;
}

// C ← C − AX, rounded only at the end. A, which is destroyed, and C have contiguous columns.
template <class E>
void subtract_accurately(const View<E>& a, const View<E>& x, const View<E>& c) {
  Workspace workspace;
  const View<E> errors = column_major<E>(workspace, c.rows, c.cols);
  set_zero(errors);
  for (Index k = 0; k < a.cols; ++k) {
    // A complex product is a·re x + (i·a)·im x.
    for (int part = 0; part < kParts<E>; ++part) {
      for (Index j = 0; j < c.cols; ++j) {
        compensated_axpy(c.rows * kParts<E>, -as_reals(x.at(k, j))[part], as_reals(a.at(0, k)),
                         as_reals(c.at(0, j)), as_reals(errors.at(0, j)));
      }
      if constexpr (kIsComplex<E>) scale(a.rows, E(0, 1), a.at(0, k));
    }
  }
  for (Index j = 0; j < c.cols; ++j) axpy(c.rows, E(1), errors.at(0, j), c.at(0, j));
}

// X ← X + R⁻¹Qᴴ(B − AX) where `wanted`. This recovers the digits that a small coefficient loses
// beside large ones, when the fit is close.
template <class E>
__attribute__((noinline)) void refine(Group<E>& group, Truth<E> wanted, const Reflectors<E>& q,
                                      Real<E> factor, const Real<E>* sizes, const View<E>& x) {
  const Index m = q.v.rows, n = x.rows, height = min(m, tuning::kRefinedRows);
  Workspace workspace;
  const View<E> c = column_major<E>(workspace, m, x.cols),
                rows = column_major<E>(workspace, height, n);
  group.load(kSides, c);
  for (Index j = 0; j < x.cols; ++j) scale(unit_scale(sizes[j]), c.col(j));
  for (Index top = 0; top < m; top += height) {
    const View<E> a = rows.row_range(0, min(height, m - top));
    group.load(kMatrix, group.original(kMatrix).row_range(top, a.rows), a);
    scale(factor, a);
    subtract_accurately(a, x, c.row_range(top, a.rows));
  }
  apply_q(q, true, c);
  solve_triangular<E>(Triangle::kUpper, Diagonal::kStored, q.v.row_range(0, n), c.row_range(0, n));
  for (Index j = 0; j < x.cols; ++j) {
    for (Index i = 0; i < n; ++i) x(i, j) = select(wanted, x(i, j) + c(i, j), x(i, j));
  }
}

template <class E>
void run(Group<E>& group) {
  using V = Real<E>;
  Workspace& workspace = group.workspace;
  const Index n = group.cols(kMatrix), count = group.cols(kSides);
  View<Scalar<E>> matrix = group.original(kMatrix), sides = group.original(kSides);
  if constexpr (ScalarElement<E>) {
    if (const auto r = compress(group)) matrix = r->col_range(0, n), sides = r->from(0, n);
  }
  const Index m = matrix.rows, order = min(m, n), length = max(m, n);
  const bool wide = m < n;

  const View<E> a = qr_storage<E>(workspace, length, order);
  group.load(kMatrix, matrix, wide ? a.t() : a);
  if (wide) conjugate(a);
  const Scaling<E> scaling = scale_to_unit(along_memory(a), largest_magnitude(a));
  group.fail(!scaling.finite, Cause::kNotFinite);
  const Reflectors<E> q = lanewise::qr(a, workspace.take<E>(order));

  const Columns<E> columns(workspace, length, count);
  const View<E> c = columns.all, x = c.row_range(0, n);
  V *const sizes = workspace.take<V>(count), *const residuals = workspace.take<V>(count);
  if (count) group.load(kSides, sides, c.row_range(0, m));
  if (wide) set_zero(c.row_range(m, n - m));
  columns.find_sizes(m, sizes);
  columns.scale(m, [&](Index j) { return PowerOfTwo<V>(exponent_of(unit_scale(sizes[j]))); });

  if (!wide) apply_q(q, true, c);
  columns.sum_squares(order, m, residuals);
  const ReducedProblem<E> reduced{a.row_range(0, order), c.row_range(0, order), wide, residuals};
  const Truth<E> wanted = reduced.solve(group, scaling.factor);
  if (wide) {
    apply_q(q, false, c);
  } else if (any(wanted) && count && m > n && m == group.rows(kMatrix)) {
    refine(group, wanted, q, scaling.factor, sizes, x);
  }

  columns.scale(n, [&](Index j) {
    PowerOfTwo<V> ratio(exponent_of(scaling.factor) - exponent_of(unit_scale(sizes[j])));
    ratio.first = select(is_finite(sizes[j]), ratio.first, V(kNaN<E>));
    return ratio;
  });
  for (Index j = 0; j < count && m > n; ++j) {
    const V unscale = unit_scale(unit_scale(sizes[j]));
    residuals[j] = residuals[j] * unscale * unscale;
  }
  if (count) group.store(kSolution, x);
  if (group.rows(kResiduals)) group.store(kResiduals, as_column(residuals, count));
}

}  // namespace

void lstsq(const Call& call) {
  const double rows = call.operands[kMatrix].rows, cols = call.operands[kMatrix].cols;
  const double m = max(rows, cols), n = min(rows, cols);
  const double work =
      n * (m * (n + 2 * call.operands[kSides].cols) + n * (2 * n + tuning::kSvdWait));
  const bool many = call.operands[kSides].cols >= tuning::kEnoughColumns;
  const bool fills_lanes = !many || longest_run(call) >= tuning::kEnoughMatrices;
  for_each_group(call, fills_lanes ? tuning::kSpectralLanes : tuning::LaneLimits{0, 0}, work,
                 [](auto& group) { run(group); });
}

}  // namespace lanewise::ops
