// Routes of least squares.
#pragma once

#include "runtime/base.hpp"

namespace lanewise::tuning {

// Whether the tall QR of [A B] repays factoring its triangle again, and factoring B's k columns.
constexpr bool compresses(Index m, Index n, Index k) { return k <= n + 8 && m >= 8 * (n + k); }
// Beyond this condition number, a step of refinement is worth its cost.
inline constexpr double kRefinedCondition = 1e3;
// Up to this length, right-hand sides taken one at a time spend longer on loops than on arithmetic.
inline constexpr Index kShortColumn = 48;
// Rows of A that are read again at a time, for the residual.
inline constexpr Index kRefinedRows = 256;

}  // namespace lanewise::tuning
