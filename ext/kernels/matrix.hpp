// Whole-matrix operations that only move or scan data. Large matrices are spread over the threads.
#pragma once

#include <atomic>

#include "core/tuning/storage.hpp"
#include "core/view.hpp"
#include "kernels/vector.hpp"

namespace lanewise {

// The threads for a pass over a matrix, and the least number of parts. Even one thread takes a huge
// matrix in parts, between which it can be interrupted.
struct Pass {
  int team;
  Index parts;

  template <class E>
  LW_INLINE explicit Pass(const View<E>& a) {
    const double bytes = double(a.rows) * a.cols * sizeof(E);
    team = team_for_bytes(bytes);
    parts = max(team > 1 ? tuning::kPartsPerThread * team : 1,
                Index(bytes / tuning::kLongestPassBytes));
  }
};

// body(j, width) for blocks of a's columns; in parallel if a is large.
template <class E>
LW_INLINE void for_column_blocks(const View<E>& a, auto body) {
  if constexpr (ScalarElement<std::remove_const_t<E>>) {
    if (const auto [team, parts] = Pass(a); parts > 1) {
      return parallel_parts(a.cols, round_up(ceil_div(a.cols, parts), tuning::kPartUnit), team,
                            body);
    }
  }
  body(Index(0), a.cols);
}

// body(j, column) for each column of a.
template <class E>
LW_INLINE void for_columns(const View<E>& a, auto body) {
  for_column_blocks(a, [&](Index first, Index width) {
    for (Index j = first; j < first + width; ++j) body(j, a.data + j * a.col_stride);
  });
}

// body(i, j, block) for blocks that cover a, with corner (i, j); in parallel if a is large. A
// squarish matrix is split into the panels of a factorisation, so that each stays in one thread's
// cache.
template <class E>
LW_INLINE void for_blocks(const View<E>& a, auto body) {
  if constexpr (ScalarElement<E>) {
    if (const auto [team, parts] = Pass(a); parts > 1) {
      const Index side = min(a.rows, a.cols), length = max(a.rows, a.cols);
      // One that no cache holds goes along memory, or its first panel would fault in every page.
      const bool squarish = length < 2 * side,
                 panels = squarish && parts <= tuning::kPartsPerThread * team;
      const bool by_rows = squarish ? !panels && a.has_contiguous_rows() : a.rows > a.cols;
      const Index part = panels ? tuning::panel_width<E>(side)
                                : round_up(ceil_div(length, parts), tuning::kPartUnit);
      return parallel_parts(by_rows ? a.rows : a.cols, part, team, [&](Index start, Index size) {
        by_rows ? body(start, Index(0), a.row_range(start, size))
                : body(Index(0), start, a.col_range(start, size));
      });
    }
  }
  body(Index(0), Index(0), a);
}

// Whether it is a's transpose that has contiguous columns, or longer ones if both do.
template <class E>
LW_INLINE bool lies_by_rows(const View<E>& a) {
  return !a.has_contiguous_cols() || (a.rows == 1 && a.col_stride == 1);
}

template <class E>
LW_INLINE View<E> along_memory(const View<E>& a) {
  return lies_by_rows(a) ? a.t() : a;
}

// to ← from, for any strides. The two must not overlap.
template <ScalarElement T>
void copy(const Input<T>& from, const View<T>& to);

template <ScalarElement T>
void copy_on_this_thread(const Input<T>& from, const View<T>& to);

template <LaneElement E>
void copy(const Input<E>& from, const View<E>& to) {
  for (Index j = 0; j < to.cols; ++j) {
    for (Index i = 0; i < to.rows; ++i) to(i, j) = from(i, j);
  }
}

// body(j, columns) for blocks of a's columns, from j on, which it may write as contiguous ones
// whatever a's strides; and read too, if `reads`. Each costs about `passes` copies.
template <ScalarElement T>
void for_contiguous_columns(const View<T>& a, bool reads, double passes, auto body) {
  const bool staged = !a.has_contiguous_cols();
  const int team = team_for_bytes(passes * a.rows * a.cols * sizeof(T));
  parallel_parts(a.cols, tuning::kStagedColumns<T>, team, [&](Index first, Index width) {
    Workspace workspace;
    const View<T> part = a.col_range(first, width);
    const View<T> columns = staged ? column_major<T>(workspace, a.rows, width) : part;
    if (staged && reads) copy_on_this_thread<T>(part, columns);
    body(first, columns);
    if (staged) copy_on_this_thread<T>(columns, part);
  });
}

// Only one triangle, diagonal included; entries just beyond it may be copied too.
template <ScalarElement T>
void copy_triangle(Triangle triangle, const Input<T>& from, const View<T>& to);

// ---- the rest need contiguous rows or contiguous columns

// body(length, start) for contiguous runs that cover a band of the matrix, on this thread.
template <class E>
LW_INLINE void for_runs(const View<E>& matrix, Band band, auto body) {
  const View<E> a = along_memory(matrix);
  if (lies_by_rows(matrix)) band = band.t();
  if (a.col_stride == a.rows && band.first <= -a.rows && band.last >= a.cols) {
    return body(a.rows * a.cols, a.data);
  }
  for (Index j = max(band.first, 0); j < min(a.cols, band.last + a.rows); ++j) {
    const Index top = max(j - band.last, 0);
    body(min(j - band.first + 1, a.rows) - top, a.data + j * a.col_stride + top);
  }
}

// a ← f(a) on a band, chunk by chunk.
template <class E>
LW_INLINE void transform(const View<E>& a, Band band, auto f) {
  for_blocks(a, [&](Index i, Index j, const View<E>& block) {
    for_runs(block, band.from(i, j), [&](Index n, E* x) LW_INLINE_LAMBDA { transform(n, x, f); });
  });
}

template <class E>
void set_zero(const View<E>& a, Band band = {}) {
  transform(a, band, [](Chunk<E>) { return zero_chunk<E>(); });
}

// Zeroes all that lies outside a triangle and the diagonal.
template <class E>
LW_INLINE void keep_triangle(Triangle triangle, const View<E>& a) {
  set_zero(a, Band::outside(triangle));
}

template <class E>
void set_identity(const View<E>& a) {
  set_zero(a);
  for (Index i = 0; i < min(a.rows, a.cols); ++i) a(i, i) = 1;
}

template <class E>
void scale(Real<E> alpha, const View<E>& a) {
  transform(a, Band(), [alpha](Chunk<E> c) { return c * alpha; });
}

template <class E>
void conjugate(const View<E>& a) {
  if constexpr (kIsComplex<E>) transform(a, Band(), [](Chunk<E> c) { return conj(c); });
}

// The largest |re| or |im| in a band; NaN if any is.
template <class E>
Real<E> largest_magnitude(const View<E>& a, Band band = {}) {
  const auto scan = [&](Index i, Index j, const View<E>& block) {
    Largest<E> largest;
    for_runs(block, band.from(i, j), [&](Index n, E* x) LW_INLINE_LAMBDA { largest.add(n, x); });
    return largest.value();
  };
  if constexpr (LaneElement<E>) {
    return scan(0, 0, a);
  } else {
    std::atomic<Real<E>> largest = 0;
    for_blocks(a, [&](Index i, Index j, const View<E>& block) {
      const Real<E> found = scan(i, j, block);
      for (Real<E> seen = largest;
           !largest.compare_exchange_weak(seen, max_magnitude(seen, found));) {
      }
    });
    return largest;
  }
}

template <class E>
LW_INLINE Real<E> largest_magnitude(Triangle triangle, const View<E>& a) {
  return largest_magnitude(a, Band::of(triangle));
}

// The largest magnitude in each column of a matrix with contiguous rows.
template <class E>
class ColumnSizes {
 public:
  LW_INLINE ColumnSizes(Workspace& workspace, const View<E>& a)
      : sizes_(workspace.take<E>(a.cols)) {
    using V = Real<E>;
    if (a.cols == 1) {
      sizes_[0] = largest_magnitude(a);
      return;
    }
    for_chunks<V>(a.cols * kParts<E>, [&](Index j, auto extent) LW_INLINE_LAMBDA {
      Chunk<V> largest = 0;
      for (Index i = 0; i < a.rows; ++i) {
        largest = max_magnitude(largest, load(as_reals(a.at(i, 0)) + j, extent));
      }
      store(as_reals(sizes_) + j, largest, extent);
    });
  }

  LW_INLINE Real<E> operator[](Index j) const {
    return max_magnitude(real(sizes_[j]), imag(sizes_[j]));
  }

 private:
  E* sizes_;
};

}  // namespace lanewise
