// A contiguous run of each matrix fills a register, and a transposition turns those registers into
// one for each entry.
#pragma once

#include "kernels/transpose.hpp"

namespace lanewise {

// block[k] ← real number k of each of `lanes` runs, `step` bytes apart, for k < reals. Spare lanes
// repeat the last run.
template <class R>
LW_INLINE void load_across(const char* run, Index step, int lanes, int reals,
                           native::Register<R>* block) {
  constexpr int kWidth = native::kWidth<R>;
  if (lanes == kWidth && (native::kFreeMasks || reals == kWidth)) {
    LW_UNROLL for (int l = 0; l < kWidth; ++l, run += step) {
      const R* p = reinterpret_cast<const R*>(run);
      block[l] = native::kFreeMasks ? native::load_first(p, reals) : native::load(p);
    }
  } else {
    LW_UNROLL for (int l = 0; l < kWidth; ++l) {
      block[l] = native::load_first(reinterpret_cast<const R*>(run), reals);
      run += l + 1 < lanes ? step : 0;
    }
  }
  transpose<1, R>(block);
}

// The reverse.
template <class R>
LW_INLINE void store_across(char* run, Index step, int lanes, int reals,
                            native::Register<R>* block) {
  constexpr int kWidth = native::kWidth<R>;
  transpose<1, R>(block);
  LW_UNROLL for (int l = 0; l < kWidth; ++l, run += step) {
    if (l >= lanes) break;
    if (reals == kWidth) {
      native::store(reinterpret_cast<R*>(run), block[l]);
    } else {
      native::store_first(reinterpret_cast<R*>(run), block[l], reals);
    }
  }
}

}  // namespace lanewise
