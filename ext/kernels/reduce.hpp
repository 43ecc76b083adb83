// Sums and extremes over each of a batch of vectors, for any strides, at the speed of memory.
#pragma once

#include "core/view.hpp"

namespace lanewise {

// Vectors that are `step` entries apart. The entries of each may fill a matrix.
template <class T>
struct Vectors {
  View<const T> first;
  Index step;

  Index length() const { return first.rows * first.cols; }
};

// What is combined over the entries x, and y, of a vector. A total that is real by nature is the
// real part of a T; the squares of real and imaginary parts are summed apart.
enum class Term {
  kEntry,
  kSquare,
  kModulus,
  kNonzero,
  kLargestModulus,
  kSmallestModulus,
  kProduct,        // conj(x)·y
  kScaledSquare,   // (xy)², part by part
  kRelativePower,  // (|x| / y)ᵖ ≤ 1
};

// totals[v] for each of `count` vectors. `totals` has room for whole chunks. y, if the term has
// one, is shaped as x is. Long vectors are spread over the threads, which changes no bit.
template <ScalarElement T>
void reduce(Term term, Vectors<T> x, Vectors<T> y, Index count, T* totals, Real<T> power = 0);

// The count that suits reduce.
template <ScalarElement T>
Index batch_size(const Vectors<T>& x, const Vectors<T>& y = {});

}  // namespace lanewise
