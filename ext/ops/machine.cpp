#include "blas/gemm.hpp"
#include "core/tuning/products.hpp"
#include "ops/ops.hpp"

namespace lanewise::ops {

Blocking blocking() {
  const auto blocks = tuning::gemm_blocks<double>();
  return {native::kBytes, tuning::kTileRows<double>, tuning::kTileCols<double>, blocks.depth,
          blocks.cols};
}

double fma_peak(bool single) {
  return single ? measure_fma_peak<float>() : measure_fma_peak<double>();
}

}  // namespace lanewise::ops
