// A product of reflectors as H₀H₁… = I − VTVᴴ, with T upper triangular (the compact WY form), which
// applies them all with three matrix products.
#pragma once

#include "blas/gemm.hpp"

namespace lanewise {

template <class T>
struct BlockReflector {
  View<T> v;       // with its ones and zeros written out, and contiguous columns
  View<T> v_rows;  // the same numbers; with contiguous rows, a row-major C is updated faster
  View<T> t;       // with its zeros written out

  // C ← (I − VTVᴴ)·C, or the same with Tᴴ.
  void apply(bool adjoint, const View<T>& c) const;
};

// Room for `count` reflectors of `length` entries.
template <class T>
BlockReflector<T> block_reflector_storage(Workspace& workspace, Index length, Index count) {
  return {column_major<T>(workspace, length, count), row_major<T>(workspace, length, count),
          column_major<T>(workspace, count, count)};
}

// Fills `block` from reflectors stored below the diagonal of `stored`, which has any strides.
template <class T>
void gather_reflectors(const Input<T>& stored, const T* tau, const BlockReflector<T>& block);

// A = (I − VTVᴴ)·R for a panel with contiguous columns and m ≥ n, by halving the columns (Elmroth
// and Gustavson). A becomes V. R and T are n × n, with contiguous columns; T's diagonal is τ.
// Unless `wants_t`, T is only scratch.
template <class T>
void factor_panel(const View<T>& a, const View<T>& r, const View<T>& t, bool wants_t = true);

}  // namespace lanewise
