// One-sided Jacobi, preconditioned as by Drmač and Veselić. With the rows sorted and the columns
// pivoted, A = QR disturbs each row and each column only in proportion to its own size, and leaves
// Rᴴ with nearly orthogonal columns. Rotating those until RᴴJ = WΣ gives A = (QJ)·Σ·Wᴴ.
#include <atomic>

#include "factor/householder.hpp"
#include "factor/qr.hpp"
#include "kernels/matrix.hpp"
#include "kernels/norms.hpp"
#include "spectral/jacobi.hpp"
#include "spectral/jacobi_sweep.hpp"

namespace lanewise {
namespace {

// AP = QR, taking the longest remaining column first. Column j was column origin[j].
template <class T>
Reflectors<T> pivoted_qr(const View<T>& a, T* tau, Index* origin) {
  using R = Real<T>;
  const Index m = a.rows, n = a.cols;
  Workspace workspace;
  R *const norms = workspace.take<R>(n, 2), *const measured = norms + n;
  const auto measure = [&](Index k, Index j) {
    norms[j] = measured[j] = frobenius_norm(a.block(k, j, m - k, 1));
  };
  for (Index j = 0; j < n; ++j) origin[j] = j, measure(0, j);
  for (Index k = 0; k < n; ++k) {
    if ((k + 1) % tuning::kPivotsPerCheckpoint == 0) checkpoint();
    const Index pivot = std::max_element(norms + k, norms + n) - norms;
    swap(m, a.at(0, k), a.at(0, pivot));
    std::swap(origin[k], origin[pivot]);
    norms[pivot] = norms[k], measured[pivot] = measured[k];
    const Reflector<T> h = make_reflector(m - k, a.at(k, k));
    const View<T> rest = a.from(k, k + 1);
    const int team = team_for_bytes(2.0 * rest.rows * rest.cols * sizeof(T));
    const Index part = round_up(ceil_div(n - k, team), tuning::kColumnsAtOnce<T>);
    parallel_parts(rest.cols, part, team, [&](Index j, Index width) {
      reflect_columns<T>(a.at(k, k), conj(h.tau), rest.col_range(j, width));
    });
    a(k, k) = h.beta;
    tau[k] = h.tau;
    // Take row k out of the norms, and measure afresh any that has lost half its digits.
    for (Index j = k + 1; j < n; ++j) {
      if (norms[j] == 0) continue;
      norms[j] *= sqrt(max(1 - abs2(a(k, j) / norms[j]), R(0)));
      if (abs2(norms[j] / measured[j]) < sqrt(kEpsilon<R>)) measure(k + 1, j);
    }
  }
  return {a, tau};
}

// Column j stands for scales[j] times what X holds, which is of moderate length. So no square
// leaves the range, however far apart the columns' sizes are.
template <class T>
struct OneSidedJacobi {
  using R = Real<T>;

  View<T> x, product;  // the second gathers the rotations, if it has rows
  R *scales, *squares;

  __attribute__((noinline)) T inner_product(Index p, Index q) const {
    return dot(round_up(x.rows, kChunk<T>), x.at(0, p), x.at(0, q));
  }

  // Brings the column's largest entry near 1. What is too small for that is zero.
  void normalize(Index j) const {
    const R largest = largest_magnitude(x.rows * kParts<T>, as_reals(x.at(0, j)));
    const bool vanished = largest * scales[j] < kSmallestNormal<R>;
    const R factor = vanished ? 0 : unit_scale(largest);
    scale(x.rows, factor, x.at(0, j));
    scales[j] = vanished ? 1 : scales[j] / factor;
    squares[j] = real(inner_product(j, j));
  }

  // Returns whether some pair was further from orthogonal than rounding explains.
  bool meet(const Meeting& meeting) const {
    const R settled = max(R(x.rows), R(16)) * kEpsilon<R> * kEpsilon<R>;
    Workspace workspace;
    Shears<T>* const all = workspace.take<Shears<T>>(meeting.rounds(), Meeting::kMostPairs);
    Shears<T>* plain = all;
    bool unsettled = false;
    for (int r = 0; r < meeting.rounds(); ++r) {
      // Three separate loops, so that the latencies of different pairs overlap.
      Meeting::Pair pairs[Meeting::kMostPairs];
      T products[Meeting::kMostPairs];
      Shears<T> scaled[Meeting::kMostPairs];
      Index count = 0, shrunk[Meeting::kMostPairs], shrunk_count = 0;
      for (int k = 0, size = meeting.round(r, pairs); k < size; ++k) {
        const Index p = meeting.columns[pairs[k].p], q = meeting.columns[pairs[k].q];
        const T gamma = products[count] = inner_product(p, q);
        plain[count].p = p, plain[count].q = q;
        count += abs2(gamma) > kEpsilon<R> * kEpsilon<R> * squares[p] * squares[q];
        unsettled |= abs2(gamma) > settled * squares[p] * squares[q];
      }
      for (Index k = 0; k < count; ++k) {
        const Index p = plain[k].p, q = plain[k].q;
        const R unit = unit_scale(max(scales[p], scales[q]));
        const R a = scales[p] * unit, b = scales[q] * unit, alpha = squares[p], beta = squares[q];
        const T gamma = products[k];
        const JacobiAngle<R> angle((b * b * beta - a * a * alpha) / 2, abs2(gamma * (a * b)));
        const T outer = -conj(gamma) * angle.half_tangent, inner = gamma * angle.sine;
        plain[k] = {p, q, outer * (a * b), inner * (a * b)};
        scaled[k] = {p, q, outer * (b * b), inner * (a * a)};
        squares[p] -= angle.tangent * abs2(gamma) * (b * b);
        squares[q] += angle.tangent * abs2(gamma) * (a * a);
        shrunk[shrunk_count] = angle.tangent > 0 ? p : q;
        shrunk_count += (4 * squares[p] < alpha) | (4 * squares[q] < beta);
      }
      shear_columns(x, scaled, count);
      plain += count;
      for (Index k = 0; k < shrunk_count; ++k) normalize(shrunk[k]);  // their squares cancelled
    }
    shear_columns(product, all, plain - all);
    return unsettled;
  }

