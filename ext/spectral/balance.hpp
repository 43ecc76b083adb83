// B = D⁻¹PᵀAPD, which has A's eigenvalues and shows them better. A has contiguous columns and is
// finite, with room to add up a row.
#pragma once

#include "core/view.hpp"
#include "spectral/index_range.hpp"

namespace lanewise {

// A ← PᵀAP, upper triangular outside the returned range. Row i was row origin[i].
template <class T>
Range isolate_eigenvalues(const View<T>& a, Index* origin);

// A ← D⁻¹AD, with powers of two that give each row of the core about the norm of its column.
// Returns max D / min D.
template <class T>
Real<T> equalize_norms(const View<T>& a, Range core, Real<T>* d);

}  // namespace lanewise
