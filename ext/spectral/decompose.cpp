#include "spectral/decompose.hpp"

#include "kernels/matrix.hpp"
#include "spectral/bidiagonalize.hpp"
#include "spectral/qr_iteration.hpp"
#include "spectral/tridiagonalize.hpp"

namespace lanewise {
namespace {

// diag(1, Q)
template <class E>
void form_bordered_q(const Reflectors<E>& reflectors, const View<E>& q) {
  for (Index i = 0; i < q.rows; ++i) q(i, 0) = q(0, i) = E(Base<E>(i == 0));
  form_q(reflectors, q.from(1, 1));
}

}  // namespace

template <class E>
Truth<E> hermitian_eigen(const View<E>& a, Real<E>* values, const View<E>& v) {
  const Index n = a.rows;
  Workspace workspace;
  Real<E>* const e = workspace.take<Real<E>>(n);
  const Reflectors<E> q = tridiagonalize(a, values, e, workspace.take<E>(n));
  if (!v.empty()) form_bordered_q(q, v);
  return tridiagonal_qr(n, values, e, v);
}

template <class E>
Truth<E> singular_value_decomposition(const View<E>& a, Real<E>* values, const View<E>& u,
                                      const View<E>& v) {
  Workspace workspace;
  const Bidiagonal<E> b = bidiagonalize(a, workspace);
  if (!v.empty()) {
    form_q(b.left, u);
    form_bordered_q(b.right, v);
  }
  copy(a.cols, b.d, values);
  return bidiagonal_qr(a.cols, values, b.e, u, v);
}

#define LW_INSTANTIATE(E)                                                                  \
  template Truth<E> hermitian_eigen(const View<E>&, Real<E>*, const View<E>&);             \
  template Truth<E> singular_value_decomposition(const View<E>&, Real<E>*, const View<E>&, \
                                                 const View<E>&);
LW_FOR_EACH_ELEMENT(LW_INSTANTIATE)

}  // namespace lanewise
