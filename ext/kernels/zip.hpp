// Matrices with two to four columns, or rows, would leave a square block mostly empty. They are
// transposed where they lie end to end in registers, by shuffles that are known at compile time.
#pragma once

#include "core/chunk.hpp"

namespace lanewise {

inline constexpr int kMostZipped = 4;

constexpr bool can_zip(Index count) { return count >= 2 && count <= kMostZipped; }

// body(Count<count>()), if can_zip(count).
LW_INLINE void with_zipped(Index count, auto body) {
  with_count<kMostZipped - 1>(
      count - 1, [&](auto less_one) LW_INLINE_LAMBDA { body(Count<less_one.value + 1>()); });
}

namespace zipping {

// For register `target` of the transpose of a row-major matrix, where each number comes from.
struct Sources {
  int rows, cols, parts, width, target;

  constexpr int operator()(int i) const {
    const int entry = (target * width + i) / parts;
    return (entry % rows * cols + entry / rows) * parts + i % parts;
  }
  constexpr int extreme_register(bool last) const {
    Index found = (*this)(0);
    for (int i = 1; i < width; ++i) found = last ? max(found, (*this)(i)) : min(found, (*this)(i));
    return int(found / width);
  }
};

// The shuffle that takes in register `next`: beside register `first`, or else into the result.
struct Step {
  Sources sources;
  int first, next;

  constexpr int operator()(int i) const {
    const int from = sources(i) / sources.width, place = sources(i) % sources.width;
    return from == next ? sources.width + place : next <= first + 1 ? place : i;
  }
};

template <Sources S, int Last = S.extreme_register(true), class V>
LW_INLINE V collect(const V* x) {
  constexpr int kFirst = S.extreme_register(false);
  if constexpr (Last <= kFirst + 1) {
    return native::shuffle<Step{S, kFirst, Last}>(x[kFirst], x[Last]);
  } else {
    return native::shuffle<Step{S, kFirst, Last}>(collect<S, Last - 1>(x), x[Last]);
  }
}

template <class T, int Rows, int Cols, int... Targets>
LW_INLINE void transpose(native::Register<Base<T>>* x, native::Sequence<Targets...>) {
  constexpr int kWidth = native::kWidth<Base<T>>;
  const native::Register<Base<T>> old[] = {x[Targets]...};
  ((x[Targets] = collect<Sources{Rows, Cols, kParts<T>, kWidth, Targets}>(old)), ...);
}

}  // namespace zipping

// N registers hold kChunk<T> runs of N entries each. Register k gets entry k of every run. Four
// are dealt out in two rounds of two, which takes a third fewer shuffles.
template <class T, int N>
LW_INLINE void unzip(native::Register<Base<T>>* x) {
  constexpr int kWays = N == 4 ? 2 : N;
  LW_UNROLL for (int dealt = 1; dealt < N; dealt *= kWays) {
    zipping::transpose<T, N * kChunk<T> / kWays, kWays>(x, native::CountTo<N>());
  }
}

// The reverse.
template <class T, int N>
LW_INLINE void zip(native::Register<Base<T>>* x) {
  constexpr int kWays = N == 4 ? 2 : N;
  LW_UNROLL for (int dealt = 1; dealt < N; dealt *= kWays) {
    zipping::transpose<T, kWays, N * kChunk<T> / kWays>(x, native::CountTo<N>());
  }
}

// x[k] ← from[k], from[k + N], …
template <int N, class T>
LW_INLINE void load_unzipped(const T* from, native::Register<Base<T>>* x) {
  LW_UNROLL for (int k = 0; k < N; ++k) x[k] = native::load(as_reals(from + k * kChunk<T>));
  unzip<T, N>(x);
}

template <int N, class T>
LW_INLINE void store_zipped(T* to, native::Register<Base<T>>* x) {
  zip<T, N>(x);
  LW_UNROLL for (int k = 0; k < N; ++k) native::store(as_reals(to + k * kChunk<T>), x[k]);
}

}  // namespace lanewise
