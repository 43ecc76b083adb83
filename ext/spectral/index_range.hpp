// Consecutive rows or columns.
#pragma once

#include "runtime/base.hpp"

namespace lanewise {

// first … end − 1
struct Range {
  Index first, end;

  Index size() const { return end - first; }
};

}  // namespace lanewise
