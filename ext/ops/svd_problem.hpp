// How the operations that rest on the SVD load their matrix and decompose it. X is whichever of A
// and Aᵀ is not wide.
#pragma once

#include <new>

#include "core/tuning/spectral.hpp"
#include "factor/tall_qr.hpp"
#include "ops/scaling.hpp"
#include "spectral/decompose.hpp"
#include "stack/group.hpp"

namespace lanewise::ops {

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
      if (!is_tall<T>(m, n) && !(storage.data && tuning::shortens_for_vectors(m, n))) return;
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
    return scale_to_unit(ScalarElement<E> ? along_memory(x) : x, largest_magnitude(x));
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

  V sum_of(auto term) const {
    V sum = 0;
    for (Index i = count - 1; i >= 0; --i) sum += term(values[i]);
    return sum;
  }
};

}  // namespace lanewise::ops
