// Routes of least squares.
#pragma once

#include "runtime/base.hpp"

namespace lanewise::tuning {

// Rows for each column from which the tall QR repays factoring its triangle again.
inline constexpr Index kCompressedAspect = 8;
// Beyond this condition number, a step of refinement is worth its cost.
inline constexpr double kRefinedCondition = 1e3;
// Rows of A that are read again at a time, for the residual.
inline constexpr Index kRefinedRows = 256;

}  // namespace lanewise::tuning
