// The entry points of products, which take more formats and more options than other operations.
#pragma once

#include "blas/format.hpp"
#include "stack/call.hpp"

namespace lanewise::ops {

// A coefficient: the parts of a floating one, or the low bits of an integer.
struct Number {
  double re, im;
  std::uint64_t integer;
};

// C ← activation(αAB + βC + bias). A and B have C's format, or else are narrow and of one size.
struct ProductOptions {
  Format a, b, c;
  Number alpha{1, 0, 1}, beta{};
  const void* panels = nullptr;  // B, from `pack`

  // Null, or shaped as one matrix of C, with strides of 0 where they are broadcast.
  Operand bias{};   // in sum_format(c)
  Operand scale{};  // float64: the sums are requantised to C
  int zero_point = 0;

  bool activates = false;
  double slope = 0;  // of the activation below zero
};

// A, B → C, where C may have any strides and the depth may be 0. The call is reshaped in place.
void product(Call& call, const ProductOptions& options);

// The bytes of B's panels, or 0 if no route would use them; and the packing, into aligned room.
Index packed_bytes(const Grid& b);
void pack(const Grid& b, void* room);

}  // namespace lanewise::ops
