// Products of half-precision, small integer and boolean matrices. T is the type of their sums:
// float or Word.
#pragma once

#include "blas/convert.hpp"
#include "blas/tiles.hpp"

namespace lanewise {

// Hands the sums of AB to `finish`, block by block. `panels` is null, or B from
// pack_word_panels.
template <class T>
void multiply_narrow(const Grid& a, const Grid& b, const Word* panels, const Finish<T>& finish);

// The sums of a run of small products, one below the other.
template <class T>
View<T> multiply_small_narrow(const Grid& a, const Grid& b, const Run& run, Workspace& workspace);

}  // namespace lanewise
