// The routes of a product, and the choice between them (`multiply`, at the end).
#include "blas/product.hpp"

#include "core/tuning/products.hpp"
#include "kernels/matrix.hpp"

namespace lanewise {
namespace {

using tuning::kDotCols;
using tuning::kDotRows;
using tuning::kTileCols;
using tuning::kTileRows;

// A product with a short side waits on memory, not on arithmetic.
template <class T>
int team_for_product(const Product<T>& p) {
  const double entries = double(p.c.rows + p.c.cols) * p.depth();
  return team_for(p.flops() + entries * sizeof(T) * tuning::kFlopsPerByte);
}

// Equal parts of `total`, of at most about `most`, in a number that the team shares evenly.
Index team_part(Index total, Index most, Index unit, int team) {
  return round_up(ceil_div(total, round_up(ceil_div(total, most), team)), unit);
}

template <class T>
bool suits_dots(const Product<T>& p) {
  if (!p.a.has_contiguous_rows() || !tuning::prefers_dots<T>(p.c.cols, p.depth())) return false;
  return p.b.has_contiguous_cols() || (p.c.cols <= tuning::kCopiedForDots<T> && p.c.rows >= 16);
}

// Few columns, and rows of A that lie along the depth. A is read once, where it is.
template <class T>
void by_dot_products(const Product<T>& p) {
  const Index m = p.c.rows, n = p.c.cols, k = p.depth();
  const Index most_depth = max(tuning::kDotSliceBytes / Index(sizeof(T)) / min(n, kDotCols), 1);
  const Index depth = k <= most_depth ? k : even_part(k, most_depth, kChunk<T>);
  // With several groups of columns, a band of A waits in L2 for the later ones.
  const Index band = n <= kDotCols ? m : kDotRows<T>, width = even_part(n, kDotCols);
  const int team = team_for_product(p);
  const Index most_rows = max(Index(tuning::kMostTaskFlops / (16.0 * k * n)), kDotRows<T>);
  parallel_parts(m, team_part(m, most_rows, kDotRows<T>, team), team, [&](Index top, Index rows) {
    Workspace workspace;
    const bool copies = !p.b.has_contiguous_cols();
    const View<T> room = copies ? column_major<T>(workspace, depth, n) : View<T>();
    for (Index start = 0; start < k; start += depth) {
      Product<T> slice = p.block(top, 0, rows, n).slice(start, min(depth, k - start));
      if (copies) {
        copy_on_this_thread<T>(slice.b, room.row_range(0, slice.depth()));
        slice.b = {room.row_range(0, slice.depth()), p.b.conjugate};
      }
      for (Index i = 0; i < rows;) {
        const Index height = min(kDotRows<T>, rows - i);
        const Run down{max(min(band, rows - i) / kDotRows<T>, 1), height * p.a.row_stride, 0,
                       height * p.c.row_stride};
        for (Index j = 0; j < n; j += width) {
          dot_tiles(slice.block(i, j, height, min(width, n - j)), down);
        }
        i += down.count * height;
      }
    }
  });
}

template <class T>
bool suits_streaming(const Product<T>& p) {
  return p.c.rows <= tuning::kStreamedRows<T> && p.b.col_stride == 1 &&
         p.c.cols > 2 * kTileCols<T> && p.depth() * p.c.cols * Index(sizeof(T)) > caches().l1;
}

// Few rows, and a B with contiguous rows. B is read once, where it is, a few rows at a time.
template <class T>
void by_streaming(const Product<T>& p) {
  const Index m = p.c.rows, n = p.c.cols, k = p.depth(), depth = tuning::streamed_depth(m);
  const Index height = even_part(m, kTileRows<T>);
  const int team = team_for_product(p);
  const Index width = team_part(n, tuning::kStreamedBytes / sizeof(T), kTileCols<T>, team);
  parallel_parts(n, width, team, [&](Index left, Index cols) {
    Workspace workspace;
    Product<T> part = p.block(0, left, m, cols);
    part.c = row_major<T>(workspace, m, cols);
    if (!is_zero(p.beta)) copy_on_this_thread<T>(p.c.col_range(left, cols), part.c);
    const Index whole = round_down(cols, kTileCols<T>);
    const Run along{cols / kTileCols<T>, 0, kTileCols<T>, kTileCols<T>};
    for (Index start = 0; start < k; start += depth) {
      if (start % (256 * depth) == 0) checkpoint();
      const Product<T> slice = part.slice(start, min(depth, k - start));
      for (Index i = 0; i < m; i += height) {
        const Index rows = min(height, m - i);
        outer_tiles(slice.block(i, 0, rows, kTileCols<T>), along);
        if (whole < cols) outer_tiles(slice.block(i, whole, rows, cols - whole), Run());
      }
    }
    copy_on_this_thread<T>(part.c, p.c.col_range(left, cols));
  });
}

template <class T>
bool suits_one_panel(const Product<T>& p) {
  return p.c.cols <= kTileCols<T> && p.depth() * p.c.cols * Index(sizeof(T)) <= caches().l1 / 2 &&
         p.c.rows > tuning::kStreamedRows<T> && p.c.has_contiguous_rows() &&
         (p.a.col_stride == 1 || p.depth() <= tuning::streamed_depth(kTileRows<T>));
}

// Few columns and a short depth: B stays in L1, and the tiles run down C.
template <class T>
void by_one_panel(Product<T> p) {
  Workspace workspace;
  const View<T> panel = row_major<T>(workspace, p.depth(), p.c.cols);
  copy_on_this_thread<T>(p.b, panel);
  p.b = {panel, p.b.conjugate};
  const int team = team_for_product(p);
  const Index part = team_part(p.c.rows, tuning::kMostPanelRows, kTileRows<T>, team);
  parallel_parts(p.c.rows, part, team, [&](Index top, Index rows) {
    const Index whole = round_down(rows, kTileRows<T>);
    const Run down{rows / kTileRows<T>, kTileRows<T> * p.a.row_stride, 0,
                   kTileRows<T> * p.c.row_stride};
    outer_tiles(p.block(top, 0, kTileRows<T>, p.c.cols), down);
    if (whole < rows) outer_tiles(p.block(top + whole, 0, rows - whole, p.c.cols), Run());
  });
}

// Whether C is AAᵀ times a number.
template <class T>
bool is_symmetric(const Product<T>& p) {
  return p.a.data == p.b.data && p.a.rows == p.b.cols && p.a.row_stride == p.b.col_stride &&
         p.a.col_stride == p.b.row_stride && p.a.conjugate == p.b.conjugate && is_zero(p.beta);
}

// Copies the lower triangle over the upper.
template <class T>
void mirror(const View<T>& c) {
  const int team = team_for_bytes(double(c.rows) * c.cols * sizeof(T));
  parallel_parts(c.rows, 16, team, [&](Index i, Index rows) {
    copy_on_this_thread<T>(c.block(i + rows, i, c.rows - i - rows, rows).t(),
                           c.block(i, i + rows, rows, c.rows - i - rows));
    for (Index r = i; r < i + rows; ++r) {
      for (Index j = r + 1; j < i + rows; ++j) c(r, j) = c(j, r);
    }
  });
}

// Takes a route for a short side, if one suits. Each is written for one way round, and serves the
// other through Cᵀ = BᵀAᵀ.
template <class T>
bool by_short_side(const Product<T>& p) {
  const Product<T> tall = p.c.rows >= p.c.cols ? p : p.t();
  if (suits_dots(tall)) {
    by_dot_products(tall);
  } else if (suits_streaming(tall.t())) {
    by_streaming(tall.t());
  } else if (suits_one_panel(tall)) {
    by_one_panel(tall);
  } else {
    return false;
  }
  return true;
}

// A long depth, in parts whose products are added in a fixed order.
template <class T>
void by_parts_of_depth(const Product<T>& p, Index parts, Band band) {
  const Index m = p.c.rows, n = p.c.cols, depth = round_up(ceil_div(p.depth(), parts), kChunk<T>);
  parts = ceil_div(p.depth(), depth);
  Workspace workspace;
  const View<T> terms = row_major<T>(workspace, parts, round_up(m * n, kChunk<T>));
  const auto term = [&](Index part) { return View<T>{terms.at(part, 0), m, n, n, 1}; };
  // With too few parts for the team, each in turn takes all of it, if it can.
  int team = team_for_product(p);
  if (parts < team && max(m, n) >= parts * tuning::kLeastTaskRows) team = 1;
  parallel_parts(p.depth(), depth, team, [&](Index start, Index count) {
    const Product<T> slice = p.slice(start, count),
                     part{1, slice.a, slice.b, 0, term(start / depth)};
    if (band.last == 0) set_zero(m * n, part.c.data);
    if (!by_short_side(part)) multiply_blocked(part, band);
  });
  const Index reals = m * n * kParts<T>;
  for (Index part = 1; part < parts; ++part) {
    axpy(reals, Base<T>(1), as_reals(terms.at(part, 0)), as_reals(terms.data));
  }
  for (Index i = 0; i < m; ++i) {
    for (Index j = 0; j < n; ++j) {
      const T sum = times(p.alpha, term(0)(i, j));
      p.c(i, j) = is_zero(p.beta) ? sum : sum + times(p.beta, p.c(i, j));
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

template <class T>
LW_INLINE void for_tiles(const Product<T>& p, Index height, Index width, auto body) {
  for (Index i = 0; i < p.c.rows; i += height) {
    for (Index j = 0; j < p.c.cols; j += width) {
      body(p.block(i, j, min(height, p.c.rows - i), min(width, p.c.cols - j)));
    }
  }
}

}  // namespace

template <class T>
void multiply_small(const Product<T>& first, const Run& whole) {
  const Index m = first.c.rows, n = first.c.cols;
  const bool dots = first.a.has_contiguous_rows() && first.b.has_contiguous_cols() &&
                    min(m, n) <= 2 && tuning::prefers_dots<T>(min(m, n), first.depth());
  const Index batch = whole.count == 1 ? 1 : max(tuning::kBatchBytes / bytes_of(first), 1);
  for (Index start = 0; start < whole.count; start += batch) {
    Product<T> p = first.along(whole, start);
    Run run{min(batch, whole.count - start), whole.a, whole.b, whole.c};
    if (dots) {
      if (m < n) p = p.t(), run = {run.count, run.b, run.a, run.c};
      for_tiles(p, kDotRows<T>, kDotCols, [&](const Product<T>& tile) { dot_tiles(tile, run); });
      continue;
    }
    Workspace workspace;
    if (!p.b.has_contiguous_rows()) gather_rows(p, run, workspace.take<T>(batch, p.depth() * n));
    for_tiles(p, kTileRows<T>, kTileCols<T>,
              [&](const Product<T>& tile) { outer_tiles(tile, run); });
  }
}

template <class T>
void multiply(const Product<T>& p, Extras<T> extras) {
  const Index m = p.c.rows, n = p.c.cols, k = p.depth();
  const bool takes_extras = p.c.has_contiguous_rows();
  if (p.c.empty() || k == 0 || is_zero(p.alpha)) {
    multiply_blocked(p);
  } else if (tuning::is_small_product<T>(m, n, k) && takes_extras) {
    multiply_small(p, Run());
  } else if (extras.panels && takes_extras && n >= kChunk<T>) {
    return multiply_blocked(p, Band(), extras);
  } else {
    const bool halved =
        is_symmetric(p) && n >= tuning::kSymmetricOrder && k >= tuning::kSymmetricDepth;
    const Band band = halved ? Band::of(Triangle::kLower) : Band();
    if (const Index parts = tuning::depth_parts<T>(m, n, k); parts > 1) {
      by_parts_of_depth(p, parts, band);
    } else if (!by_short_side(p)) {
      if (takes_extras && !halved) return multiply_blocked(p, band, extras);
      multiply_blocked(p, band);
    }
    if (halved) mirror(p.c);
  }
  if (extras.finish) (*extras.finish)(0, 0, p.c);
}

#define LW_INSTANTIATE(T)                               \
  template void multiply(const Product<T>&, Extras<T>); \
  template void multiply_small(const Product<T>&, const Run&);
LW_FOR_EACH_SUM(LW_INSTANTIATE)

}  // namespace lanewise
