// Products of narrow formats on instructions that take two or four terms of each sum at once.
#pragma once

#include "blas/convert.hpp"

namespace lanewise {

// Whether this CPU has such an instruction for the operand, and it gives the right answer.
bool fits_words(const Grid& operand);

// B as panels of words: their size in words, and the packing.
Index word_panels_size(const Grid& b);
void pack_word_panels(const Grid& b, Word* room);

// Hands the sums of AB, block by block, to `finish`. A and B both fit words and have entries of the
// same size. `panels` may be null.
template <class T>
void multiply_words(const Grid& a, const Grid& b, const Word* panels, const Finish<T>& finish);

}  // namespace lanewise
