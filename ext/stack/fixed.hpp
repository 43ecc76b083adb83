// Groups of real matrices whose order is a compile-time constant.
#pragma once

#include "stack/lane_blocks.hpp"
#include "stack/schedule.hpp"

namespace lanewise {

// A column-major matrix that the compiler can keep in registers.
template <class V, int Rows, int Cols>
struct Fixed {
  V entries[Rows * Cols];

  LW_INLINE View<V> view() { return {entries, Rows, Cols, 1, Rows}; }
  // Entry k in row-major order.
  LW_INLINE V& operator[](int k) { return entries[k / Cols + k % Cols * Rows]; }

  LW_INLINE Fixed<V, Cols, Rows> t() const {
    Fixed<V, Cols, Rows> transposed;
    LW_UNROLL for (int k = 0; k < Rows * Cols; ++k) transposed[k] = entries[k];
    return transposed;
  }
};

// Matrices first … first + count − 1 of a place.
template <class V>
struct FixedGroup {
  using R = Base<V>;
  static constexpr int kWidth = kLanes<V>;

  const Place& place;
  int first, count;

  int variant() const { return place.call->variant; }
  int operand_count() const { return place.call->operand_count; }

  template <int Rows, int Cols>
  LW_INLINE Fixed<V, Rows, Cols> load(int operand) const {
    const Operand& o = place.call->operands[operand];
    const Index step = place.axis->strides[operand];
    char* const data = place.data[operand] + first * step;
    Fixed<V, Rows, Cols> matrix;
    if (o.row_stride == Cols && o.col_stride == 1 && count == kWidth) {
      LW_UNROLL for (int k = 0; k < Rows * Cols; k += kWidth) {
        native::Register<R> block[kWidth];
        const int reals = int(min(Rows * Cols - k, kWidth));
        load_across<R>(data + k * sizeof(R), step, kWidth, reals, block);
        LW_UNROLL for (int i = 0; i < reals; ++i) matrix[k + i] = V::of(block[i]);
      }
    } else {
      Fixed<V, Rows, Cols> in_memory;
      const View<R> original{reinterpret_cast<R*>(data), Rows, Cols, o.row_stride, o.col_stride};
      interleave<V>({original, step, count}, in_memory.view(), false);
      LW_UNROLL for (int k = 0; k < Rows * Cols; ++k) matrix[k] = in_memory[k];
    }
    return matrix;
  }

  template <int Rows, int Cols>
  LW_INLINE void store(int operand, Fixed<V, Rows, Cols> matrix) const {
    const Index step = place.axis->strides[operand];
    char* const data = place.data[operand] + first * step;
    if (Rows * Cols == 1 && step == sizeof(R)) {
      return native::store_first(reinterpret_cast<R*>(data), matrix[0].part[0], count);
    }
    LW_UNROLL for (int k = 0; k < Rows * Cols; k += kWidth) {
      native::Register<R> block[kWidth];
      const int reals = int(min(Rows * Cols - k, kWidth));
      LW_UNROLL for (int i = 0; i < kWidth; ++i) block[i] = matrix[k + (i < reals ? i : 0)].part[0];
      store_across<R>(data + k * sizeof(R), step, count, reals, block);
    }
  }
};

using Driver = void (*)(const Call&);

// Passes the matrices of a place whose bits are set to a driver, as stacks of their own.
void redo(const Place& place, std::uint64_t matrices, Driver driver);

// Runs Kernel::run<V, N>(group) over a real stack of order 2 … 4. The matrices in which its results
// do not stand, and all other stacks, go to the general driver.
template <class Kernel>
void for_each_fixed_group(const Call& call, Driver general) {
  const Index n = call.operands[0].rows;
  if (n < 2 || n > 4 || call.dtype > DType::kFloat64) return general(call);
  const auto run = [&]<class V>(V) {
    with_count<3>(n - 1, [&](auto less_one) {
      for_each_place(call, 64, n * n * tuning::kFlopsPerEntry / 2, [&](const Place& place) {
        std::uint64_t unsettled = 0;
        for (int first = 0; first < place.count; first += kLanes<V>) {
          const FixedGroup<V> group{place, first, int(min(place.count - first, kLanes<V>))};
          const Truth<V> stands = Kernel::template run<V, less_one.value + 1>(group);
          const unsigned rest = native::bitset<Base<V>>((!stands).part[0]);
          unsettled |= std::uint64_t(rest & ((1u << group.count) - 1)) << first;
        }
        if (unsettled) [[unlikely]]
          redo(place, unsettled, general);
      });
    });
  };
  call.dtype == DType::kFloat32 ? run(Vec<float>(0)) : run(Vec<double>(0));
}

}  // namespace lanewise
