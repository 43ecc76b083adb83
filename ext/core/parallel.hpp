// Sizing a team by its work.
#pragma once

#include "core/tuning/kernels.hpp"
#include "runtime/pool.hpp"

namespace lanewise {

// Real operations in one multiply-add.
template <class E>
inline constexpr double kFlops = kIsComplex<E> ? 8 : 2;

// The number of threads that this much work pays for.
inline int team_for(double flops) {
  if (flops < 2 * tuning::kFlopsPerThread) return 1;
  return int(min(flops / tuning::kFlopsPerThread, double(available_threads())));
}

inline int team_for_bytes(double bytes) { return team_for(bytes * tuning::kFlopsPerByte); }

// body(start, size) for consecutive parts, of at most `part`, that cover 0 … total − 1.
void parallel_parts(Index total, Index part, int team, auto body) {
  parallel_for(ceil_div(total, part), team,
               [&](Index p) { body(p * part, min(part, total - p * part)); });
}

}  // namespace lanewise
