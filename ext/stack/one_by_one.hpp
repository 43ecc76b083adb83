// Runs an operation that has no form across lanes.
#pragma once

#include "stack/schedule.hpp"

namespace lanewise {

// Calls operation(Group<T>&) for each matrix of the stack, which costs about `multiply_adds`.
void for_each_scalar_matrix(const Call& call, double multiply_adds, auto operation) {
  with_scalar(call.dtype, [&]<class T>(T) {
    for_each_place(call, 1, kFlops<T> * multiply_adds, [&](const Place& place) {
      Group<T> group(place);
      operation(group);
    });
  });
}

}  // namespace lanewise
