// A call whose first operand is a matrix, and whose others are right-hand sides and results with
// matching columns. Where the matrix is broadcast, its work is done once: the call is split into a
// stack of distinct matrices and, for each, all the columns that share it.
#pragma once

#include <memory>

#include "core/tuning/stack.hpp"
#include "stack/group.hpp"

namespace lanewise {

class SharedMatrix {
 public:
  explicit SharedMatrix(const Call& call);

  const Call& distinct() const { return *distinct_; }
  // Columns for each distinct matrix.
  Index columns() const { return distinct_->operands[1].cols * repeats_; }
  // How the number in the stack changes from column to column: 0 unless they are a stack axis.
  Index index_stride() const { return index_stride_; }

  // A few matrices with many columns fill the vectors better along the columns than across lanes.
  tuning::LaneLimits lane_limits(tuning::LaneLimits limits) const;

  // body(place, first, width) for blocks of at most about `most` columns, each costing `flops`.
  LW_INLINE void for_column_blocks(const Place& place, Index most, double flops, auto body) const {
    if (repeats_ == 1 && columns() <= most) return body(place, Index(0), columns());
    spread(place, most, flops, body);
  }

 private:
  void spread(const Place& place, Index most, double flops,
              FunctionRef<void(const Place&, Index, Index)> body) const;

  const Call* distinct_;
  std::unique_ptr<Call> reduced_;
  std::vector<Axis> repeated_;
  Index repeats_ = 1, index_stride_ = 0;
};

}  // namespace lanewise
