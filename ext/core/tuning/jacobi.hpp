// Blocking of the Jacobi methods.
#pragma once

#include "runtime/base.hpp"

namespace lanewise::tuning {

// Up to this order a matrix is one block, which gives the most independent rotations in a round.
inline constexpr Index kWholeJacobi = 32;
// Beyond it, two blocks of columns go through all their rotations together, while in cache.
constexpr Index jacobi_block(Index n) { return n <= kWholeJacobi ? n : n < 160 ? 16 : 8; }
inline constexpr Index kMostJacobiColumns = 32;
// This much of each of those columns fits in L1.
inline constexpr Index kJacobiStripBytes = 1024;

}  // namespace lanewise::tuning
