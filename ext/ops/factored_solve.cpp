// X = A⁻¹B by substitution, where A is triangular or its factors are given.
//
// Without A itself, noise can only be suspected: a column is reported if ε·doubt·max |x| exceeds
// max |b| / 20, where the doubt is a bound on ‖A‖ if a pivot may be noise, and otherwise 0.
// lanewise.linalg._second_look then takes a closer look.
#include "ops/ops.hpp"
#include "ops/right_hand_sides.hpp"
#include "stack/schedule.hpp"

namespace lanewise::ops {
namespace {

enum class Factors { kTriangle, kCholesky, kPackedLu };

// The bits of the variant. lanewise.linalg._factors has the same list.
enum Flags { kUpper = 1, kTransposed = 2, kConjugated = 4, kUnitDiagonal = 8 };

// A scalar matrix is read where it is, if memory runs along its rows or columns.
template <class E>
View<E> read_factors(Group<E>& group, bool only_lower) {
  if constexpr (ScalarElement<E>) {
    if (along_memory(group.original(0)).has_contiguous_cols()) return group.original(0);
  }
  const View<E> a = row_major<E>(group.workspace, group.rows(0), group.cols(0));
  only_lower ? group.load_lower(0, a) : group.load(0, a);
  return a;
}

// The diagonal of LLᴴ, as the sums of the real and imaginary parts of `squares`.
template <class E>
void sum_squares_by_row(const View<E>& l, E* squares) {
  using V = Real<E>;
  const Index n = l.rows;
  const int team = team_for_bytes(double(n) * n * sizeof(E) / 2);
  parallel_parts(n, tuning::kSummedRows, team, [&](Index top, Index height) {
    const Index end = top + height;
    if (l.has_contiguous_rows()) {
      for (Index i = top; i < end; ++i) squares[i] = sum_of_squares(i + 1, l.at(i, 0));
      return;
    }
    set_zero(height, squares + top);
    for (Index j = 0; j < end; ++j) {
      const Index first = max(top, j);
      V* const sums = as_reals(squares + first);
      for_chunks<V>((end - first) * kParts<E>, [&](Index i, auto extent) LW_INLINE_LAMBDA {
        const auto x = load(as_reals(l.at(first, j)) + i, extent);
        store(sums + i, fma(x, x, load(sums + i, extent)), extent);
      });
    }
  });
}

// A pivot cancelled if |lₖₖ|² ≤ √ε·aₖₖ, and no entry of A exceeds the largest on its diagonal.
template <class E>
Real<E> doubt_in_cholesky(Workspace& workspace, const View<E>& l) {
  using V = Real<E>;
  E* const squares = workspace.take<E>(l.rows);
  sum_squares_by_row(l, squares);
  Truth<E> cancelled = nowhere<E>();
  V largest = 0;
  for (Index k = 0; k < l.rows; ++k) {
    const V entry = real(squares[k]) + imag(squares[k]);
    cancelled = cancelled | (abs2(l(k, k)) <= entry * V(sqrt(kEpsilon<E>)));
    largest = max(entry, largest);
  }
  return select(cancelled, largest * V(Base<E>(l.rows * kParts<E>)), V(0));
}

template <class E>
void run(Group<E>& group, const SharedMatrix& shared, Factors kind) {
  using V = Real<E>;
  const int flags = group.variant();
  const Index n = group.cols(0);
  const View<E> stored = read_factors(group, kind != Factors::kPackedLu && !(flags & kUpper));
  const View<E> a = flags & kTransposed ? stored.t() : stored.row_range(0, n);
  const Factor<E> first(a, flags & kConjugated);
  const Triangle triangle =
      bool(flags & kUpper) != bool(flags & kTransposed) ? Triangle::kUpper : Triangle::kLower;

  // Anything else that is not finite reaches X by itself, but an infinite pivot would not.
  Truth<E> singular = nowhere<E>(), finite = !nowhere<E>();
  for (Index k = 0; k < n && !(flags & kUnitDiagonal); ++k) {
    singular = singular | is_zero(a(k, k));
    finite = finite & is_finite(max_magnitude(abs(real(a(k, k))), imag(a(k, k))));
  }
  V doubt = 0;
  Truth<E> hopeless = nowhere<E>();
  if (kind == Factors::kCholesky) doubt = doubt_in_cholesky(group.workspace, a);
  if (kind == Factors::kPackedLu) {
    doubt = real(stored(n, n - 1));
    hopeless = !is_finite(doubt);
  }

  const V unscale = select(finite, V(1), V(kNaN<E>));
  solve_right_hand_sides(group, shared, unscale, [&](const RightHandSides<E>& sides) {
    const View<E>& x = sides.x;
    for (Index k = 0; kind == Factors::kPackedLu && k < n - 1; ++k) {
      swap_rows(x, k, Position<E>(real(stored(n, k))));
    }
    const bool unit = kind == Factors::kPackedLu || flags & kUnitDiagonal;
    solve_triangular<E>(triangle, unit ? Diagonal::kUnit : Diagonal::kStored, first, x);
    if (kind != Factors::kTriangle) {
      const Factor<E> second = kind == Factors::kCholesky ? Factor<E>(a.t(), !first.conjugate) : a;
      solve_triangular<E>(Triangle::kUpper, Diagonal::kStored, second, x);
    }

    sides.fail_all((singular & finite) | hopeless, Cause::kSingular);
    if (!any(doubt > V(0))) return;
    Workspace workspace;
    const ColumnSizes<E> sizes(workspace, x);
    for (Index j = 0; j < x.cols; ++j) {
      const Truth<E> swamped = is_swamped(doubt * V(kEpsilon<E>) * sizes[j], sides.size(j));
      sides.fail(j, (doubt > V(0)) & finite & swamped, Cause::kNearlySingular);
    }
  });
}

void solve_with(Factors kind, const Call& call) {
  const SharedMatrix shared(call);
  const double n = call.operands[0].cols;
  for_each_group(shared.distinct(), shared.lane_limits(tuning::kLuLanes), n * n * shared.columns(),
                 [&](auto& group) { run(group, shared, kind); });
}

}  // namespace

void triangular_solve(const Call& call) { solve_with(Factors::kTriangle, call); }
void cholesky_solve(const Call& call) { solve_with(Factors::kCholesky, call); }
void lu_solve(const Call& call) { solve_with(Factors::kPackedLu, call); }

}  // namespace lanewise::ops
