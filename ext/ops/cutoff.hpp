// Which singular values count as zero.
#pragma once

#include "stack/group.hpp"

namespace lanewise {

// Those up to this, times the largest. `operand` has no data if the caller gave no cutoff.
template <class E>
Real<E> relative_cutoff(const Group<E>& group, int operand) {
  if (group.place().data[operand]) return group.template load_number<Real<E>>(operand);
  return kEpsilon<E> * max(group.rows(0), group.cols(0));
}

}  // namespace lanewise
