// The conquering half of divide and conquer: a block's decomposition from those of its two halves.
#pragma once

#include "core/view.hpp"

namespace lanewise {

// The columns first … end − 1, which are divided before `middle` unless the block is a leaf.
struct Span {
  Index first, middle, end;

  Index size() const { return end - first; }
};

// A tridiagonal or upper bidiagonal matrix, and the decompositions of its solved blocks. A block
// keeps each value, with its vectors, in one of the slots first … end − 1.
//
// A bidiagonal block has one row fewer than columns; the row left out joins it to the next block.
// Its last slot has no value, but its null vector on the right and a unit vector on the left.
template <class R>
struct Division {
  bool bidiagonal;
  const R *d, *e;
  R* values;
  Index* order;  // from order[first] on: its slots, counted from first, by ascending value
  // Vectors, as the columns of diagonal blocks. Values depend only on the first and last entries of
  // the right ones, so if `ends_only`, just those two rows exist.
  View<R> right, left;
  bool ends_only;

  // The rows and columns of `vectors` that belong to a block.
  View<R> block(const View<R>& vectors, Span span) const {
    if (vectors.empty() || ends_only) return vectors.col_range(span.first, span.size());
    return vectors.block(span.first, span.first, span.size(), span.size());
  }
};

// Solves a block whose halves are solved, and returns whether that converged.
template <class R>
bool merge(const Division<R>& division, Span span);

}  // namespace lanewise
