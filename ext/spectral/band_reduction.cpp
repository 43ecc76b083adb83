// Each panel is factored as QR, and the rest of the matrix takes its block reflector I − VTVᴴ.
#include "blas/gemm.hpp"
#include "factor/block_reflector.hpp"
#include "spectral/band.hpp"

namespace lanewise {
namespace {

// A panel's V, and the product VT in both layouts, since a product is fastest with one of them.
template <class T>
struct Panel {
  View<T> v, vt, vt_rows;

  // Overwrites A, which may be wide, with V. R goes to the top of `r`.
  Panel(Workspace& workspace, const View<T>& a, const View<T>& r, T* tau)
      : v(a.col_range(0, min(a.rows, a.cols))),
        vt(column_major<T>(workspace, v.rows, v.cols)),
        vt_rows(row_major<T>(workspace, v.rows, v.cols)) {
    const Index count = v.cols;
    const View<T> t = column_major<T>(workspace, count, count);
    factor_panel(v, r.block(0, 0, count, count), t);
    for (Index j = 0; j < count; ++j) tau[j] = t(j, j);
    if (count < a.cols) {
      BlockReflector<T>{v, v, t}.apply(true, a.from(0, count));
      copy<T>(a.from(0, count), r.block(0, count, count, a.cols - count));
    }
    gemm<T>(1, v, t, 0, vt);
    copy<T>(vt, vt_rows);
  }
};

template <class T>
void copy_adjoint(const View<T>& from, const View<T>& to) {
  copy<T>(from.t(), to);
  conjugate(to);
}

// Y ← A·VT, from A's lower triangle. Each block of rows is one task, so no sum is shared.
template <class T>
void hermitian_product(const View<T>& a, const Panel<T>& panel, const View<T>& y) {
  const Index n = a.rows, height = even_part(n, tuning::kBandProductRows<T>, tuning::kTileCols<T>);
  parallel_parts(n, height, team_for(kFlops<T> * n * n * y.cols), [&](Index i, Index rows) {
    Workspace workspace;
    const View<T> diagonal = column_major<T>(workspace, rows, rows), part = y.row_range(i, rows);
    copy_adjoint(a.block(i, i, rows, rows), diagonal);
    for (Index j = 0; j < rows; ++j) copy(rows - j, a.at(i + j, i + j), diagonal.at(j, j));
    const View<T> mirrored = row_major<T>(workspace, rows, y.cols);
    gemm<T>(1, adjoint(a.block(i + rows, i, n - i - rows, rows)), panel.vt_rows.from(i + rows, 0),
            0, mirrored);
    copy<T>(mirrored, part);
    gemm<T>(1, diagonal, panel.vt.row_range(i, rows), 1, part);
    if (i > 0) gemm<T>(1, a.block(i, 0, rows, i), panel.vt.row_range(0, i), 1, part);
  });
}

}  // namespace

// QᴴAQ = A − VWᴴ − WVᴴ, with Y = AVT and W = Y − ½V(VT)ᴴY.
template <class T>
Reflectors<T> hermitian_to_band(const View<T>& a, const BandMatrix<T>& m, T* tau) {
  constexpr Index kWidth = BandMatrix<T>::kWidth;
  const Index n = a.rows;
  for (Index k = 0; k < n; k += kWidth) {
    const Index next = min(k + kWidth, n), rest = n - next;
    for (Index j = k; j < next; ++j) copy(next - j, a.at(j, j), m.at(j, j));
    if (rest == 0) break;
    Workspace workspace;
    const Panel<T> panel(workspace, a.block(next, k, rest, kWidth), m.from(next, k), tau + k);
    const Index count = panel.v.cols;
    const View<T> vwv = column_major<T>(workspace, rest, 3 * count),
                  w = vwv.col_range(count, count);
    const View<T> inner = row_major<T>(workspace, count, count);
    hermitian_product(a.from(next, next), panel, w);
    gemm<T>(1, adjoint(w), panel.vt_rows, 0, inner);
    gemm<T>(Real<T>(-0.5), panel.v, inner, 1, w);
    copy<T>(panel.v, vwv.col_range(0, count));
    copy<T>(panel.v, vwv.col_range(2 * count, count));
    gemm_triangle<T>(Triangle::kLower, -1, vwv.col_range(0, 2 * count), adjoint(vwv.from(0, count)),
                     1, a.from(next, next));
  }
  for (Index j = 0; j < n; ++j) {
    m(j, j) = real(m(j, j));
    for (Index i = max(j - kWidth, 0); i < j; ++i) m(i, j) = conj(m(j, i));
  }
  return {a.block(kWidth, 0, n - kWidth, n - kWidth), tau};
}

// With I − VTVᴴ from the left and I − USUᴴ from the right, A becomes A − VYᴴ − XUᴴ, where Y = AᴴVT
// and X = (A − VYᴴ)·US. So A is rewritten only once for the two.
template <class T>
BandFactors<T> general_to_band(const View<T>& a, const BandMatrix<T>& m, const View<T>& p,
                               Workspace& lasting) {
  constexpr Index kWidth = BandMatrix<T>::kWidth;
  const Index n = a.cols;
  const BandFactors<T> factors{
      {a, lasting.take<T>(n)},
      {p.empty() ? p : p.block(kWidth, 0, n - kWidth, n - kWidth), lasting.take<T>(n)}};
  for (Index k = 0; k < n; k += kWidth) {
    const Index width = min(kWidth, n - k), next = k + width, rest = n - next;
    Workspace workspace;
    const View<T> r = column_major<T>(workspace, width, width);
    const Panel<T> left(workspace, a.block(k, k, a.rows - k, width), r, factors.left.tau + k);
    copy_adjoint(r, m.block(k, k, width, width));
    if (rest == 0) break;

    const Index count = min(width, rest);
    const View<T> yu = row_major<T>(workspace, rest, width + count), y = yu.col_range(0, width);
    gemm<T>(1, adjoint(a.from(k, next)), left.vt_rows, 0, y);
    const View<T> rows =
        p.empty() ? column_major<T>(workspace, rest, width) : p.block(next, k, rest, width);
    copy_adjoint(a.block(k, next, width, rest), rows);
    gemm<T>(-1, y, adjoint(left.v.row_range(0, width)), 1, rows);
    const Panel<T> right(workspace, rows, m.from(next, k), factors.right.tau + k);
    copy<T>(right.v, yu.from(0, width));

    const View<T> trailing = a.from(next, next), inner = row_major<T>(workspace, width, count);
    const View<T> vx = column_major<T>(workspace, trailing.rows, width + count);
    const View<T> v = vx.col_range(0, width), x = vx.from(0, width);
    copy<T>(left.v.from(width, 0), v);
    gemm<T>(1, adjoint(y), right.vt_rows, 0, inner);
    gemm<T>(-1, v, inner, 0, x);
    gemm<T>(1, trailing, right.vt, 1, x);
    gemm<T>(-1, vx, adjoint(yu), 1, trailing);
  }
  return factors;
}

#define LW_INSTANTIATE(T)                                                                       \
  template Reflectors<T> hermitian_to_band(const View<T>&, const BandMatrix<T>&, T*);           \
  template BandFactors<T> general_to_band(const View<T>&, const BandMatrix<T>&, const View<T>&, \
                                          Workspace&);
LW_FOR_EACH_SCALAR(LW_INSTANTIATE)

}  // namespace lanewise
