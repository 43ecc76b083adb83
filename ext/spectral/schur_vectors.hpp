// The eigenvalues and eigenvectors of A = ZTZᴴ, read off its Schur form.
#pragma once

#include "spectral/schur_blocks.hpp"

namespace lanewise {

// In the order of T's diagonal. The first of a conjugate pair has the positive imaginary part.
template <class T>
void schur_values(const View<T>& t, Eigenvalue<T>* values);

// Eigenvectors of no particular length, as the columns of V. For a conjugate pair of a real matrix,
// the two columns are the real and imaginary parts of the first one's vector. T has a norm near 1,
// and all three have contiguous columns.
template <class T>
void schur_vectors(const View<T>& t, const View<T>& z, const Eigenvalue<T>* values,
                   const View<T>& v);

}  // namespace lanewise
