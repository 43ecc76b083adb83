#include "spectral/decompose.hpp"

#include "core/tuning/spectral.hpp"
#include "kernels/matrix.hpp"
#include "spectral/band.hpp"
#include "spectral/bidiagonalize.hpp"
#include "spectral/divide.hpp"
#include "spectral/qr_iteration.hpp"
#include "spectral/sweep.hpp"
#include "spectral/tridiagonalize.hpp"

namespace lanewise {
namespace {

static_assert(tuning::kSweptOrder * sizeof(float) >= Workspace::kAlignment);

// Makes U = diag(U₁, I) around its leading n × n block.
template <class T>
void border_with_identity(const View<T>& u, Index n) {
  if (u.empty() || u.rows == n) return;
  set_zero(u.block(n, 0, u.rows - n, n));
  if (u.cols == n) return;
  set_zero(u.block(0, n, n, u.cols - n));
  set_identity(u.from(n, n));
}

template <class T>
View<T> leading_block(const View<T>& u, Index n) {
  return u.block(0, 0, min(u.rows, n), n);
}

template <class E>
LW_INLINE Reflectors<E> to_tridiagonal(const View<E>& a, Real<E>* d, Real<E>* e, E* tau) {
  if constexpr (ScalarElement<E>) {
    if (a.rows >= tuning::kSweptOrder) return tridiagonalize_in_sweeps(a, d, e, tau);
  }
  return tridiagonalize(a, d, e, tau);
}

template <class E>
LW_INLINE Bidiagonal<E> to_bidiagonal(const View<E>& a, bool keep_right, Workspace& workspace) {
  if constexpr (ScalarElement<E>) {
    if (a.cols >= tuning::kSweptOrder) return bidiagonalize_in_sweeps(a, keep_right, workspace);
  }
  return bidiagonalize(a, workspace);
}

// A = QR and R = U₁ΣVᴴ give U = Q·diag(U₁, I).
template <class T>
bool decompose_after_qr(const View<T>& a, Real<T>* values, const View<T>& u, const View<T>& v) {
  const Index n = a.cols;
  Workspace workspace;
  const Reflectors<T> q = qr(a, workspace.take<T>(n));
  const View<T> r = u.empty() ? a.row_range(0, n) : column_major<T>(workspace, n, n);
  if (!u.empty()) copy_triangle<T>(Triangle::kUpper, a.row_range(0, n), r);
  keep_triangle(Triangle::kUpper, r);
  const bool converged = singular_value_decomposition(r, values, leading_block(u, n), v);
  border_with_identity(u, n);
  apply_q(q, false, u);
  return converged;
}

// Q₁ acts on the last rows of C.
template <class T>
void apply_bordered_q(const Reflectors<T>& q, const View<T>& c) {
  if (!c.empty()) apply_q(q, false, c.from(c.rows - q.v.rows, 0));
}

// Complex matrices come this way only for their values.
template <class T>
bool eigen_through_band(const View<T>& a, Real<T>* values, const View<T>& v) {
  const Index n = a.rows;
  Workspace workspace;
  Real<T>* const e = workspace.take<Real<T>>(n);
  const BandMatrix<T> band(workspace, n);
  const Reflectors<T> q = hermitian_to_band(a, band, workspace.take<T>(n));
  const ChasedReflectors<T> chased{a.row_range(0, v.rows)};
  chase_bulges(band, true, values, e, chased, {});
  const bool converged = divide_tridiagonal(n, values, e, v);
  if constexpr (!kIsComplex<T>) {
    if (v.empty()) return converged;
    apply_chased(chased, v);
    apply_bordered_q(q, v);
  }
  return converged;
}

// The band is the adjoint of what A is reduced to, so its two sides are exchanged.
template <class T>
bool decompose_through_band(const View<T>& a, Real<T>* values, const View<T>& u, const View<T>& v) {
  const Index n = a.cols;
  Workspace workspace;
  Real<T>* const e = workspace.take<Real<T>>(n);
  const BandMatrix<T> band(workspace, n);
  const View<T> p = column_major<T>(workspace, v.rows, n);
  const BandFactors<T> factors = general_to_band(a, band, p, workspace);
  const ChasedReflectors<T> for_u{a.row_range(0, v.rows)}, for_v{p};
  chase_bulges(band, false, values, e, for_v, for_u);
  const bool converged = divide_bidiagonal(n, values, e, leading_block(u, n), v);
  if constexpr (!kIsComplex<T>) {
    if (v.empty()) return converged;
    apply_chased(for_u, leading_block(u, n));
    apply_chased(for_v, v);
    border_with_identity(u, n);
    apply_q(factors.left, false, u);
    apply_bordered_q(factors.right, v);
  }
  return converged;
}

}  // namespace

template <class E>
Truth<E> hermitian_eigen(const View<E>& a, Real<E>* values, const View<E>& v) {
  const Index n = a.rows;
  if constexpr (ScalarElement<E>) {
    if (tuning::goes_through_band<E>(n, true, !v.empty())) return eigen_through_band(a, values, v);
  }
  Workspace workspace;
  Real<E>* const e = workspace.take<Real<E>>(n);
  const Reflectors<E> q = to_tridiagonal(a, values, e, workspace.take<E>(n));
  if constexpr (ScalarElement<E>) {
    if (n >= tuning::kDividedOrder) {
      const bool converged = divide_tridiagonal(n, values, e, v);
      apply_bordered_q(q, v);
      return converged;
    }
  }
  if (!v.empty()) form_bordered_q(q, v);
  return tridiagonal_qr(n, values, e, v);
}

template <class E>
Truth<E> singular_value_decomposition(const View<E>& a, Real<E>* values, const View<E>& u,
                                      const View<E>& v) {
  const Index n = a.cols;
  if constexpr (ScalarElement<E>) {
    const bool vectors = !v.empty();
    if (tuning::starts_with_qr<E>(a.rows, n, vectors)) return decompose_after_qr(a, values, u, v);
    if (tuning::goes_through_band<E>(n, false, vectors))
      return decompose_through_band(a, values, u, v);
  }
  Workspace workspace;
  const Bidiagonal<E> b = to_bidiagonal(a, !v.empty(), workspace);
  copy(n, b.d, values);
  if constexpr (ScalarElement<E>) {
    if (n >= tuning::kDividedOrder || !u.has_contiguous_cols() || !v.has_contiguous_cols()) {
      const bool converged = divide_bidiagonal(n, values, b.e, leading_block(u, n), v);
      if (v.empty()) return converged;
      border_with_identity(u, n);
      apply_q(b.left, false, u);
      apply_bordered_q(b.right, v);
      return converged;
    }
  }
  if (!v.empty()) {
    form_q(b.left, u);
    form_bordered_q(b.right, v);
  }
  return bidiagonal_qr(n, values, b.e, u, v);
}

#define LW_INSTANTIATE(E)                                                                  \
  template Truth<E> hermitian_eigen(const View<E>&, Real<E>*, const View<E>&);             \
  template Truth<E> singular_value_decomposition(const View<E>&, Real<E>*, const View<E>&, \
                                                 const View<E>&);
LW_FOR_EACH_ELEMENT(LW_INSTANTIATE)

}  // namespace lanewise
