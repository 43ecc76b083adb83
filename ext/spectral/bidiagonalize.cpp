#include "spectral/bidiagonalize.hpp"

#include "factor/householder.hpp"

namespace lanewise {

// Golub and Kahan's method: reflectors from the left and right in turn clear a column and a row.
template <class E>
Bidiagonal<E> bidiagonalize(const View<E>& a, Workspace& workspace) {
  const Index m = a.rows, n = a.cols;
  const Bidiagonal<E> b = bidiagonal_storage(a, true, workspace);
  E* const work = workspace.take<E>(m);
  for (Index k = 0; k < n; ++k) {
    const Reflector<E> left = make_reflector(m - k, a.at(k, k));
    b.d[k] = left.beta;
    b.left.tau[k] = left.tau;
    if (k + 1 == n) break;
    reflect_columns<E>(a.at(k, k), conj(left.tau), a.from(k, k + 1));

    E* const row = b.right.v.at(k, k);
    for (Index j = k + 1; j < n; ++j) row[j - k - 1] = conj(a(k, j));
    const Reflector<E> right = make_reflector(n - k - 1, row);
    b.e[k] = right.beta;
    b.right.tau[k] = right.tau;
    reflect_rows<E>(row, right.tau, a.from(k + 1, k + 1), work);
  }
  return b;
}

#define LW_INSTANTIATE(E) template Bidiagonal<E> bidiagonalize(const View<E>&, Workspace&);
LW_FOR_EACH_ELEMENT(LW_INSTANTIATE)

}  // namespace lanewise
