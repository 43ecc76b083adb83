// The secular equation 1 + Σ zᵢ²/(pᵢ − λ) = 0. With poles pᵢ = dᵢ, its roots are the eigenvalues of
// diag(d) + zzᵀ. With pᵢ = dᵢ² and d₀ = 0, they are the squared singular values of diag(d) + e₀zᵀ.
#pragma once

#include "core/view.hpp"

namespace lanewise {

// d ascends, and d and z are at most about 1. No zᵢ, and no gap in d, is much below ε.
template <class R>
class SecularEquation {
 public:
  R *d, *z;
  Index count = 0;

  // With room for `most` poles, which the caller fills in.
  SecularEquation(Workspace& workspace, Index most, bool squared);

  // Finds the roots, and returns whether all converged.
  bool solve();

  // The eigenvalue or singular value above dⱼ.
  R value(Index j) const {
    return squared_ ? sqrt(fma(origins_[j], origins_[j], offsets_[j])) : origins_[j] + offsets_[j];
  }

  // Replaces z by the vector for which the computed roots are exact (Gu and Eisenstat). That makes
  // the vectors orthogonal however close the roots are.
  void refit();

  // Row j of `right` becomes the unit eigenvector or right singular vector of root first + j, with
  // entry i in column place[i]; and row j of `left`, unless that is empty, the left one. Columns
  // are contiguous, and `first` and the number of rows are whole registers.
  void vectors(Index first, const Index* place, const View<R>& right, const View<R>& left) const;

 private:
  using V = Vec<R>;
  struct Sums;

  V difference(V a, V b) const;
  Sums evaluate(V origin, V offset) const;
  bool solve_register(Index first, R total_weight);

  bool squared_;
  R* weights_;  // zᵢ²
  // A root is held as the nearer pole's d and an offset from that pole, so that its distance from
  // every pole is known to full precision.
  R *origins_, *offsets_;
};

}  // namespace lanewise
