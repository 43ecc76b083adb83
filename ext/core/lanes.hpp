// The elements that hold one entry of several matrices.
#pragma once

#include "core/tuning/kernels.hpp"

namespace lanewise {

template <class T, int N = 1>
using Lanes = std::conditional_t<kIsComplex<T>, Complex<Vec<Base<T>, N>>, Vec<Base<T>, N>>;
template <class T>
using WideLanes = Lanes<T, tuning::kWideLanes>;

// Apply a macro to element types, for explicit instantiation.
// clang-format off
#define LW_FOR_EACH_LANE(X)                                                                   \
  X(Lanes<float>) X(Lanes<double>) X(Lanes<Complex<float>>) X(Lanes<Complex<double>>)         \
  X(WideLanes<float>) X(WideLanes<double>) X(WideLanes<Complex<float>>) X(WideLanes<Complex<double>>)
// clang-format on
#define LW_FOR_EACH_ELEMENT(X) LW_FOR_EACH_SCALAR(X) LW_FOR_EACH_LANE(X)

}  // namespace lanewise
