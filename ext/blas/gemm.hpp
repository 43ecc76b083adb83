// Matrix products.
#pragma once

#include "core/lanes.hpp"
#include "core/parallel.hpp"
#include "core/view.hpp"

namespace lanewise {

// A factor of a product: a view, perhaps conjugated.
template <class E>
struct Conjugable : View<const E> {
  bool conjugate;

  LW_INLINE Conjugable(View<const E> view, bool conjugate = false)
      : View<const E>(view), conjugate(conjugate) {}
  LW_INLINE Conjugable(View<E> view) : Conjugable(View<const E>(view)) {}

  LW_INLINE Conjugable t() const { return {View<const E>::t(), conjugate}; }
  LW_INLINE Conjugable block(Index i, Index j, Index height, Index width) const {
    return {View<const E>::block(i, j, height, width), conjugate};
  }
  LW_INLINE E operator()(Index i, Index j) const { return conj_if(conjugate, *this->at(i, j)); }
};

template <class E>
using Factor = std::type_identity_t<Conjugable<E>>;
template <class E>
using Coefficient = std::type_identity_t<E>;

template <class E>
LW_INLINE Conjugable<std::remove_const_t<E>> conjugated(View<E> a) {
  return {a, true};
}

template <class E>
LW_INLINE Conjugable<std::remove_const_t<E>> adjoint(View<E> a) {
  return {a.t(), true};
}

// C ← αAB + βC, for any strides. With β = 0, C is not read; with α = 0, A and B are not.
// How an entry is rounded depends on the depth alone: not on its place in C, nor on the threads.
template <ScalarElement T>
void gemm(Coefficient<T> alpha, const Factor<T>& a, const Factor<T>& b, Coefficient<T> beta,
          const View<T>& c);

// The same for one triangle of C, at half the work. Entries just beyond it are left undefined.
template <ScalarElement T>
void gemm_triangle(Triangle triangle, Coefficient<T> alpha, const Factor<T>& a, const Factor<T>& b,
                   Coefficient<T> beta, const View<T>& c);

// C ← αAB + βC across lanes, by register blocks. Every stride is as good as another.
template <LaneElement E>
void gemm(Base<E> alpha, const Factor<E>& a, const Factor<E>& b, Base<E> beta, const View<E>& c) {
  constexpr int kRoom = native::kRegisters / 2 / kChunkRegisters<E>;
  constexpr int kRows = kRoom >= 8 ? 4 : 2, kCols = max(kRoom / kRows, 1);
  // A·conj(B) = conj(conj(A)·B), so only B's sign need change in the loop.
  const Real<E> sign = a.conjugate != b.conjugate ? -1 : 1;
  const auto block = [&](Index i, auto rows, Index j, auto cols) LW_INLINE_LAMBDA {
    E sums[rows][cols];
    LW_UNROLL for (int k = 0; k < rows.value * cols.value; ++k) sums[k / cols][k % cols] = 0;
    for (Index k = 0; k < a.cols; ++k) {
      LW_UNROLL for (int q = 0; q < cols.value; ++q) {
        E weight = *b.at(k, j + q);
        if constexpr (kIsComplex<E>) weight.im *= sign;
        LW_UNROLL for (int p = 0; p < rows.value; ++p) sums[p][q] =
            fma(*a.at(i + p, k), weight, sums[p][q]);
      }
    }
    LW_UNROLL for (int k = 0; k < rows.value * cols.value; ++k) {
      E& entry = c(i + k / cols, j + k % cols);
      const E product = conj_if(a.conjugate, sums[k / cols][k % cols]) * Real<E>(alpha);
      entry = beta == 0 ? product : product + entry * Real<E>(beta);
    }
  };
  for_groups<kCols>(c.cols, [&](Index j, auto cols) LW_INLINE_LAMBDA {
    Index i = 0;
    for (; i + kRows <= c.rows; i += kRows) block(i, Count<kRows>(), j, cols);
    for (; i < c.rows; ++i) block(i, Count<1>(), j, cols);
  });
}

template <LaneElement E>
void gemm_triangle(Triangle triangle, Base<E> alpha, const Factor<E>& a, const Factor<E>& b,
                   Base<E> beta, const View<E>& c) {
  constexpr Index kStep = 4;
  for (Index j = 0; j < c.cols; j += kStep) {
    const Index width = min(kStep, c.cols - j), top = triangle == Triangle::kLower ? j : 0;
    const Index height = triangle == Triangle::kLower ? c.rows - j : min(j + width, c.rows);
    gemm<E>(alpha, a.block(top, 0, height, a.cols), b.block(0, j, b.rows, width), beta,
            c.block(top, j, height, width));
  }
}

}  // namespace lanewise
