// Cyclic two-sided Jacobi. Each meeting finds its rotations on a copy of its own rows and columns;
// they are then applied to whole columns, and by way of a transpose to whole rows.
#include "kernels/matrix.hpp"
#include "spectral/jacobi.hpp"
#include "spectral/jacobi_sweep.hpp"

namespace lanewise {
namespace {

// Annihilates the meeting's entries of the Hermitian S, and returns the number of rotations. An
// entry is left only if it is negligible beside its own two diagonal entries.
template <class T>
Index annihilate(const Meeting& meeting, const View<T>& matrix, Shears<T>* rotations) {
  using R = Real<T>;
  constexpr R kRoundingNoise = 16 * std::numeric_limits<R>::denorm_min();
  const View<T> s = matrix;
  Index total = 0;
  for (int r = 0; r < meeting.rounds(); ++r) {
    Meeting::Pair pairs[Meeting::kMostPairs];
    R diagonals[Meeting::kMostPairs][2];
    Shears<T>* const round = rotations + total;
    Index count = 0;
    for (int k = 0, size = meeting.round(r, pairs); k < size; ++k) {
      const auto [p, q] = pairs[k];
      const R alpha = real(s(p, p)), beta = real(s(q, q)), delta = (beta - alpha) / 2;
      const T gamma = conj(s(q, p));
      const R negligible = kEpsilon<R> * sqrt(abs(alpha)) * sqrt(abs(beta));
      if (abs1(gamma) <= max(negligible, kRoundingNoise)) continue;
      const R scale = unit_scale(max(abs(delta), abs1(gamma)));
      const T g = gamma * scale;
      const JacobiAngle<R> angle(delta * scale, abs2(g));
      const R shift = real(g * angle.tangent * conj(gamma));
      diagonals[count][0] = alpha - shift, diagonals[count][1] = beta + shift;
      round[count++] = {p, q, -conj(g) * angle.half_tangent, g * angle.sine};
    }
    shear_columns(s, round, count);
    for (Index k = 0; k < count; ++k) {
      const auto [p, q, outer, inner] = round[k];
      const Shears<T> adjoint{p, q, conj(outer), conj(inner)};
      for (Index j = 0; j < s.cols; ++j) {
        T x = s(p, j), y = s(q, j);
        adjoint.apply(x, y);
        s(p, j) = x, s(q, j) = y;
      }
      s(p, p) = diagonals[k][0], s(q, q) = diagonals[k][1];
      s(p, q) = s(q, p) = 0;
    }
    total += count;
  }
  return total;
}

template <class T>
class TwoSidedJacobi {
 public:
  TwoSidedJacobi(Workspace& workspace, const View<T>& lower, bool vectors)
      : a(rotatable_matrix<T>(workspace, lower.rows, lower.rows)),
        v(rotatable_matrix<T>(workspace, vectors ? a.rows : 0, a.rows)),
        ordering_(a.rows) {
    const Index n = a.rows, most = ordering_.steps() / 2 + 1;
    for (Index j = 0; j < n; ++j) {
      for (Index i = j; i < n; ++i) a(j, i) = conj(a(i, j) = lower(i, j));
      if (vectors) v(j, j) = 1;
    }
    outcomes_ = workspace.take<Outcome>(most);
    for (Index k = 0; k < most; ++k) {
      outcomes_[k].rotations = workspace.take<Shears<T>>(ordering_.most_rotations());
      if (ordering_.steps() == 1) return;
      constexpr Index kOrder = tuning::kMostJacobiColumns;
      outcomes_[k].room = rotatable_matrix<T>(workspace, kOrder, kOrder);
    }
    spare_ = rotatable_matrix<T>(workspace, n, n);
  }

  View<T> a, v;

  // Returns whether anything was rotated.
  bool sweep() {
    if (ordering_.steps() == 1) {
      const Index count = annihilate(ordering_.meeting(0, 0), a, outcomes_->rotations);
      shear_columns(v, outcomes_->rotations, count);
      return count > 0;
    }
    const int team = team_for(kFlops<T> * a.rows * a.rows * tuning::kMostJacobiColumns);
    bool rotated = false;
    for (Index step = 0; step < ordering_.steps(); ++step) {
      const Index meetings = ordering_.meetings(step);
      parallel_for(meetings, team,
                   [&](Index k) { from_right(ordering_.meeting(step, k), outcomes_[k]); });
      if (std::none_of(outcomes_, outcomes_ + meetings, [](auto& o) { return o.count; })) continue;
      parallel_for(meetings, team,
                   [&](Index k) { from_left(ordering_.meeting(step, k), outcomes_[k]); });
      std::swap(a, spare_);
      rotated = true;
    }
    return rotated;
  }

 private:
  struct Outcome {
    View<T> room;  // for the meeting's own rows and columns
    Shears<T>* rotations;
    Index count;
  };

  // A ← AJ and V ← VJ
  void from_right(const Meeting& meeting, Outcome& outcome) const {
    const Index* const columns = meeting.columns;
    const View<T> s = outcome.room.block(0, 0, meeting.size, meeting.size);
    for (Index j = 0; j < s.cols; ++j) {
      for (Index i = j; i < s.rows; ++i) s(j, i) = conj(s(i, j) = a(columns[i], columns[j]));
    }
    outcome.count = annihilate(meeting, s, outcome.rotations);
    for (Index k = 0; k < outcome.count; ++k) {
      Shears<T>& rotation = outcome.rotations[k];
      rotation.p = columns[rotation.p], rotation.q = columns[rotation.q];
    }
    shear_columns(a, outcome.rotations, outcome.count);
    shear_columns(v, outcome.rotations, outcome.count);
  }

  // JᴴAJ = (AJ)ᴴJ
  void from_left(const Meeting& meeting, const Outcome& outcome) const {
    const Index* const columns = meeting.columns;
    for (int j = 0; j < meeting.size; j += meeting.first_size) {
      const Index width = min(meeting.first_size, meeting.size - j);
      copy_on_this_thread<T>(a.row_range(columns[j], width).t(),
                             spare_.col_range(columns[j], width));
      conjugate(width * spare_.col_stride, spare_.at(0, columns[j]));
    }
    shear_columns(spare_, outcome.rotations, outcome.count);
    for (int j = 0; j < meeting.size; ++j) {
      for (int i = 0; i < meeting.size; ++i) spare_(columns[i], columns[j]) = outcome.room(i, j);
    }
  }

  JacobiOrdering ordering_;
  Outcome* outcomes_;
  View<T> spare_;
};

}  // namespace

template <class T>
bool jacobi_eigen(const View<T>& a, Real<T>* values, const View<T>& v) {
  const Index n = a.rows;
  Workspace workspace;
  TwoSidedJacobi<T> jacobi(workspace, a, !v.empty());
  int sweeps = 0;
  while (sweeps < kMostJacobiSweeps && jacobi.sweep()) ++sweeps;
  Real<T>* const diagonal = workspace.take<Real<T>>(n);
  for (Index j = 0; j < n; ++j) diagonal[j] = real(jacobi.a(j, j));
  const Index* const order = sorted_order(workspace, n, diagonal, false);
  for (Index j = 0; j < n; ++j) {
    values[j] = diagonal[order[j]];
    copy(v.rows, jacobi.v.at(0, order[j]), v.at(0, j));
  }
  return sweeps < kMostJacobiSweeps;
}

#define LW_INSTANTIATE(T) template bool jacobi_eigen(const View<T>&, Real<T>*, const View<T>&);
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
