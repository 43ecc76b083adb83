#include "spectral/tridiagonalize.hpp"

#include "factor/householder.hpp"

namespace lanewise {
namespace {

// y ← Av, from the lower triangle.
template <class E>
LW_INLINE void hermitian_times(const View<E> a, const E* v, E* y) {
  set_zero(a.rows, y);
  for (Index j = 0; j < a.cols; ++j) {
    const E *column = a.at(j + 1, j), weight = v[j];
    DotProduct<E> mirrored;
    for_chunks<E>(a.rows - j - 1, [&](Index i, auto extent) LW_INLINE_LAMBDA {
      const auto entries = load(column + i, extent);
      mirrored.add(entries, load(v + j + 1 + i, extent));
      store(y + j + 1 + i, fma(entries, weight, load(y + j + 1 + i, extent)), extent);
    });
    y[j] += mirrored.total() + real(a(j, j)) * weight;
  }
}

// A ← A − vwᴴ − wvᴴ, on the lower triangle.
template <class E>
LW_INLINE void subtract_rank_two(const View<E> a, const E* v, const E* w) {
  for (Index j = 0; j < a.cols; ++j) {
    E* column = a.at(j, j);
    const E on_v = -conj(w[j]), on_w = -conj(v[j]);
    for_chunks<E>(a.rows - j, [&](Index i, auto extent) LW_INLINE_LAMBDA {
      const auto partial = fma(load(v + j + i, extent), on_v, load(column + i, extent));
      store(column + i, fma(load(w + j + i, extent), on_w, partial), extent);
    });
  }
}

}  // namespace

// Householder's method: HᴴAH = A − vwᴴ − wvᴴ, with p = τAv and w = p − ½τ(pᴴv)v.
template <class E>
Reflectors<E> tridiagonalize(const View<E>& a, Real<E>* d, Real<E>* e, E* tau) {
  const Index n = a.rows;
  Workspace workspace;
  E* const w = workspace.take<E>(n);
  for (Index k = 0; k + 1 < n; ++k) {
    const Index m = n - k - 1;
    E* const v = a.at(k + 1, k);
    const Reflector<E> h = make_reflector(m, v);
    d[k] = real(a(k, k));
    e[k] = h.beta;
    tau[k] = h.tau;
    if (m == 1) break;  // a change of phase leaves the last entry as it is
    hermitian_times(a.from(k + 1, k + 1), v, w);
    scale(m, h.tau, w);
    axpy(m, h.tau * dot(m, w, v) * Real<E>(-0.5), v, w);
    subtract_rank_two(a.from(k + 1, k + 1), v, w);
  }
  d[n - 1] = real(a(n - 1, n - 1));
  return {a.block(1, 0, n - 1, n - 1), tau};
}

#define LW_INSTANTIATE(E) \
  template Reflectors<E> tridiagonalize(const View<E>&, Real<E>*, Real<E>*, E*);
LW_FOR_EACH_ELEMENT(LW_INSTANTIATE)

}  // namespace lanewise
