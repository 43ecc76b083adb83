// Conversions between narrow formats and the types in which they are summed: float for half
// precision, and std::uint32_t for integers and booleans. All run on the calling thread.
#pragma once

#include "blas/format.hpp"
#include "core/view.hpp"

namespace lanewise {

using Word = std::uint32_t;

// finish(i, j, sums) takes a block of a product's sums, with contiguous rows and its corner at (i,
// j).
template <class T>
using Finish = FunctionRef<void(Index, Index, const View<T>&)>;

// Exact. `to` has contiguous rows.
void widen(const Grid& from, const View<float>& to);
void widen(const Grid& from, const View<Word>& to);

// Rounds to nearest, or wraps. `from` has contiguous rows.
void narrow(const View<float>& from, const Grid& to);
void narrow(const View<Word>& from, const Grid& to);

// y ← y + Ax, with A widened in registers. A has contiguous rows of at least tuning::kLeastFusedRun
// entries, or else contiguous columns.
void add_product(const Grid& a, const float* x, float* y);
void add_product(const Grid& a, const Word* x, Word* y);

// y = clip(round(scale·x) + zero_point), where a negative x is first multiplied by `slope`.
struct Requantisation {
  View<const double> scale;  // its column stride is 0 or 1
  double slope;
  int zero_point;
};
void requantise(const View<Word>& from, const Requantisation& how, const Grid& to);

// Word (p, j) of `to` takes `group` consecutive entries of column j, from row p·group, or zeros
// beyond the last row; the word is then XORed with `flip`. `to` has contiguous rows or
// columns, and for speed the same as `from`.
void pack_words(const Grid& from, int group, Word flip, const View<Word>& to);

// Whether a bfloat16 matrix has an entry under 2⁻⁵⁶ other than zero. Without one in either factor,
// every product and sum is a multiple of 2⁻¹²⁶, and so never subnormal.
bool has_tiny_entries(const Grid& a);

}  // namespace lanewise
