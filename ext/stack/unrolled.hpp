// Groups of real matrices whose order is a compile-time constant.
#pragma once

#include "kernels/zip.hpp"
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
struct UnrolledGroup {
  using R = Base<V>;
  static constexpr int kWidth = kLanes<V>;

  const Place& place;
  int first, count;

  int variant() const { return place.call->variant; }
  bool has(int operand) const { return place.call->has(operand); }

  // Whether matrices of so many entries lie end to end, and several to a register.
  template <int Entries>
  LW_INLINE static bool zips(Index step) {
    return Entries <= kMostZipped && Entries < kWidth && step == Entries * sizeof(R);
  }

  template <int Rows, int Cols>
  LW_INLINE Fixed<V, Rows, Cols> load(int operand) const {
    const Operand& o = place.call->operands[operand];
    const Index step = place.axis->strides[operand];
    char* const data = place.data[operand] + first * step;
    Fixed<V, Rows, Cols> matrix;
    const bool joined = o.row_stride == Cols && o.col_stride == 1 && count == kWidth;
    if (joined && zips<Rows * Cols>(step)) {
      if constexpr (can_zip(Rows * Cols)) {
        native::Register<R> block[Rows * Cols];
        load_unzipped<Rows * Cols>(reinterpret_cast<const R*>(data), block);
        LW_UNROLL for (int k = 0; k < Rows * Cols; ++k) matrix[k] = V::of(block[k]);
      }
    } else if (joined) {
      LW_UNROLL for (int k = 0; k < Rows * Cols; k += kWidth) {
        native::Register<R> block[kWidth];
        const int reals = int(min(Rows * Cols - k, kWidth));
        load_across<R>(data + k * sizeof(R), step, kWidth, reals, block);
        LW_UNROLL for (int i = 0; i < reals; ++i) matrix[k + i] = V::of(block[i]);
      }
    } else {
      Fixed<V, Rows, Cols> in_memory;
      interleave<V>({view_of<R>(o, data), step, count}, in_memory.view(), false);
      LW_UNROLL for (int k = 0; k < Rows * Cols; ++k) matrix[k] = in_memory[k];
    }
    return matrix;
  }

  template <int Rows, int Cols>
  LW_INLINE void store(int operand, Fixed<V, Rows, Cols> matrix) const {
    const Index step = place.axis->strides[operand];
    char* const data = place.data[operand] + first * step;
    if constexpr (Rows * Cols <= kMostZipped) {
      if (count == kWidth && zips<Rows * Cols>(step)) {
        native::Register<R> block[Rows * Cols];
        LW_UNROLL for (int k = 0; k < Rows * Cols; ++k) block[k] = matrix[k].part[0];
        return store_zipped<Rows * Cols>(reinterpret_cast<R*>(data), block);
      }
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

// Runs Kernel::run<V, N>(group) over a real stack of order 2 … kUnrolledOrder. The matrices in
// which its results do not stand, and all other stacks, go to the general driver.
template <class Kernel>
void for_each_unrolled_group(const Call& call, Driver general) {
  const Index n = call.operands[0].cols;
  if (n < 2 || n > tuning::kUnrolledOrder || call.dtype > DType::kFloat64) return general(call);
  const auto run = [&]<class V>(V) {
    with_count<tuning::kUnrolledOrder - 1>(n - 1, [&](auto less_one) {
      for_each_place(call, 64, n * n * tuning::kFlopsPerEntry / 2, [&](const Place& place) {
        std::uint64_t unsettled = 0;
        for (int first = 0; first < place.count; first += kLanes<V>) {
          const UnrolledGroup<V> group{place, first, int(min(place.count - first, kLanes<V>))};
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
