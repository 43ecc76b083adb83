// Where no instruction takes a narrow format as it is, blocks of it are widened, in cache, and go
// through the ordinary routes.
#include "blas/narrow.hpp"

#include "blas/product.hpp"
#include "blas/tiling.hpp"
#include "blas/words.hpp"
#include "kernels/matrix.hpp"

namespace lanewise {
namespace {

// A copy that is laid out the same way.
template <class T>
View<T> widened(const Grid& a, Workspace& workspace) {
  if (a.is_column_major()) return widened<T>(a.t(), workspace).t();
  const View<T> copy = a.cols < tuning::kLeastFusedRun ? joined_rows<T>(workspace, a.rows, a.cols)
                                                       : row_major<T>(workspace, a.rows, a.cols);
  widen(a, copy);
  return copy;
}

// The same for `count` matrices that are `step` apart, which becomes the step between the copies.
template <class T>
View<T> widened(const Grid& a, Index count, Index& step, Workspace& workspace) {
  if (a.is_column_major()) return widened<T>(a.t(), count, step, workspace).t();
  if (step == 0) return widened<T>(a, workspace);
  const Index size = a.rows * a.cols;
  T* const room = workspace.take<T>(count, size);
  if (a.rows == 1 || a.row_stride == a.cols * a.col_stride) {  // each matrix is a row
    widen({a.data, count, size, step, a.col_stride, a.format}, View<T>{room, count, size, size, 1});
  } else {
    for (Index i = 0; i < a.rows; ++i) {  // row i of every matrix
      widen({a.block(i, 0, 1, a.cols).data, count, a.cols, step, a.col_stride, a.format},
            View<T>{room + i * a.cols, count, a.cols, size, 1});
    }
  }
  step = size;
  return {room, a.rows, a.cols, a.cols, 1};
}

bool fuses(const Grid& a) {
  if (a.col_stride == 1) return a.cols >= tuning::kLeastFusedRun;
  return a.row_stride == 1 && a.rows >= tuning::kLeastFusedRun;
}

// The blocks depend on the shape alone, since they decide the routes and so the rounding.
template <class T>
void by_widening(const Grid& a, const Grid& b, const Finish<T>& finish) {
  const Index m = a.rows, n = b.cols, k = a.cols;
  const bool short_runs = (m == 1 ? b.t() : a).is_column_major() || k < tuning::kLeastFusedRun;
  const Index side =
      min(m, n) == 1 && short_runs ? tuning::kWidenedVectorSide : tuning::kWidenedSide;
  const auto parts = [&](Index length, Index other) {
    const bool halves =
        length > side || (length >= other && double(m) * n * k > tuning::kLeastHalvedTerms);
    return halves ? round_up(ceil_div(length, side), 2) : 1;
  };
  const Tiling tiling{{m, tuning::kTileRows<T>, parts(m, n)}, {n, kChunk<T>, parts(n, m + 1)}};
  const Index most_depth =
      tuning::kWidenedEntries / max(min(m, side) + min(n, side), tuning::kLeastWidenedLines);
  const Index depth = even_part(max(k, 1), most_depth, kChunk<T>);
  const int team = team_for((double(m) * n + tuning::kTermsPerWidening * (m + n)) * k);
  const bool symmetric = a.data == b.data && m == n && m > 1;  // only if all blocks round alike
  tiling.run(team, [&](Index i, Index j, Index rows, Index cols) {
    Workspace workspace;
    const View<T> sums = min(m, n) == 1 || cols < tuning::kLeastFusedRun
                             ? joined_rows<T>(workspace, rows, cols)
                             : row_major<T>(workspace, rows, cols);
    if (k == 0 || min(m, n) == 1) set_zero(sums);
    for (Index start = 0; start < k; start += depth) {
      checkpoint();
      Workspace copies;
      const Index terms = min(depth, k - start);
      const Grid left = a.block(i, start, rows, terms), right = b.block(start, j, terms, cols);
      if (n == 1 && fuses(left)) {
        add_product(left, widened<T>(right, copies).data, sums.data);
      } else if (m == 1 && fuses(right.t())) {
        add_product(right.t(), widened<T>(left, copies).data, sums.data);
      } else {
        const Product<T> p{1, widened<T>(left, copies), widened<T>(right, copies), T(start > 0),
                           sums};
        symmetric ? multiply_blocked(p) : multiply(p);
      }
      if (a.format == Format::kBool && k >> 32) {  // a count must not wrap round to false
        for (Index s = 0; s < rows * cols; ++s)
          sums(s / cols, s % cols) = sums(s / cols, s % cols) != 0;
      }
    }
    finish(i, j, sums);
  });
}

}  // namespace

template <class T>
void multiply_narrow(const Grid& a, const Grid& b, const Word* panels, const Finish<T>& finish) {
  const bool repaid = panels || tuning::repays_words(a.rows, b.cols, a.cols);
  if (repaid && fits_words(a) && (panels || fits_words(b))) {
    return multiply_words(a, b, panels, finish);
  }
  by_widening(a, b, finish);
}

template <class T>
View<T> multiply_small_narrow(const Grid& a, const Grid& b, const Run& run, Workspace& workspace) {
  const Index m = a.rows, n = b.cols;
  Run copies{run.count, run.a, run.b, m * n};
  const View<T> wide_a = widened<T>(a, run.count, copies.a, workspace);
  const View<T> wide_b = widened<T>(b, run.count, copies.b, workspace);
  const View<T> sums{workspace.take<T>(run.count, m * n), run.count * m, n, n, 1};
  multiply_small<T>({1, wide_a, wide_b, 0, sums.row_range(0, m)}, copies);
  return sums;
}

#define LW_INSTANTIATE(T)                                                                 \
  template void multiply_narrow(const Grid&, const Grid&, const Word*, const Finish<T>&); \
  template View<T> multiply_small_narrow(const Grid&, const Grid&, const Run&, Workspace&);
LW_INSTANTIATE(float)
LW_INSTANTIATE(Word)

}  // namespace lanewise
