// Runs a reduction over a stack of vectors, a batch of them at a time.
#pragma once

#include "kernels/reduce.hpp"
#include "stack/schedule.hpp"

namespace lanewise {

template <class T>
Vectors<T> vectors_at(const Place& place, int operand) {
  return {view_of<const T>(place.call->operands[operand], place.data[operand]),
          place.step<T>(operand)};
}

// compute(place, totals) gives a T for each vector of a batch. The last operand gets its leading
// Result, which is all of it or its real part.
template <class T, class Result>
void for_each_batch(const Call& call, int inputs, FunctionRef<void(const Place&, T*)> compute);

}  // namespace lanewise