  // Returns whether it converged. The squares are then freshly measured.
  bool orthogonalize() const {
    const JacobiOrdering ordering(x.cols);
    const int team = team_for(kFlops<T> * x.rows * x.cols * tuning::kMostJacobiColumns);
    std::atomic<bool> unsettled = true;
    for (int sweep = 0;; ++sweep) {
      for (Index j = 0; j < x.cols; ++j) normalize(j);
      if (!unsettled || sweep == kMostJacobiSweeps) return !unsettled;
      unsettled = false;
      for (Index step = 0; step < ordering.steps(); ++step) {
        parallel_for(ordering.meetings(step), team, [&](Index k) {
          if (meet(ordering.meeting(step, k))) unsettled.store(true, std::memory_order_relaxed);
        });
      }
    }
  }
};

// Row to[i] ← row i
template <class T>
void scatter_rows(const View<T>& a, const Index* to, T* work) {
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i < a.rows; ++i) work[to[i]] = a(i, j);
    for (Index i = 0; i < a.rows; ++i) a(i, j) = work[i];
  }
}

// Extends V's first `rank` columns to an orthonormal basis.
template <class T>
void complete_basis(const View<T>& v, Index rank) {
  Workspace workspace;
  const View<T> known = column_major<T>(workspace, v.rows, rank);
  const View<T> basis = column_major<T>(workspace, v.rows, v.cols);
  copy<T>(v.col_range(0, rank), known);
  form_q(qr(known, workspace.take<T>(rank)), basis);
  copy<T>(basis.from(0, rank), v.from(0, rank));
}

}  // namespace

template <class T>
bool jacobi_svd(const View<T>& a, Real<T>* values, const View<T>& u, const View<T>& v) {
  using R = Real<T>;
  const Index m = a.rows, n = a.cols;
  Workspace workspace;
  R* const sizes = workspace.take<R>(m);
  T* const work = workspace.take<T>(m);
  std::fill_n(sizes, m, 0);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < m; ++i) sizes[i] = max(sizes[i], abs1(a(i, j)));
  }
  const Index* const row_origin = sorted_order(workspace, m, sizes, true);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < m; ++i) work[i] = a(row_origin[i], j);
    copy(m, work, a.at(0, j));
  }
  Index* const column_origin = workspace.take<Index>(n);
  const Reflectors<T> q = pivoted_qr(a, workspace.take<T>(n), column_origin);

  const OneSidedJacobi<T> jacobi{rotatable_matrix<T>(workspace, n, n),
                                 rotatable_matrix<T>(workspace, v.rows, n), workspace.take<R>(n),
                                 workspace.take<R>(n)};
  for (Index j = 0; j < n; ++j) {
    for (Index i = j; i < n; ++i) jacobi.x(i, j) = conj(a(j, i));
    if (!v.empty()) jacobi.product(j, j) = 1;
    jacobi.scales[j] = 1;
  }
  const bool converged = jacobi.orthogonalize();
  for (Index j = 0; j < n; ++j) sizes[j] = sqrt(jacobi.squares[j]) * jacobi.scales[j];
  const Index* const order = sorted_order(workspace, n, sizes, true);
  for (Index j = 0; j < n; ++j) values[j] = sizes[order[j]];
  if (v.empty()) return converged;

  for (Index j = 0; j < u.cols; ++j) set_zero(m, u.at(0, j));
  for (Index j = n; j < u.cols; ++j) u(j, j) = 1;
  Index rank = 0;
  for (Index j = 0; j < n; ++j) {
    copy(n, jacobi.product.at(0, order[j]), u.at(0, j));
    if (values[j] == 0) continue;
    const R inverse = 1 / sqrt(jacobi.squares[order[j]]);
    for (Index i = 0; i < n; ++i) v(column_origin[i], j) = jacobi.x(i, order[j]) * inverse;
    ++rank;
  }
  if (rank < n) complete_basis(v, rank);
  apply_q(q, false, u);
  scatter_rows(u, row_origin, work);
  return converged;
}

#define LW_INSTANTIATE(T) \
  template bool jacobi_svd(const View<T>&, Real<T>*, const View<T>&, const View<T>&);
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
