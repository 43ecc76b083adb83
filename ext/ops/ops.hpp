// The entry points. Each comment lists the operands, as inputs → outputs. The first input is not
// empty.
#pragma once

#include "stack/call.hpp"

namespace lanewise::ops {

// The variant of a norm or a condition number. lanewise.linalg._norms has the same list.
enum class Norm {
  kFrobenius,
  kLargestColumnSum,
  kSmallestColumnSum,
  kLargestRowSum,
  kSmallestRowSum,
  kLargestSingularValue,
  kSmallestSingularValue,
  kNuclear,
};

void cholesky(const Call&);  // A → L, or Lᴴ if the variant is 1; or A → L, whether in doubt
void qr(const Call&);        // A → Q, R; or A → R
void solve(const Call&);     // A, B → X
void inv(const Call&);       // A → A⁻¹
void det(const Call&);       // A → det; or A → sign, log |det|

// A packed LU has an extra row, with the pivots and the doubt of ops/factored_solve.cpp.
void lu(const Call&);                // A → P, L, U; or A → packed LU, whether in doubt
void lu_solve(const Call&);          // packed LU, B → X
void cholesky_solve(const Call&);    // L, B → X
void triangular_solve(const Call&);  // A, B → X

void eigh(const Call&);  // A → Λ, V; or A → Λ
void svd(const Call&);   // A → U, Σ, Vᴴ; or A → Σ
// The relative cutoff's data is null for the default.
void pinv(const Call&);         // A, cutoff → A⁺
void matrix_rank(const Call&);  // A, cutoff → rank
void lstsq(const Call&);        // A, B, cutoff → X, squared residuals, rank, Σ

// The same as eigh and svd.
void eigh_by_jacobi(const Call&);
void svd_by_jacobi(const Call&);
void generalized_eigh(const Call&);  // A, B → Λ, V; or A, B → Λ
void eig(const Call&);               // A → Λ, V; or A → Λ

void matrix_norm(const Call&);  // A → ‖A‖
void cond(const Call&);         // A → ‖A‖·‖A⁻¹‖
// The cases of those two that need the singular values.
void spectral_norm(const Call&);
void spectral_cond(const Call&);

// The order's data is null for 2. The entries of x may fill a matrix.
void vector_norm(const Call&);  // x, order → ‖x‖
void vecdot(const Call&);       // x, y → xᴴy
void cross(const Call&);        // x, y → x × y
void outer(const Call&);        // x, y → xyᵀ, with no stack
void sum(const Call&);          // x → Σx

// What show_config reports of the kernels, for float64.
struct Blocking {
  Index vector_bytes, tile_rows, tile_cols, depth, cols;
};
Blocking blocking();

// GFLOP/s of one core on nothing but multiply-adds.
double fma_peak(bool single);

}  // namespace lanewise::ops
