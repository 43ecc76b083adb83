// The shapes that each operation takes and gives.
#include "python/functions.hpp"

#include "ops/ops.hpp"
#include "ops/unrolled.hpp"

namespace lanewise::python {
namespace {

using enum Kind;
using enum Empty;

void square_to_square(Invocation& call) {
  const Index n = call.square(0);
  call.output(kSame, {n, n});
}

// Input 1 as a vector or a matrix of `rows` rows; returns its columns.
Index right_hand_sides(Invocation& call, Index rows) {
  const bool vector = call.ndim(1) < 2;
  const auto shape = vector ? Invocation::Shape{call.vector(1), 1} : call.matrix(1);
  if (shape.rows != rows) {
    const std::string name = call.name(1);
    call.refuse(std::to_string(rows) + " rows in " + name + " (a stack of vectors is " + name +
                "[..., None])");
  }
  return shape.cols;
}

void solutions(Invocation& call, Index rows, Index cols) {
  call.ndim(1) < 2 ? call.output(kSame, {rows}) : call.output(kSame, {rows, cols});
}

void solve(Invocation& call) {
  const Index n = call.square(0);
  solutions(call, n, right_hand_sides(call, n));
}

void lu(Invocation& call) {
  const auto [m, n] = call.matrix(0);
  call.output(kReal, {m, m}, kIdentity);
  call.output(kSame, {m, min(m, n)});
  call.output(kSame, {min(m, n), n});
}

void lu_factor(Invocation& call) {
  const Index n = call.square(0);
  call.output(kSame, {n + 1, n});
  call.output(kInteger, {});
}

void cho_factor(Invocation& call) {
  square_to_square(call);
  call.output(kInteger, {});
}

void lu_solve(Invocation& call) {
  const Index n = call.matrix(0).cols;
  solutions(call, n, right_hand_sides(call, n));
}

void det(Invocation& call) {
  call.square(0);
  call.output(kSame, {}, kIdentity);
}

void slogdet(Invocation& call) {
  det(call);
  call.output(kReal, {});
}

void qr(Invocation& call) {
  enum Mode { kReduced, kComplete, kOnlyR };
  const auto [m, n] = call.matrix(0);
  const Index inner = call.variant() == kComplete ? m : min(m, n);
  if (call.variant() != kOnlyR) call.output(kSame, {m, inner}, kIdentity);
  call.output(kSame, {inner, n});
}

void eigvalsh(Invocation& call) { call.output(kReal, {call.square(0)}); }

void eigh(Invocation& call) {
  eigvalsh(call);
  square_to_square(call);
}

void generalized_eigvalsh(Invocation& call) {
  const Index n = call.square(0);
  if (call.square(1) != n) call.refuse("matrices of the same order");
  call.output(kReal, {n});
}

void generalized_eigh(Invocation& call) {
  generalized_eigvalsh(call);
  square_to_square(call);
}

void eigvals(Invocation& call) { call.output(kComplex, {call.square(0)}); }

void eig(Invocation& call) {
  const Index n = call.square(0);
  call.output(kComplex, {n});
  call.output(kComplex, {n, n});
}

void svdvals(Invocation& call) {
  const auto [m, n] = call.matrix(0);
  call.output(kReal, {min(m, n)});
}

void svd(Invocation& call) {
  const bool full = call.variant() & 1;
  const auto [m, n] = call.matrix(0);
  call.output(kSame, {m, full ? m : min(m, n)}, kIdentity);
  call.output(kReal, {min(m, n)});
  call.output(kSame, {full ? n : min(m, n), n}, kIdentity);
}

void pinv(Invocation& call) {
  const auto [m, n] = call.matrix(0);
  call.optional_real_number(1);
  call.output(kSame, {n, m});
}

void matrix_rank(Invocation& call) {
  call.matrix(0);
  call.optional_real_number(1);
  call.output(kInteger, {});
}

void lstsq(Invocation& call) {
  const auto [m, n] = call.matrix(0);
  const Index cols = right_hand_sides(call, m);
  call.optional_real_number(2);
  solutions(call, n, cols);
  call.output(kReal, {m > n ? cols : 0});
  call.output(kInteger, {});
  call.output(kReal, {min(m, n)});
}

void matrix_norm(Invocation& call) {
  call.matrix(0);
  call.output(kReal, {});
}

void cond(Invocation& call) {
  const auto norm = ops::Norm(call.variant());
  const auto [m, n] = call.matrix(0);
  if (m == 0 || n == 0) call.refuse("matrices that are not empty");
  if (norm != ops::Norm::kLargestSingularValue && norm != ops::Norm::kSmallestSingularValue) {
    call.square(0);
  }
  call.output(kReal, {});
}

// This bit of the variant chooses Jacobi's method.
template <auto Usual, auto Jacobi>
void by_method(const Call& call) {
  call.variant & 2 ? Jacobi(call) : Usual(call);
}

// The variant is the number of axes that the entries fill.
void vector_norm(Invocation& call) {
  call.variant() == 2 ? void(call.matrix(0)) : void(call.vector(0));
  call.optional_real_number(1);
  call.output(kReal, {});
}

void vecdot(Invocation& call) {
  if (call.vector(0) != call.vector(1)) call.refuse("vectors of the same length");
  call.output(kSame, {});
}

void cross(Invocation& call) {
  if (call.vector(0) != 3 || call.vector(1) != 3) call.refuse("vectors of length 3");
  call.output(kSame, {3});
}

void outer(Invocation& call) {
  if (call.ndim(0) != 1 || call.ndim(1) != 1) call.refuse("1-D arrays");
  call.output(kSame, {call.vector(0), call.vector(1)});
}

// The variant is the offset.
void trace(Invocation& call) {
  call.matrix(0);
  call.as_diagonal(0, call.variant());
  call.output(kSame, {});
}

constexpr Function kFunctions[] = {
    {"cholesky", 1, 1, square_to_square, ops::unrolled::cholesky},
    {"qr", 1, 1, qr, ops::qr},
    {"solve", 2, 2, solve, ops::unrolled::solve},
    {"inv", 1, 1, square_to_square, ops::unrolled::inv},
    {"det", 1, 1, det, ops::unrolled::det},
    {"slogdet", 1, 1, slogdet, ops::unrolled::det},
    {"lu", 1, 1, lu, ops::lu},
    {"lu_factor", 1, 1, lu_factor, ops::lu},
    {"lu_solve", 2, 2, lu_solve, ops::unrolled::lu_solve, {"the packed factor", "b"}},
    {"cho_factor", 1, 1, cho_factor, ops::cholesky},
    {"cho_solve", 2, 2, solve, ops::cholesky_solve, {"l", "b"}},
    {"solve_triangular", 2, 2, solve, ops::triangular_solve, {"a", "b"}},
    {"eigh", 1, 1, eigh, by_method<ops::eigh, ops::eigh_by_jacobi>},
    {"eigvalsh", 1, 1, eigvalsh, by_method<ops::eigh, ops::eigh_by_jacobi>},
    {"generalized_eigh", 2, 2, generalized_eigh, ops::generalized_eigh, {"x", "b"}},
    {"generalized_eigvalsh", 2, 2, generalized_eigvalsh, ops::generalized_eigh, {"x", "b"}},
    {"eig", 1, 1, eig, ops::eig},
    {"eigvals", 1, 1, eigvals, ops::eig},
    {"svd", 1, 1, svd, by_method<ops::svd, ops::svd_by_jacobi>},
    {"svdvals", 1, 1, svdvals, by_method<ops::svd, ops::svd_by_jacobi>},
    {"pinv", 2, 1, pinv, ops::pinv},
    {"matrix_rank", 2, 1, matrix_rank, ops::matrix_rank},
    {"lstsq", 3, 2, lstsq, ops::lstsq, {"a", "b"}},
    {"matrix_norm", 1, 1, matrix_norm, ops::matrix_norm},
    {"cond", 1, 1, cond, ops::cond},
    {"vector_norm", 2, 1, vector_norm, ops::vector_norm},
    {"vecdot", 2, 2, vecdot, ops::vecdot},
    {"cross", 2, 2, cross, ops::cross},
    {"outer", 2, 2, outer, ops::outer},
    {"trace", 1, 1, trace, ops::sum},
};

}  // namespace

std::span<const Function> functions() { return kFunctions; }

}  // namespace lanewise::python
