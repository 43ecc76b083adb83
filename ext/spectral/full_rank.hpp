// A proof of full rank that costs a fraction of the singular values.
#pragma once

#include "core/view.hpp"

namespace lanewise {

// Whether σₙ > tolerance·σ₁ for certain, for the upper triangle of R, which has a norm near 1. If
// so, Y is R⁻ᴴ, unless it has no rows. Both have contiguous rows or contiguous columns.
template <ScalarElement T>
bool invert_if_full_rank(const View<T>& r, Real<T> tolerance, const View<T>& y);

}  // namespace lanewise
