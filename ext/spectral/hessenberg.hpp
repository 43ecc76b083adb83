// A = QHQᴴ with H zero below its first subdiagonal, by Householder reflectors.
#pragma once

#include "core/view.hpp"

namespace lanewise {

// Overwrites A with H. Both matrices have contiguous columns, and Q has no rows if it is not
// wanted. Q's first row and column are the identity's.
template <class T>
void reduce_to_hessenberg(const View<T>& a, const View<T>& q);

}  // namespace lanewise
