#include "stack/batches.hpp"

#include "core/tuning/reductions.hpp"

namespace lanewise {
namespace {

// A batch lies along the stack axis that is contiguous, if there is enough of it.
template <class T>
const Axis& batch_axis(const Call& call, Index length) {
  for (int i = 0; i < call.axis_count; ++i) {
    const Axis& axis = call.axes[i];
    if (axis.strides[0] == sizeof(T) && axis.length * length >= tuning::kEntriesWorthABatch) {
      return axis;
    }
  }
  return longest_axis(call);
}

}  // namespace

template <class T, class Result>
void for_each_batch(const Call& call, int inputs, FunctionRef<void(const Place&, T*)> compute) {
  const Index length = call.operands[0].rows * call.operands[0].cols;
  const Axis& along = batch_axis<T>(call, length);
  const Place origin{&call, &along, {call.operands[0].data, call.operands[1].data}, 0, 1};
  const Vectors<T> second = inputs > 1 ? vectors_at<T>(origin, 1) : Vectors<T>{};
  const Index size = min(along.length, batch_size(vectors_at<T>(origin, 0), second));
  double flops =
      (double(length) * inputs + tuning::kEntriesPerTotal) * sizeof(T) * tuning::kFlopsPerByte;
  // A few batches of long vectors go one at a time, each on all the threads.
  const bool long_vectors = length > 2 * tuning::kLeastSubtreeTerms * (size > 1 ? 1 : kChunk<T>);
  if (long_vectors && call.count < 2 * size * team_for(flops * call.count)) flops = 0;
  for_each_place(call, along, int(size), flops, [&](const Place& place) {
    Workspace workspace;
    T* const totals = workspace.take<T>(round_up(place.count, kChunk<T>));
    compute(place, totals);
    copy_on_this_thread<Result>(
        {reinterpret_cast<Result*>(totals), place.count, 1, sizeof(T) / sizeof(Result), 0},
        place.first_entries<Result>(call.operand_count - 1));
  });
}

#define LW_INSTANTIATE(T, Result) \
  template void for_each_batch<T, Result>(const Call&, int, FunctionRef<void(const Place&, T*)>);
#define LW_WHOLE(T) LW_INSTANTIATE(T, T)
LW_FOR_EACH_SCALAR(LW_WHOLE)
LW_INSTANTIATE(Complex<float>, float)
LW_INSTANTIATE(Complex<double>, double)

}  // namespace lanewise
