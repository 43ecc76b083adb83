// Transposition of a square block held in registers, and its cousin that folds as it goes.
#pragma once

#include "core/chunk.hpp"

namespace lanewise {

// Register i holds row i; an entry is Parts consecutive numbers. Each stage swaps the off-diagonal
// quarters of blocks twice as large as the last.
template <int Parts, class R, int Step = Parts>
LW_INLINE void transpose(native::Register<R>* rows) {
  constexpr int kWidth = native::kWidth<R>;
  if constexpr (Step < kWidth) {
    constexpr int kApart = Step / Parts;
    constexpr auto kUpper = [](int k) { return k & Step ? kWidth + k - Step : k; };
    constexpr auto kLower = [](int k) { return k & Step ? kWidth + k : k + Step; };
    LW_UNROLL for (int pair = 0; pair < kWidth / Parts / 2; ++pair) {
      const int i = pair / kApart * 2 * kApart + pair % kApart;
      const auto a = rows[i], b = rows[i + kApart];
      rows[i] = native::shuffle<kUpper>(a, b);
      rows[i + kApart] = native::shuffle<kLower>(a, b);
    }
    transpose<Parts, R, 2 * Step>(rows);
  }
}

// Entry i of the result is the fold of the entries of x[i], for i < Count; x is overwritten. Each
// stage merges the two halves that a transposition would swap, and so has half as much left to
// move. An entry is Step consecutive numbers, and `merge` commutes.
template <int Count, int Step = 1, class V>
LW_INLINE V fold_each(V* x, auto merge) {
  constexpr int kWidth = V::kWidth;
  if constexpr (Step == kWidth) {
    return x[0];
  } else {
    constexpr auto kKept = [](int k) { return k & Step ? kWidth + k : k; };
    constexpr auto kMoved = [](int k) { return k & Step ? kWidth + k - Step : k + Step; };
    LW_UNROLL for (int i = 0; i < Count; i += 2) {
      const auto a = x[i].part[0], b = x[min(i + 1, Count - 1)].part[0];
      x[i / 2] = merge(V::of(native::shuffle<kKept>(a, b)), V::of(native::shuffle<kMoved>(a, b)));
    }
    return fold_each<(Count + 1) / 2, 2 * Step>(x, merge);
  }
}

template <int Count, class V>
LW_INLINE V sums_of_lanes(V* x) {
  return fold_each<Count>(x, [](V a, V b) LW_INLINE_LAMBDA { return a + b; });
}

// to[j·to_stride + i] = from[i·from_stride + j] for i < rows and j < cols, both at most kChunk<T>.
template <class T>
LW_INLINE void transpose_block(const T* from, Index from_stride, T* to, Index to_stride, int rows,
                               int cols) {
  using R = Base<T>;
  constexpr int kSide = kChunk<T>;
  native::Register<R> block[kSide];
  if (rows == kSide && cols == kSide) {
    LW_UNROLL for (int i = 0; i < kSide; ++i, from += from_stride) {
      block[i] = native::load(as_reals(from));
    }
    transpose<kParts<T>, R>(block);
    LW_UNROLL for (int j = 0; j < kSide; ++j, to += to_stride)
        native::store(as_reals(to), block[j]);
    return;
  }
  LW_UNROLL for (int i = 0; i < kSide; ++i) {
    block[i] =
        native::load_first(as_reals(from + min(i, rows - 1) * from_stride), cols * kParts<T>);
  }
  transpose<kParts<T>, R>(block);
  LW_UNROLL for (int j = 0; j < kSide; ++j) {
    if (j < cols) native::store_first(as_reals(to + j * to_stride), block[j], rows * kParts<T>);
  }
}

}  // namespace lanewise
