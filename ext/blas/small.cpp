// Runs of small products. The choice of tile is made once for a batch, and not for each matrix.
#include "blas/product.hpp"
#include "blas/runs.hpp"
#include "kernels/matrix.hpp"
#include "kernels/zip.hpp"

namespace lanewise {
namespace {

// Covers every C of a batch with tiles that run through it, or down each C if those runs are
// longer.
template <class Tiles, class T>
LW_INLINE void run_through(const Product<T>& p, const Run& batch) {
  const Index m = p.c.rows, n = p.c.cols;
  if (m / Tiles::kRows >= batch.count) {
    for (Index s = 0; s < batch.count; ++s) run_down<Tiles>(p.along(batch, s));
    return;
  }
  for (Index i = 0; i < m; i += Tiles::kRows) {
    for (Index j = 0; j < n; j += Tiles::kCols) {
      Tiles::run(p.block(i, j, min(Tiles::kRows, m - i), min(Tiles::kCols, n - j)), batch);
    }
  }
}

// Cᵀ = BᵀAᵀ, for every product of a run.
template <class T>
LW_INLINE void transpose(Product<T>& p, Run& run) {
  p = p.t();
  run = {run.count, run.b, run.a, run.c};
}

template <class T>
Index bytes_of(const Product<T>& p) {
  return ((p.c.rows + p.c.cols) * p.depth() + p.c.rows * p.c.cols) * sizeof(T);
}

// Matrices that continue one another's rows are copied side by side, as one.
template <class T>
Conjugable<T> with_contiguous_rows(const Conjugable<T>& x, Index count, Index& step,
                                   Workspace& workspace) {
  if (x.has_joined_rows() || step != x.cols * x.col_stride || step == 0) {
    return dense_copies(x, count, step, workspace);
  }
  const View<T> all = row_major<T>(workspace, x.rows, count * x.cols);
  copy_on_this_thread<T>({x.data, x.rows, all.cols, x.row_stride, x.col_stride}, all);
  step = x.cols;
  return {all.col_range(0, x.cols), x.conjugate};
}

}  // namespace

// The stack is seen as one long matrix where strides allow, since tiny ones copy slowly.
template <class T>
Conjugable<T> dense_copies(const Conjugable<T>& x, Index count, Index& step, Workspace& workspace) {
  const Index m = x.rows, n = x.cols, given = step;
  if (given == 0) count = 1;
  const View<T> all = joined_rows<T>(workspace, count, m * n);  // each matrix is a row
  if (x.has_joined_rows() || n == 1) {
    copy_on_this_thread<T>({x.data, count, m * n, given, n == 1 ? x.row_stride : x.col_stride},
                           all);
  } else if (count >= m || (count > 1 && distance(given) < distance(x.row_stride))) {
    for (Index i = 0; i < m; ++i) {
      copy_on_this_thread<T>({x.at(i, 0), count, n, given, x.col_stride}, all.col_range(i * n, n));
    }
  } else {
    for (Index s = 0; s < count; ++s) {
      copy_on_this_thread<T>({x.data + s * given, m, n, x.row_stride, x.col_stride},
                             {all.at(s, 0), m, n, n, 1});
    }
  }
  if (given != 0) step = m * n;
  return {View<T>{all.data, m, n, n, 1}, x.conjugate};
}

template <class T>
void multiply_small(const Product<T>& first, const Run& whole) {
  const Index m = first.c.rows, n = first.c.cols;
  const auto along_depth = [](const Conjugable<T>& x) {
    return x.has_contiguous_rows() || can_zip(x.col_stride);
  };
  const bool dots = along_depth(first.a) && along_depth(first.b.t()) &&
                    min(m, n) <= tuning::kSmallDotSide &&
                    tuning::prefers_dots<T>(min(m, n), first.depth());
  const Index batch = whole.count == 1 ? 1 : max(tuning::kSmallBatchBytes / bytes_of(first), 1);
  const Index done = whole.count >= tuning::kLeastPermutedRun ? permuted_products(first, whole) : 0;
  for (Index start = done; start < whole.count; start += batch) {
    Product<T> p = first.along(whole, start);
    Run run{min(batch, whole.count - start), whole.a, whole.b, whole.c};
    Workspace workspace;
    if (dots) {
      if (!p.a.has_contiguous_rows()) p.a = with_contiguous_rows(p.a, run.count, run.a, workspace);
      if (!p.b.has_contiguous_cols())
        p.b = with_contiguous_rows(p.b.t(), run.count, run.b, workspace).t();
      if (m < n) transpose(p, run);
      run_through<Dots<T>>(p, run);
      continue;
    }
    if (n == 1 && m > 1 && p.a.row_stride == 1 && p.c.row_stride == 1) transpose(p, run);
    if (!p.b.has_contiguous_rows()) p.b = with_contiguous_rows(p.b, run.count, run.b, workspace);
    run_through<Outer<T>>(p, run);
  }
}

#define LW_INSTANTIATE(T)                                      \
  template void multiply_small(const Product<T>&, const Run&); \
  template Conjugable<T> dense_copies(const Conjugable<T>&, Index, Index&, Workspace&);
LW_FOR_EACH_SUM(LW_INSTANTIATE)

}  // namespace lanewise
