#include "stack/shared.hpp"

#include <algorithm>
#include <utility>

#include "stack/schedule.hpp"

namespace lanewise {

SharedMatrix::SharedMatrix(const Call& call) : distinct_(&call) {
  const auto is_shared = [](const Axis& axis) { return axis.strides[0] == 0; };
  if (std::none_of(call.axes, call.axes + call.axis_count, is_shared)) return;
  reduced_ = std::make_unique<Call>(call);
  distinct_ = reduced_.get();
  reduced_->axis_count = 0;
  for (int i = 0; i < call.axis_count; ++i) {
    if (is_shared(call.axes[i])) {
      repeated_.push_back(call.axes[i]);
    } else {
      reduced_->axes[reduced_->axis_count++] = call.axes[i];
    }
  }

  // The longest shared axis changes roles with the columns, if they are fewer.
  Axis& longest = *std::ranges::max_element(repeated_, {}, &Axis::length);
  const Index columns = call.operands[1].cols;
  if (columns < min(longest.length, tuning::kEnoughColumns)) {
    Index size = 0;
    with_scalar(call.dtype, [&](auto scalar) { size = sizeof(scalar); });
    for (int k = 1; k < call.operand_count; ++k) {
      Operand& operand = reduced_->operands[k];
      operand.cols = longest.length;
      operand.col_stride = std::exchange(longest.strides[k], operand.col_stride * size) / size;
    }
    longest.length = columns;
    index_stride_ = std::exchange(longest.index_stride, 0);
  }
  for (const Axis& axis : repeated_) repeats_ *= axis.length;
}

tuning::LaneLimits SharedMatrix::lane_limits(tuning::LaneLimits limits) const {
  const Index run = longest_run(*distinct_);
  const bool wide = distinct_->operands[1].cols >= tuning::kEnoughColumns;
  return wide && run < tuning::kEnoughMatrices ? tuning::LaneLimits{0, 0} : limits;
}

void SharedMatrix::spread(const Place& place, Index most, double flops,
                          FunctionRef<void(const Place&, Index, Index)> body) const {
  const Index cols = distinct_->operands[1].cols, blocks = ceil_div(cols, most);
  // Repeats vary fastest: they may be neighbouring columns, which share cache lines.
  const Index per_task = max(Index(tuning::kStackTaskFlops / (flops * min(cols, most))), 1);
  parallel_parts(blocks * repeats_, per_task, team_for(flops * columns()),
                 [&](Index start, Index count) {
                   for (Index task = start; task < start + count; ++task) {
                     Place here = place;
                     Index rest = task;
                     for (const Axis& axis : repeated_) {
                       here.advance(axis, rest % axis.length);
                       rest /= axis.length;
                     }
                     body(here, rest * most, min(most, cols - rest * most));
                   }
                 });
}

}  // namespace lanewise
