// The routes of a product, and the choice between them (`multiply`, at the end).
#include "blas/product.hpp"

#include <utility>

#include "blas/epilogue.hpp"
#include "blas/runs.hpp"
#include "core/tuning/products.hpp"
#include "kernels/matrix.hpp"
#include "kernels/zip.hpp"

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

// Whether rows are contiguous, or can be made so about as fast as they are read.
template <class T>
bool has_near_rows(const View<T>& a) {
  return a.has_contiguous_rows() || a.runs_along_rows() || can_zip(a.col_stride);
}

// A with contiguous rows: itself, or a copy in a corner of `room`.
template <class T>
Conjugable<T> staged(const Conjugable<T>& a, const View<T>& room) {
  if (!room.data) return a;
  const View<T> corner = room.block(0, 0, a.rows, a.cols);
  copy_on_this_thread<T>(a, corner);
  return {corner, a.conjugate};
}

template <class T>
View<T> room_to_stage(const Conjugable<T>& a, Index rows, Index cols, Workspace& workspace) {
  return a.has_contiguous_rows() ? View<T>() : row_major<T>(workspace, rows, cols);
}

template <class T>
bool suits_dots(const Product<T>& p) {
  if (!has_near_rows(p.a) || !tuning::prefers_dots<T>(p.c.cols, p.depth())) return false;
  return has_near_rows(p.b.t()) || tuning::copies_for_dots<T>(p.c.rows, p.c.cols);
}

// Few columns, and rows of A that lie along memory. A is read once.
template <class T>
void by_dot_products(const Product<T>& p) {
  const Index m = p.c.rows, n = p.c.cols, k = p.depth();
  constexpr Index kSlice = tuning::kDotSliceBytes / sizeof(T);
  const bool in_place = p.a.has_contiguous_rows();
  const bool reuses_b = m > kDotRows<T> || !in_place || !p.b.has_contiguous_cols();
  const Index most_depth = (reuses_b ? kSlice : tuning::kStreamedDotBytes / Index(sizeof(T))) /
                           (min(n, kDotCols) + (in_place ? 0 : min(m, kDotRows<T>)));
  const Index depth = k <= most_depth ? k : even_part(k, most_depth, kChunk<T>);
  // With several groups of columns, a band of A waits in L2 for the later ones.
  const Index band = !in_place       ? round_up(kSlice / 2 / depth + 1, kDotRows<T>)
                     : n <= kDotCols ? m
                                     : kDotRows<T>;
  const int team = team_for_product(p);
  const Index most_rows =
      max(Index(tuning::kMostTaskFlops / (tuning::kFlopsPerDotTerm * k * n)), kDotRows<T>);
  parallel_parts(m, team_part(m, most_rows, kDotRows<T>, team), team, [&](Index top, Index rows) {
    Workspace workspace;
    const View<T> for_a = room_to_stage(p.a, min(band, rows), depth, workspace);
    const View<T> for_b = room_to_stage(p.b.t(), n, depth, workspace);
    for (Index start = 0; start < k; start += depth) {
      Product<T> slice = p.block(top, 0, rows, n).slice(start, min(depth, k - start));
      slice.b = staged(slice.b.t(), for_b).t();
      for (Index i = 0; i < rows; i += band) {
        Product<T> part = slice.block(i, 0, min(band, rows - i), n);
        part.a = staged(part.a, for_a);
        run_down<Dots<T>>(part);
      }
    }
  });
}

template <class T>
bool suits_streaming(const Product<T>& p) {
  return (p.b.col_stride == 1 || p.b.runs_along_rows()) &&
         tuning::prefers_streaming<T>(p.c.rows, p.c.cols, p.depth(), p.c.has_contiguous_rows());
}

// The width of a first tile after which no load straddles two cache lines, if there is one. Where
// tiles start has no effect on their rounding.
template <class T>
Index columns_before_alignment(const Conjugable<T>& b) {
  const Index beyond = reinterpret_cast<std::uintptr_t>(b.data) % native::kBytes;
  const bool helps = beyond > 0 && beyond % sizeof(T) == 0 && b.row_stride % kChunk<T> == 0;
  return helps ? kTileCols<T> - beyond / sizeof(T) : 0;
}

