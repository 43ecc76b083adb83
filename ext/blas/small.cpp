// Runs of small products. The choice of tile is made once for a batch, and not for each matrix.
#include "blas/product.hpp"
#include "blas/sweeps.hpp"
#include "kernels/matrix.hpp"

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

// Copies the B of each product to row-major matrices that follow one another in `room`.
template <class T>
void gather_rows(Product<T>& p, Run& run, T* room) {
  const Index size = p.b.rows * p.b.cols, count = run.b == 0 ? 1 : run.count;
  const View<T> first{room, p.b.rows, p.b.cols, p.b.cols, 1};
  if (size <= 4 * kChunk<T>) {
    for (Index i = 0; i < first.rows; ++i) {
      for (Index j = 0; j < first.cols; ++j) {
        const T* const from = p.b.at(i, j);
        for (Index s = 0, step = run.b; s < count; ++s) first.at(i, j)[s * size] = from[s * step];
      }
    }
  } else {
    for (Index s = 0; s < count; ++s) {
      copy_on_this_thread<T>(p.along(run, s).b,
                             {room + s * size, first.rows, first.cols, first.cols, 1});
    }
  }
  p.b = {first, p.b.conjugate};
  if (run.b != 0) run.b = size;
}

template <class T>
Index bytes_of(const Product<T>& p) {
  return ((p.c.rows + p.c.cols) * p.depth() + p.c.rows * p.c.cols) * sizeof(T);
}

}  // namespace

template <class T>
void multiply_small(const Product<T>& first, const Run& whole) {
  const Index m = first.c.rows, n = first.c.cols;
  const bool dots = first.a.has_contiguous_rows() && first.b.has_contiguous_cols() &&
                    min(m, n) <= 2 && tuning::prefers_dots<T>(min(m, n), first.depth());
  const Index batch = whole.count == 1 ? 1 : max(tuning::kBatchBytes / bytes_of(first), 1);
  const Index done = whole.count >= tuning::kLeastTinyRun ? tiny_products(first, whole) : 0;
  for (Index start = done; start < whole.count; start += batch) {
    Product<T> p = first.along(whole, start);
    Run run{min(batch, whole.count - start), whole.a, whole.b, whole.c};
    if (dots) {
      if (m < n) p = p.t(), run = {run.count, run.b, run.a, run.c};
      run_through<Dots<T>>(p, run);
      continue;
    }
    Workspace workspace;
    if (!p.b.has_contiguous_rows()) gather_rows(p, run, workspace.take<T>(batch, p.depth() * n));
    run_through<Outer<T>>(p, run);
  }
}

#define LW_INSTANTIATE(T) template void multiply_small(const Product<T>&, const Run&);
LW_FOR_EACH_SUM(LW_INSTANTIATE)

}  // namespace lanewise
