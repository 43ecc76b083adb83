#include "stack/unrolled.hpp"

namespace lanewise {

void redo(const Place& place, std::uint64_t matrices, Driver driver) {
  const Call& whole = *place.call;
  while (matrices) {
    const int first = std::countr_zero(matrices), count = std::countr_one(matrices >> first);
    matrices &= matrices + (std::uint64_t(1) << first);  // the carry clears the run
    Place start = place;
    start.advance(*place.axis, first);

    Failures failures;
    Call part;
    part.dtype = whole.dtype;
    part.variant = whole.variant;
    part.failures = &failures;
    part.count = count;
    part.whole_stack = 0;
    part.operand_count = whole.operand_count;
    part.axis_count = count > 1;
    part.axes[0] = *place.axis;
    part.axes[0].length = count;
    part.axes[0].index_stride = 1;
    for (int k = 0; k < whole.operand_count; ++k) {
      part.operands[k] = whole.operands[k];
      part.operands[k].data = start.data[k];
    }
    driver(part);
    for (Index i = 0; i < std::ssize(failures.causes()); ++i) {
      whole.failures->add(start.index + i * place.axis->index_stride, whole.count,
                          failures.causes()[i]);
    }
  }
}

}  // namespace lanewise
