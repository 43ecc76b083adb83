#include "blas/product.hpp"
#include "ops/ops.hpp"
#include "stack/schedule.hpp"

namespace lanewise::ops {

void matmul(const Call& call) {
  with_scalar(call.dtype, [&]<class T>(T) {
    const Operand &a = call.operands[0], &b = call.operands[1];
    for_each_place(call, 1, kFlops<T> * a.rows * a.cols * b.cols, [](const Place& place) {
      const Group<T> group(place);
      multiply<T>(1, group.original(0), group.original(1), 0, group.original(2));
    });
  });
}

}  // namespace lanewise::ops