// Few rows, and a B whose rows lie along memory. B is read once, a few rows at a time.
template <class T>
void by_streaming(const Product<T>& p) {
  const Index m = p.c.rows, n = p.c.cols, k = p.depth();
  const Index depth =
      max(tuning::streamed_depth(m), tuning::kStreamedBytes / (n * Index(sizeof(T))));
  const Index bytes = p.b.col_stride == 1 ? tuning::kStreamedBytes : tuning::kStagedRowBytes;
  const Index height = even_part(m, kTileRows<T>);
  const int team = team_for_product(p);
  const Index width = team_part(n, bytes / sizeof(T), kTileCols<T>, team);
  parallel_parts(n, width, team, [&](Index left, Index cols) {
    Workspace workspace;
    Product<T> part = p.block(0, left, m, cols);
    // Sums that are revisited are kept in aligned rows.
    const bool apart = k > depth || p.c.col_stride != 1;
    if (apart) part.c = row_major<T>(workspace, m, cols);
    if (apart && !is_zero(p.beta)) copy_on_this_thread<T>(p.c.col_range(left, cols), part.c);
    const View<T> for_b = room_to_stage(p.b, min(depth, k), cols, workspace);
    const Index head = apart && !for_b.data ? min(columns_before_alignment(part.b), cols) : 0;
    const Run along{(cols - head) / kTileCols<T>, 0, kTileCols<T>, kTileCols<T>};
    const Index tail = head + along.count * kTileCols<T>;
    for (Index start = 0; start < k; start += depth) {
      if (start % (tuning::kSlicesPerCheckpoint * depth) == 0) checkpoint();
      Product<T> slice = part.slice(start, min(depth, k - start));
      slice.b = staged(slice.b, for_b);
      for (Index i = 0; i < m; i += height) {
        const Index rows = min(height, m - i);
        if (head > 0) outer_tiles(slice.block(i, 0, rows, head), Run());
        outer_tiles(slice.block(i, head, rows, kTileCols<T>), along);
        if (tail < cols) outer_tiles(slice.block(i, tail, rows, cols - tail), Run());
      }
    }
    if (apart) copy_on_this_thread<T>(part.c, p.c.col_range(left, cols));
  });
}

template <class T>
bool suits_one_panel(const Product<T>& p) {
  if (p.c.cols == 1 && p.a.row_stride == 1 && p.c.row_stride == 1) return false;  // lanes go down A
  return tuning::fits_one_panel<T>(p.c.rows, p.c.cols, p.depth()) && p.c.has_contiguous_rows() &&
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
    const Run row_by_row{rows, p.a.row_stride, 0, p.c.row_stride};
    const bool narrow = 2 * p.c.cols <= kChunk<T>;
    const Index done = narrow ? permuted_products(p.block(top, 0, 1, p.c.cols), row_by_row) : 0;
    run_down<Outer<T>>(p.block(top + done, 0, rows - done, p.c.cols));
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
  parallel_parts(c.rows, tuning::kPartUnit, team, [&](Index i, Index rows) {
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

template <class T>
bool suits_short_slices(const Product<T>& p) {
  const Index span = max(p.a.col_stride, p.b.row_stride);
  return p.a.row_stride == 1 && p.b.col_stride == 1 && p.a.col_stride > 0 && p.b.row_stride > 0 &&
         span * Index(sizeof(T)) <= tuning::kShortRowBytes;
}

// XᵀY for tall X and Y with short rows. Nothing is packed: a slice of both stays in L2, while its
// tiles fetch the next.
template <class T>
void by_short_slices(const Product<T>& p, Band band) {
  const Index m = p.c.rows, n = p.c.cols, k = p.depth(), depth = tuning::kShortSlice;
  for (Index start = 0; start < k; start += depth) {
    checkpoint();
    const Product<T> slice = p.slice(start, min(depth, k - start));
    // A tile fetches as many bytes as one cache line of every row.
    const Index of_b = p.b.row_stride * sizeof(T),
                of_a = p.a.data == p.b.data ? 0 : p.a.col_stride * sizeof(T);
    Index fetched = start + depth < k ? 0 : of_a + of_b + kCacheLine;
    const auto next = [&]() -> Prefetch {
      const Index at = std::exchange(fetched, fetched + kCacheLine),
                  in_a = at - round_up(of_b, kCacheLine);
      if (in_a >= of_a) return {};
      const T* const rows = in_a < 0 ? slice.b.at(depth, 0) : slice.a.at(0, depth);
      return {rows + (in_a < 0 ? at : in_a) * depth / sizeof(T), kCacheLine};
    };
    for (Index j = 0; j < n; j += kTileCols<T>) {
      for (Index i = round_down(max(j - band.last, 0), kTileRows<T>); i < m; i += kTileRows<T>) {
        const Index rows = min(kTileRows<T>, m - i);
        const Index cols =
            min(min(kTileCols<T>, n - j), round_up(band.last + i + rows - j, kChunk<T>));
        outer_tiles(slice.block(i, j, rows, cols), Run(),
                    rows == kTileRows<T> ? next() : Prefetch());
      }
    }
  }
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
    if (by_short_side(part)) return;
    suits_short_slices(part) ? by_short_slices(part, band) : multiply_blocked(part, band);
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

}  // namespace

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
      by_parts_of_depth(m <= n ? p : p.t(), parts, band);  // lanes go along the longer side
    } else if (!by_short_side(p)) {
      if (takes_extras && !halved) return multiply_blocked(p, band, extras);
      multiply_blocked(p, band);
    }
    if (halved) mirror(p.c);
  }
  if (extras.epilogue) (*extras.epilogue)(p.c);
}

#define LW_INSTANTIATE(T) template void multiply(const Product<T>&, Extras<T>);
LW_FOR_EACH_SUM(LW_INSTANTIATE)

}  // namespace lanewise
