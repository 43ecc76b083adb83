// Blocking of the triangular solves, Cholesky, LU and QR.
#pragma once

#include "core/tuning/kernels.hpp"

namespace lanewise::tuning {

// The triangle of a base case stays in L2 and a strip of the right-hand side in L1.
template <class T>
inline constexpr Index kTriangleBase = 144 / kParts<T>;
// For one or two columns, scalar substitution beats a call up to this order.
inline constexpr Index kNarrowSolveBase = 24;

// The widest block that a recursion leaves to the unblocked algorithm.
template <class E>
inline constexpr Index kCholeskyBase = LaneElement<E> ? 8 / kParts<E> : 24 / kParts<E>;
template <class E>
inline constexpr Index kLuBase = LaneElement<E> ? 4 : 16 / kParts<E>;
inline constexpr Index kQrBase = 8;
// Up to this many entries, the matrix is in L1 and blocking only adds calls.
template <class T>
inline constexpr Index kUnblockedQr = 56 * 56 / kParts<T>;

// Whether it pays to gather `count` reflectors into blocks, to apply them to an m × n matrix.
template <class T>
constexpr bool blocks_reflectors(Index m, Index n, Index count) {
  return m * n > kUnblockedQr<T> && n > kQrBase && count > 2;
}
// Whether the columns beyond a wide matrix's leading square repay forming Q, to be one product.
constexpr bool multiplies_wide_part(Index m, Index n) { return n >= 2 * m; }

// Reflectors in one block. Its triangular factor wastes work in proportion, so it is narrower than
// a panel of LU.
template <class T>
constexpr Index reflector_width(Index n) {
  return n < 128 ? 16 : min(round_up(n / 16, 32), 128 / kParts<T>);
}
// Terms of VᴴV that are summed at a time. A narrow block goes by dot products, whose lanes already
// split the sum.
inline constexpr Index kGramSlice = 128, kUnslicedGram = 16;
// Blocks of reflectors that are built at a time, and the columns that go through them together.
inline constexpr Index kReflectorBlocks = 6;
template <class T>
constexpr Index reflected_columns(Index n) {
  return min(max(n / 16, 64), 192 / kParts<T>);
}

// ---- tall QR

// Rows for each column from which it wins. Many columns need two blocks of rows.
constexpr Index tall_aspect(Index n) { return n < 64 ? 3 : 12; }

// Copying an entry in and out takes as long as this many multiply-adds.
inline constexpr double kTallCopyTerms = 10;

// A block stays in L1 if it is narrow, or else in L2, but is tall enough that the stacked triangles
// add little. An even count suits most teams.
template <class T>
constexpr Index row_blocks(Index m, Index n) {
  const Index bytes = n <= 2 * kQrBase ? 40 << 10 : 500 << 10;
  const Index blocks = m / max(bytes / (n * Index(sizeof(T))), (n < 64 ? 24 : 16) * n);
  return m < 12 * n || m * n < 1 << 15 ? 1 : round_up(max(blocks, 1), 2);
}

// Rows of Q·X that are formed at a time: in L2, yet enough to repay packing the weights.
template <class T>
constexpr Index multiplied_rows(Index n) {
  return max((128 << 10) / (n * Index(sizeof(T))), 600);
}

}  // namespace lanewise::tuning
