#include "factor/block_reflector.hpp"

#include <utility>

#include "blas/product.hpp"
#include "core/tuning/factor.hpp"
#include "factor/householder.hpp"
#include "kernels/matrix.hpp"

namespace lanewise {
namespace {

// add(top, height, β) for slices of the rows of V, whose products add up to VᴴV. The reflectors of
// a matrix with many equal rows are nearly parallel. In one long sum their rounding errors would
// all have one sign, and Q would lose orthogonality with the square of the block's size.
template <class T>
void in_slices(Index rows, auto add) {
  const Index height = even_part(rows, tuning::kGramSlice, kChunk<T>);
  for (Index top = 0; top < rows; top += height) add(top, min(height, rows - top), T(top > 0));
}

// Turns τ on the diagonal and VᴴV above it into T: T(:j, j) = −τⱼ·T(:j, :j)·(VᴴV)(:j, j).
template <class T>
void gram_to_triangular_factor(const View<T>& t) {
  Workspace workspace;
  T* const gram = workspace.take<T>(t.cols);
  for (Index j = 0; j < t.cols; ++j) {
    const T tau = t(j, j);
    copy(j, t.at(0, j), gram);
    set_zero(j, t.at(0, j));
    add_columns<T>(t.block(0, 0, j, j), [&](Index k) { return -tau * gram[k]; }, t.at(0, j));
  }
}

template <class T>
void factor_panel_unblocked(const View<T>& a, const View<T>& r, const View<T>& t) {
  for (Index k = 0; k < a.cols; ++k) {
    const Index length = a.rows - k;
    T* const v = a.at(k, k);
    const Reflector<T> h = make_reflector(length, v);
    reflect_columns<T>(v, conj(h.tau), a.from(k, k + 1));
    dot_columns(v, a.block(k, 0, length, k), [&](Index j, T dot) { t(j, k) = conj(dot); });
    t(k, k) = h.tau;
    r(k, k) = h.beta;
    for (Index i = 0; i < k; ++i) r(i, k) = std::exchange(a(i, k), T(0));
  }
  gram_to_triangular_factor(t);
}

template <class T>
void factor_panel_recursive(const View<T>& a, const View<T>& r, const View<T>& t, bool wants_t) {
  const Index n = a.cols;
  if (n <= tuning::kQrBase) return factor_panel_unblocked(a, r, t);
  const Index half = round_up(n / 2, tuning::kQrBase), rest = n - half;
  const View<T> v1 = a.col_range(0, half), t1 = t.block(0, 0, half, half);
  factor_panel_recursive(v1, r.block(0, 0, half, half), t1, true);
  BlockReflector<T>{v1, v1, t1}.apply(true, a.from(0, half));
  copy<T>(a.block(0, half, half, rest), r.block(0, half, half, rest));
  set_zero(a.block(0, half, half, rest));
  const View<T> v2 = a.from(half, half), t2 = t.from(half, half);
  factor_panel_recursive(v2, r.from(half, half), t2, wants_t);
  if (!wants_t) return;

  // T₁₂ = −T₁·(V₁ᴴV₂)·T₂
  Workspace workspace;
  const View<T> t12 = t.block(0, half, half, rest), work = column_major<T>(workspace, half, rest);
  if (half <= tuning::kUnslicedGram) {
    multiply<T>(1, adjoint(v1.from(half, 0)), v2, 0, t12);
  } else {
    in_slices<T>(v2.rows, [&](Index top, Index height, T beta) {
      multiply<T>(1, adjoint(v1.row_range(half + top, height)), v2.row_range(top, height), beta,
                  t12);
    });
  }
  gemm<T>(1, t12, t2, 0, work);
  gemm<T>(-1, t1, work, 0, t12);
}

}  // namespace

template <class T>
void BlockReflector<T>::apply(bool conjugate, const View<T>& c) const {
  Workspace workspace;
  const bool by_rows = !c.has_contiguous_cols();
  const auto small = [&] {
    return by_rows ? row_major<T>(workspace, v.cols, c.cols)
                   : column_major<T>(workspace, v.cols, c.cols);
  };
  const View<T> products = small(), weights = small();
  if (by_rows) {
    gemm<T>(1, adjoint(v), c, 0, products);
  } else {
    multiply<T>(1, adjoint(v), c, 0, products);  // within a panel: few rows and columns, and deep
  }
  gemm<T>(1, conjugate ? adjoint(t) : Conjugable<T>(t), products, 0, weights);
  gemm<T>(-1, by_rows ? v_rows : v, weights, 1, c);
}

template <class T>
void gather_reflectors(const Input<T>& stored, const T* tau, const BlockReflector<T>& block) {
  const View<T>&v = block.v, &v_rows = block.v_rows, &t = block.t;
  copy<T>(stored, v);
  keep_triangle(Triangle::kLower, v);
  for (Index j = 0; j < v.cols; ++j) v(j, j) = 1;
  copy<T>(v, v_rows);
  in_slices<T>(v.rows, [&](Index top, Index height, T beta) {
    gemm_triangle<T>(Triangle::kLower, 1, v.row_range(top, height).t(),
                     conjugated(v_rows.row_range(top, height)), beta, t.t());
  });
  keep_triangle(Triangle::kUpper, t);
  for (Index j = 0; j < v.cols; ++j) t(j, j) = tau[j];
  gram_to_triangular_factor(t);
}

template <class T>
void factor_panel(const View<T>& a, const View<T>& r, const View<T>& t, bool wants_t) {
  set_zero(r);
  set_zero(t);
  factor_panel_recursive(a, r, t, wants_t);
}

#define LW_INSTANTIATE(T)                                                                  \
  template struct BlockReflector<T>;                                                       \
  template void gather_reflectors<T>(const Input<T>&, const T*, const BlockReflector<T>&); \
  template void factor_panel(const View<T>&, const View<T>&, const View<T>&, bool);
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
