// Reductions of one matrix that pass over it once in each step, and what the two have in common.
//
// A sweep works on whole, aligned chunks, in blocks of as many columns as a chunk has entries. The
// matrix is padded with zeros and the vectors are zero wherever the step does not reach, so nothing
// is masked.
#pragma once

#include "core/tuning/spectral.hpp"
#include "kernels/matrix.hpp"
#include "kernels/matvec.hpp"
#include "kernels/transpose.hpp"
#include "spectral/bidiagonalize.hpp"

namespace lanewise {

// As tridiagonalize and bidiagonalize, for an A that fills a cache line with each column. Its
// padding is used, so it is a whole matrix from column_major, not a block of one. P is kept only on
// request.
template <ScalarElement T>
Reflectors<T> tridiagonalize_in_sweeps(const View<T>& a, Real<T>* d, Real<T>* e, T* tau);

template <ScalarElement T>
Bidiagonal<T> bidiagonalize_in_sweeps(const View<T>& a, bool keep_right, Workspace& workspace);

// A matrix with zeros below it, down to a whole chunk, and to the right of it.
template <class T>
struct Padded : View<T> {
  T* zeros;

  Padded(const View<T>& a, Workspace& workspace)
      : View<T>(a.row_range(0, round_up(a.rows, kChunk<T>))), zeros(workspace.take<T>(this->rows)) {
    set_zero(this->rows, zeros);
    for (Index j = 0; j < a.cols; ++j) set_zero(this->rows - a.rows, a.at(a.rows, j));
  }

  LW_INLINE T* column(Index j) const {
    return j < this->cols ? this->data + j * this->col_stride : zeros;
  }
};

// Zeroes the entries before x[end] in its chunk. x is aligned.
template <class T>
LW_INLINE void clear_before(Index end, T* x) {
  using V = Vec<Base<T>>;
  T* const start = x + round_down(end, kChunk<T>);
  const auto stays = V::iota() >= V(Base<T>(end % kChunk<T> * kParts<T>));
  store(start, Chunk<T>{select(stays, as_vec(load(start)), V(0))});
}

// The totals of a block's dot products, as one chunk.
template <class T>
LW_INLINE Chunk<T> totals(const DotProduct<T> (&dots)[kChunk<T>]) {
  Vec<Base<T>> parts[kChunk<T> * kParts<T>];
  LW_UNROLL for (int c = 0; c < kChunk<T>; ++c) {
    parts[c * kParts<T>] = real(dots[c].sum);
    if constexpr (kIsComplex<T>) parts[2 * c + 1] = dots[c].sum.im * Chunk<T>::alternating(1, -1);
  }
  return {sums_of_lanes<kChunk<T> * kParts<T>>(parts)};
}

// The columns left … right − 1, in whole blocks, that one part of a sweep visits. Every other step
// runs backwards, so as to start with what is still in cache.
struct Route {
  Index left, right;
  bool backwards;
};

// Asks for x[first … end − 1] all at once. Another core has just written it, and to find that out
// line by line takes longer than a sweep of a matrix in L2.
template <class T>
LW_INLINE void fetch(const T* x, Index first, Index end) {
  prefetch<3>(x + first, (end - first) * Index(sizeof(T)));
}

// Calls sweep(route, sum) for each part of the columns from `first` on. Each adds to its own sum,
// and the total goes to `result`. Parts depend on the shape alone. They are ranges that hardly move
// from step to step: interleaved ones would prefetch one another's columns.
template <class T, class Sweep>
LW_INLINE void sweep_in_parts(const Sweep& sweep, Index first, Index parts,
                              const View<T>& partial_sums, T* result) {
  const Index rows = sweep.a.rows, begin = round_down(first, kChunk<T>);
  const Index end = round_up(sweep.a.cols, kChunk<T>);
  // All is captured by value: a worker would wait for another core at each reference it followed.
  const auto boundary = [=](Index part) {
    if (part == 0 || part == parts) return part == 0 ? begin : end;
    const double rest = Sweep::share_of_columns(1 - double(part) / parts) * (end - first);
    return max(round_down(end - Index(rest) + kChunk<T> / 2, kChunk<T>), begin);
  };
  const auto run = [=](Index part) {
    const Index left = boundary(part), right = boundary(part + 1), top = sweep.top(left);
    if (part > 0) sweep.fetch_vectors(left, right);
    T* const sum = part == 0 ? result : partial_sums.at(0, part - 1);
    set_zero(rows - top, sum + top);
    sweep(Route{left, right, first % 2 == 1}, sum);
  };
  if (parts == 1) return run(0);
  // Backwards, each thread takes its own parts in the opposite order too.
  const Index team = Index(std::bit_floor(std::uint64_t(min(parts, available_threads()))));
  const Index flip = first % 2 ? parts - team : 0;
  parallel_for(parts, int(parts), [=](Index task) { run(task ^ flip); });
  for (Index part = 1; part < parts; ++part) {
    const Index top = sweep.top(boundary(part));
    const T* const sum = partial_sums.at(0, part - 1);
    for (Index i = top; i < rows; i += kChunk<T>)
      store(result + i, load(result + i) + load(sum + i));
  }
}

// y ← y − A·weights, in whole chunks from the one that holds row `first`.
template <class T>
void subtract_columns(const View<T>& a, Index first, const T* weights, T* y) {
  const Index top = round_down(first, kChunk<T>);
  add_columns<T>(a.from(top, 0), [=](Index j) { return -weights[j]; }, y + top);
}

}  // namespace lanewise
