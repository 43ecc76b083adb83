// The size at which work matrices change their layout.
#pragma once

#include "core/element.hpp"

namespace lanewise::tuning {

// From this order, a factorisation runs by panels with look-ahead, on row-major storage.
template <class T>
inline constexpr Index kPanelledOrder = 192 / kParts<T>;

}  // namespace lanewise::tuning
