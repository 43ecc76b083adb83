#include "spectral/hessenberg.hpp"

#include "core/tuning/schur.hpp"
#include "factor/block_reflector.hpp"
#include "factor/householder.hpp"
#include "factor/qr.hpp"
#include "kernels/matrix.hpp"

namespace lanewise {
namespace {

// y ← y + αAx
template <class T>
__attribute__((noinline)) void add_product(T alpha, const View<T>& a, const T* x, T* y) {
  add_columns<T>(a, [&](Index j) { return alpha * x[j]; }, y);
}

// y ← Aᴴx
template <class T>
__attribute__((noinline)) void adjoint_product(const View<T>& a, const T* x, T* y) {
  for (Index j = 0; j < a.cols; ++j) y[j] = dot(a.rows, a.at(0, j), x);
}

// y ← Ax for a large A. Going through the columns backwards every other time starts on those that
// are still in cache.
template <class T>
void streamed_product(const View<T>& a, const T* x, T* y, bool backwards) {
  const int team = team_for_bytes(double(a.rows) * a.cols * sizeof(T));
  const Index groups = ceil_div(a.cols, tuning::kStreamedColumns);
  parallel_parts(a.rows, round_up(ceil_div(a.rows, team), tuning::kPartUnit), team,
                 [&](Index i, Index height) {
                   set_zero(height, y + i);
                   for (Index g = 0; g < groups; ++g) {
                     const Index j = (backwards ? groups - 1 - g : g) * tuning::kStreamedColumns;
                     const Index width = min(tuning::kStreamedColumns, a.cols - j);
                     add_product<T>(1, a.block(i, j, height, width), x + j, y + i);
                   }
                 });
}

template <class T>
__attribute__((noinline)) Reflector<T> reflector_below(const View<T>& a, Index k) {
  return make_reflector(a.rows - k - 1, a.at(k + 1, k));
}

// Reduces a panel of columns from k on. With its reflectors as I − VTVᴴ and Y = AVT, each column is
// brought up to date when its turn comes, and the rest of A at the end, by matrix products.
template <class T>
void reduce_panel(const View<T>& a, Index k, T* tau) {
  constexpr Index kWidth = tuning::kHessenbergPanel;
  const Index m = a.rows - k - 1;
  Workspace workspace;
  const BlockReflector<T> block = block_reflector_storage<T>(workspace, m, kWidth);
  const View<T> v = block.v, t = block.t, lower = a.from(k + 1, k);
  const View<T> y = column_major<T>(workspace, m, kWidth);
  T *const w = workspace.take<T>(kWidth), *const u = workspace.take<T>(kWidth);
  set_zero(t);
  for (Index j = 0; j < kWidth; ++j) {
    T* const column = lower.at(0, j);
    for (Index i = 0; i < j; ++i) w[i] = conj(v(j - 1, i));
    add_product<T>(-1, y.col_range(0, j), w, column);
    adjoint_product(v.col_range(0, j), column, w);
    adjoint_product(t.block(0, 0, j, j), w, u);
    add_product<T>(-1, v.col_range(0, j), u, column);

    const Reflector<T> h = reflector_below(a, k + j);
    set_zero(j, v.at(0, j));
    copy(m - j, column + j, v.at(j, j));
    column[j] = h.beta;
    t(j, j) = tau[k + j] = h.tau;

    streamed_product(lower.from(0, j + 1), v.at(j, j), y.at(0, j), j % 2);
    adjoint_product(v.block(j, 0, m - j, j), v.at(j, j), w);
    add_product<T>(-1, y.col_range(0, j), w, y.at(0, j));
    scale(m, h.tau, y.at(0, j));
    add_product<T>(-h.tau, t.block(0, 0, j, j), w, t.at(0, j));
  }
  const View<T> upper = a.block(0, k + 1, k + 1, m), trailing = lower.from(0, kWidth);
  const View<T> products = column_major<T>(workspace, k + 1, kWidth);
  const View<T> weights = column_major<T>(workspace, k + 1, kWidth);
  gemm<T>(1, upper, v, 0, products);
  gemm<T>(1, products, t, 0, weights);
  gemm<T>(-1, weights, adjoint(v), 1, upper);
  gemm<T>(-1, y, adjoint(v.from(kWidth - 1, 0)), 1, trailing);
  block.apply(true, trailing);
}

}  // namespace

template <class T>
void reduce_to_hessenberg(const View<T>& a, const View<T>& q) {
  const Index n = a.rows;
  Workspace workspace;
  T *const tau = workspace.take<T>(n, 2), *const work = tau + n;
  Index k = 0;
  for (; n - k >= tuning::kBlockedHessenberg<T>; k += tuning::kHessenbergPanel) {
    reduce_panel(a, k, tau);
  }
  for (; k + 2 < n; ++k) {
    const Reflector<T> h = reflector_below(a, k);
    T* const v = a.at(k + 1, k);
    reflect_rows<T>(v, h.tau, a.from(0, k + 1), work);
    reflect_columns<T>(v, conj(h.tau), a.from(k + 1, k + 1));
    *v = h.beta;
    tau[k] = h.tau;
  }
  if (!q.empty()) form_bordered_q<T>({a.block(1, 0, n - 1, max(n - 2, 0)), tau}, q);
  for (Index j = 0; j + 2 < n; ++j) set_zero(n - j - 2, a.at(j + 2, j));
}

#define LW_INSTANTIATE(T) template void reduce_to_hessenberg(const View<T>&, const View<T>&);
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
