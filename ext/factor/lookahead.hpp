// The schedule of a right-looking blocked factorisation.
#pragma once

#include "runtime/base.hpp"

namespace lanewise {

// Of `blocks` block columns, the first `panels` are factored in turn: factor(k) runs once every
// earlier panel has been applied to block k, and update(k, j) applies panel k to block j > k.
// The next panel always goes first, so it is ready before the others run out of updates. Each block
// gets its updates in order, so the result does not depend on the team.
void factor_with_lookahead(Index panels, Index blocks, int team, FunctionRef<void(Index)> factor,
                           FunctionRef<void(Index, Index)> update);

}  // namespace lanewise
