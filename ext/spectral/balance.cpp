// Parlett and Reinsch's balancing. The norms include the diagonal, as James, Langou and Lowery
// advise, so that a nearly triangular matrix is not scaled without end.
#include "spectral/balance.hpp"

#include <utility>

#include "core/exponent.hpp"
#include "runtime/pool.hpp"

namespace lanewise {
namespace {

// Stopping early leaves a valid similarity, only a less helpful one.
constexpr int kMostPasses = 100;

template <class T>
bool is_isolated_column(const View<T>& a, Range core, Index j) {
  for (Index i = core.first; i < core.end; ++i) {
    if (i != j && !is_zero(a(i, j))) return false;
  }
  return true;
}

template <class T>
Real<T> column_sum(const View<T>& a, Range rows, Index j) {
  Real<T> sum = 0;
  for (Index i = rows.first; i < rows.end; ++i) sum += abs1(a(i, j));
  return sum;
}

}  // namespace

template <class T>
Range isolate_eigenvalues(const View<T>& a, Index* origin) {
  const Index n = a.rows;
  for (Index i = 0; i < n; ++i) origin[i] = i;
  const auto exchange = [&](Index i, Index j) {
    if (i == j) return;
    std::swap(origin[i], origin[j]);
    for (Index k = 0; k < n; ++k) std::swap(a(k, i), a(k, j));
    for (Index k = 0; k < n; ++k) std::swap(a(i, k), a(j, k));
  };
  Range core{0, n};
  for (Index before = n + 1; core.size() < before;) {
    before = core.size();
    for (Index i = core.end - 1; i >= core.first; --i) {
      if (is_isolated_column(a.t(), core, i)) exchange(i, --core.end);
    }
    for (Index j = core.first; j < core.end; ++j) {
      if (is_isolated_column(a, core, j)) exchange(j, core.first++);
    }
    if (core.size() < before) checkpoint();
  }
  return core;
}

template <class T>
Real<T> equalize_norms(const View<T>& a, Range core, Real<T>* d) {
  using R = Real<T>;
  constexpr R kLimit = kLargest<R> * kEpsilon<R>;  // for the entries, and for D and its inverse
  const Index n = a.rows;
  for (Index i = 0; i < n; ++i) d[i] = 1;
  bool changed = true;
  for (int pass = 0; changed && pass < kMostPasses; ++pass) {
    if (pass > 0) checkpoint();
    changed = false;
    for (Index i = core.first; i < core.end; ++i) {
      const R column = column_sum(a, core, i), row = column_sum(a.t(), core, i);
      if ((column < 2 * row && row < 2 * column) || min(column, row) < kSmallestNormal<R>) continue;
      const R f = power_of_two(nearest_integer((exponent_of(row) - exponent_of(column)) / 2));
      if (column * f + row / f >= R(0.95) * (column + row)) continue;
      const R grown = f > 1 ? column_sum(a, {0, n}, i) * f : column_sum(a.t(), {0, n}, i) / f;
      if (max(grown, max(d[i] * f, 1 / (d[i] * f))) > kLimit) continue;
      for (Index k = 0; k < n; ++k) {
        if (k == i) continue;
        a(k, i) *= f;
        a(i, k) *= 1 / f;
      }
      d[i] *= f;
      changed = true;
    }
  }
  R least = d[0], greatest = d[0];
  for (Index i = 1; i < n; ++i) least = min(least, d[i]), greatest = max(greatest, d[i]);
  return greatest / least;
}

#define LW_INSTANTIATE(T)                                     \
  template Range isolate_eigenvalues(const View<T>&, Index*); \
  template Real<T> equalize_norms(const View<T>&, Range, Real<T>*);
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
