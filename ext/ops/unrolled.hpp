// Entry points that take real matrices of order 2 to 4 by an unrolled route, and pass all else on
// to their namesakes in ops.hpp.
#pragma once

#include "stack/call.hpp"

namespace lanewise::ops::unrolled {

void cholesky(const Call&);
void solve(const Call&);
void lu_solve(const Call&);
void inv(const Call&);
void det(const Call&);

}  // namespace lanewise::ops::unrolled
