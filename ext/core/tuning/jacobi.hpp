// Blocking of the Jacobi methods.
#pragma once

#include "runtime/base.hpp"

namespace lanewise::tuning {

// Up to this order a matrix is one block, which gives the most independent rotations in a round.
inline constexpr Index kWholeJacobi = 32;
// Beyond it, two blocks of columns go through all their rotations together, while in cache.
constexpr Index jacobi_block(Index n) { return n <= kWholeJacobi ? n : n < 128 ? 8 : 16; }
inline constexpr Index kMostJacobiColumns = 32;

}  // namespace lanewise::tuning
