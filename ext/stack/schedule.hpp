// Runs an operation over a stack: picks the element type, and spreads groups over the threads.
#pragma once

#include "core/tuning/stack.hpp"
#include "stack/group.hpp"

namespace lanewise {

// Calls run for groups of up to `size` matrices that cover the stack. Groups lie along its longest
// axis. `flops` is the cost of one matrix.
void for_each_place(const Call& call, int size, double flops, FunctionRef<void(const Place&)> run);

// The same along any of the call's axes.
void for_each_place(const Call& call, const Axis& along, int size, double flops,
                    FunctionRef<void(const Place&)> run);

const Axis& longest_axis(const Call& call);
// The length that picks a route: that axis's or, in a second look, the whole stack's.
Index longest_run(const Call& call);

// body(T()) for the scalar type T.
LW_INLINE void with_scalar(DType dtype, auto body) {
  switch (dtype) {
    case DType::kFloat32:
      return body(float());
    case DType::kFloat64:
      return body(double());
    case DType::kComplex64:
      return body(Complex<float>());
    case DType::kComplex128:
      return body(Complex<double>());
  }
}

// Calls operation(Group<E>&) over the stack. The route depends on shapes alone, chiefly the first
// operand's. One matrix costs about `multiply_adds`.
void for_each_group(const Call& call, tuning::LaneLimits limits, double multiply_adds,
                    auto operation) {
  with_scalar(call.dtype, [&]<class T>(T) {
    const Index rows = call.operands[0].rows, cols = call.operands[0].cols, run = longest_run(call);
    const double entries = double(rows) * cols * kParts<T>;
    const double flops = kFlops<T> * multiply_adds + entries * tuning::kFlopsPerEntry;
    const auto use = [&]<class E>(std::type_identity<E>) {
      for_each_place(call, kLanes<E>, flops, [&](const Place& place) {
        Group<E> group(place);
        operation(group);
      });
    };
    // Lanes left empty must not cost more than the others gain, and the gain falls with the order.
    const double share = kIsComplex<T> ? tuning::kComplexLaneShare : 1;
    const double filled = min(double(run) / (tuning::kFullGroups * kLanes<Lanes<T>>), 1.0);
    const double order =
        min(run == 1 ? tuning::kLoneLane : max(limits.most * share * filled, tuning::kAlwaysLanes),
            double(limits.most));
    if (entries <= limits.wide * limits.wide && run >= tuning::kFullGroups * kLanes<WideLanes<T>>) {
      use(std::type_identity<WideLanes<T>>());
    } else if (entries <= order * order * kParts<T>) {
      use(std::type_identity<Lanes<T>>());
    } else {
      use(std::type_identity<T>());
    }
  });
}

}  // namespace lanewise
