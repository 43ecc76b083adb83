// What the package reports of the machine.
#include <chrono>

#include "core/tuning/products.hpp"
#include "ops/ops.hpp"

namespace lanewise::ops {
namespace {

template <class R>
double measure_fma_peak() {
  constexpr int kChains = 12;
  constexpr Index kSteps = 1 << 23;
  volatile R opaque = 0.5;
  const Vec<R> half = R(opaque);
  Vec<R> chains[kChains];
  LW_UNROLL for (int c = 0; c < kChains; ++c) chains[c] = R(c);
  const auto start = std::chrono::steady_clock::now();
  for (Index step = 0; step < kSteps; ++step) {
    LW_UNROLL for (int c = 0; c < kChains; ++c) chains[c] = fma(chains[c], half, half);
  }
  LW_UNROLL for (int c = 0; c < kChains; ++c) opaque = sum_of_lanes(chains[c]);
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  return 2.0 * kSteps * kChains * Vec<R>::kWidth / time.count();
}

}  // namespace

Blocking blocking() {
  const auto blocks = tuning::gemm_blocks<double>();
  return {native::kBytes, tuning::kTileRows<double>, tuning::kTileCols<double>, blocks.depth,
          blocks.cols};
}

double fma_peak(bool single) {
  return single ? measure_fma_peak<float>() : measure_fma_peak<double>();
}

}  // namespace lanewise::ops
