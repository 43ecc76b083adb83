#include "stack/schedule.hpp"

namespace lanewise {
namespace {

constexpr Axis kNoAxis{1, 0, {}};

}  // namespace

const Axis& longest_axis(const Call& call) {
  const Axis* longest = &kNoAxis;
  for (int i = 0; i < call.axis_count; ++i) {
    if (call.axes[i].length >= longest->length) longest = &call.axes[i];
  }
  return *longest;
}

Index longest_run(const Call& call) {
  // How many others need a second look must not decide a matrix's route, and with it the rounding.
  return call.whole_stack ? call.whole_stack : longest_axis(call).length;
}

void for_each_place(const Call& call, int size, double flops, FunctionRef<void(const Place&)> run) {
  for_each_place(call, longest_axis(call), size, flops, run);
}

void for_each_place(const Call& call, const Axis& along, int size, double flops,
                    FunctionRef<void(const Place&)> run) {
  Place origin{&call, &along, {}, 0, 1};
  for (int k = 0; k < call.operand_count; ++k) origin.data[k] = call.operands[k].data;
  if (call.axis_count == 0) return run(origin);

  Index runs = 1;
  for (int i = 0; i < call.axis_count; ++i)
    runs *= &call.axes[i] == &along ? 1 : call.axes[i].length;
  const Index per_run = ceil_div(along.length, size), groups = runs * per_run;
  const auto run_groups = [&](Index first, Index count) {
    Place place = origin;
    Index start = along.length;
    for (Index group = first; group < first + count; ++group, start += size) {
      if (start >= along.length) {
        place = origin;
        Index outer = group / per_run;
        for (int i = call.axis_count - 1; i >= 0; --i) {
          if (&call.axes[i] == &along) continue;
          place.advance(call.axes[i], outer % call.axes[i].length);
          outer /= call.axes[i].length;
        }
        start = group % per_run * size;
        place.advance(along, start);
      }
      place.count = int(min(size, along.length - start));
      run(place);
      place.advance(along, size);
    }
  };

  // A few large matrices go one at a time, each on all the threads.
  const double group_flops = max(flops, 1.0) * size;
  int team = team_for(group_flops * groups);
  if (flops > tuning::kThreadedMatrixFlops && groups < tuning::kPartsPerThread * team &&
      groups % team != 0)
    team = 1;
  const Index most = max(Index(tuning::kStackTaskFlops / group_flops), 1);
  parallel_parts(groups,
                 team > 1 ? min(most, ceil_div(groups, tuning::kStackTasksPerThread * team)) : most,
                 team, run_groups);
}

}  // namespace lanewise
