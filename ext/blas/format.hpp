// The number formats that products take, and a matrix whose format is known only at run time.
#pragma once

#include "runtime/base.hpp"

namespace lanewise {

// clang-format off
enum class Format {
  kFloat32, kFloat64, kComplex64, kComplex128, kFloat16, kBFloat16,
  kBool, kInt8, kInt16, kInt32, kInt64, kUInt8, kUInt16, kUInt32, kUInt64,
};
// clang-format on

constexpr Index size_of(Format format) {
  constexpr Index kSizes[] = {4, 8, 8, 16, 2, 2, 1, 1, 2, 4, 8, 1, 2, 4, 8};
  return kSizes[int(format)];
}

constexpr bool is_integer(Format format) { return format >= Format::kBool; }
constexpr bool is_unsigned(Format format) { return format >= Format::kUInt8; }
constexpr bool is_complex(Format format) {
  return format == Format::kComplex64 || format == Format::kComplex128;
}
// Whether its products are summed in a wider format.
constexpr bool is_narrow(Format format) { return size_of(format) < 4; }

// The format in which a result is summed. Sums that wrap have the same bits with either sign.
constexpr Format sum_format(Format result) {
  if (is_integer(result)) return size_of(result) == 8 ? Format::kInt64 : Format::kInt32;
  return is_narrow(result) ? Format::kFloat32 : result;
}

struct Grid {
  char* data;
  Index rows, cols;
  Index row_stride, col_stride;  // in entries
  Format format;

  Grid block(Index i, Index j, Index height, Index width) const {
    char* const corner = data + (i * row_stride + j * col_stride) * size_of(format);
    return {corner, height, width, row_stride, col_stride, format};
  }
  Grid t() const { return {data, cols, rows, col_stride, row_stride, format}; }
  // Whether memory runs down the columns rather than along the rows.
  bool is_column_major() const {
    return rows > 1 && (cols == 1 || (row_stride == 1 && col_stride != 1));
  }
};

}  // namespace lanewise
