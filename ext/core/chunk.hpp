// A chunk is as much of a contiguous column as one instruction handles: a register of consecutive
// scalars, or a single lane element. Vector kernels are written once, over chunks.
#pragma once

#include "core/element.hpp"

namespace lanewise {

// A register of complex numbers as they lie in memory: re, im, re, im, …
template <class R>
struct Pairs {
  Vec<R> v;

  LW_INLINE static Vec<R> alternating(R even, R odd) {
    constexpr auto kSource = [](int i) { return i + i % 2 * native::kWidth<R>; };
    return Vec<R>::of(native::shuffle<kSource>(native::splat(even), native::splat(odd)));
  }
  LW_INLINE Vec<R> swapped() const { return Vec<R>::of(native::exchange<1>(v.part[0])); }

  LW_INLINE friend Pairs operator+(Pairs a, Pairs b) { return {a.v + b.v}; }
  LW_INLINE friend Pairs operator-(Pairs a, Pairs b) { return {a.v - b.v}; }
  LW_INLINE friend Pairs operator*(Pairs a, R s) { return {a.v * s}; }
  LW_INLINE friend Pairs operator/(Pairs a, R s) { return {a.v / s}; }
  LW_INLINE friend Pairs operator*(Pairs a, Complex<R> s) {
    return {fma(a.swapped(), alternating(-1, 1) * s.im, a.v * s.re)};
  }
  LW_INLINE friend Pairs fma(Pairs a, Complex<R> s, Pairs c) {
    return {fma(a.swapped(), alternating(-1, 1) * s.im, fma(a.v, s.re, c.v))};
  }
};

template <class R>
LW_INLINE Pairs<R> conj(Pairs<R> a) {
  return {a.v * Pairs<R>::alternating(1, -1)};
}

template <class E>
using Chunk = std::conditional_t<LaneElement<E>, E,
                                 std::conditional_t<kIsComplex<E>, Pairs<Base<E>>, Vec<Base<E>>>>;

// Entries of a column in one chunk, and the registers that the chunk fills.
template <class E>
inline constexpr int kChunk = sizeof(Chunk<E>) / sizeof(E);
template <class E>
inline constexpr int kChunkRegisters = sizeof(Chunk<E>) / native::kBytes;

// How much of a chunk a load or store touches.
struct Whole {};
struct Part {
  int count;
};

template <class E>
LW_INLINE Chunk<E> load(const E* p, Whole = {}) {
  if constexpr (LaneElement<E>) {
    return *p;
  } else {
    return {Vec<Base<E>>::load(as_reals(p))};
  }
}

template <ScalarElement E>
LW_INLINE Chunk<E> load(const E* p, Part part) {
  return {Vec<Base<E>>::of(native::load_first(as_reals(p), part.count * kParts<E>))};
}

// The register inside a chunk of scalars.
template <class R>
LW_INLINE Vec<R> as_vec(Vec<R> x) {
  return x;
}
template <class R>
LW_INLINE Vec<R> as_vec(Pairs<R> x) {
  return x.v;
}

template <class E>
LW_INLINE void store(E* p, Chunk<E> x, Whole = {}) {
  if constexpr (LaneElement<E>) {
    *p = x;
  } else {
    as_vec(x).store(as_reals(p));
  }
}

template <ScalarElement E>
LW_INLINE void store(E* p, Chunk<E> x, Part part) {
  native::store_first(as_reals(p), as_vec(x).part[0], part.count * kParts<E>);
}

template <class E>
LW_INLINE Chunk<E> zero_chunk() {
  return {Real<E>(0)};
}

// Accumulates Σ conj(x)·y chunk by chunk.
template <class E>
struct DotProduct {
  std::conditional_t<kIsComplex<E> && ScalarElement<E>, Complex<Vec<Base<E>>>, Chunk<E>> sum = 0;

  LW_INLINE void add(Chunk<E> x, Chunk<E> y) {
    if constexpr (kIsComplex<E> && ScalarElement<E>) {
      sum = {fma(x.v, y.v, sum.re), fma(x.v, y.swapped(), sum.im)};
    } else {
      sum = fma(conj(x), y, sum);
    }
  }

  LW_INLINE E total() const {
    if constexpr (LaneElement<E>) {
      return sum;
    } else if constexpr (kIsComplex<E>) {
      return {sum_of_lanes(sum.re), sum_of_lanes(sum.im * Pairs<Base<E>>::alternating(1, -1))};
    } else {
      return sum_of_lanes(sum);
    }
  }
};

// body(i, extent) for each chunk of a column of n entries.
template <class E>
LW_INLINE void for_chunks(Index n, auto body) {
  Index i = 0;
  for (; i + kChunk<E> <= n; i += kChunk<E>) body(i, Whole());
  if constexpr (ScalarElement<E>) {
    if (i < n) body(i, Part{int(n - i)});
  }
}

template <int N>
using Count = std::integral_constant<int, N>;

// body(Count<n>()) for a run-time n in 1 … Most.
template <int Most>
LW_INLINE void with_count(Index n, auto body) {
  if constexpr (Most > 1) {
    if (n < Most) return with_count<Most - 1>(n, body);
  }
  body(Count<Most>());
}

// body(j, Count<size>()) for groups of at most Most that cover 0 … n − 1.
template <int Most>
LW_INLINE void for_groups(Index n, auto body) {
  Index j = 0;
  for (; j + Most <= n; j += Most) body(j, Count<Most>());
  if constexpr (Most > 1) {
    if (j < n) with_count<Most - 1>(n - j, [&](auto size) LW_INLINE_LAMBDA { body(j, size); });
  }
}

// Size consecutive chunks, to be kept in registers. Only the last may be partial.
template <class E, int Size, class Extent>
struct Strip {
  static constexpr int kSize = Size;
  Extent last;

  LW_INLINE Chunk<E> load(const E* p, int c) const {
    p += c * kChunk<E>;
    return c + 1 < Size ? lanewise::load(p) : lanewise::load(p, last);
  }
  LW_INLINE void store(E* p, int c, Chunk<E> x) const {
    p += c * kChunk<E>;
    c + 1 < Size ? lanewise::store(p, x) : lanewise::store(p, x, last);
  }
};

// body(i, strip) for strips of at most Most chunks that cover a column of n entries.
template <class E, int Most>
LW_INLINE void for_strips(Index n, auto body) {
  if constexpr (LaneElement<E>) {
    for_groups<Most>(
        n, [&](Index i, auto size) LW_INLINE_LAMBDA { body(i, Strip<E, size, Whole>()); });
  } else {
    Index i = 0;
    for (; i + Most * kChunk<E> <= n; i += Most * kChunk<E>) body(i, Strip<E, Most, Whole>());
    if (i == n) return;
    with_count<Most>(ceil_div(n - i, kChunk<E>), [&](auto size) LW_INLINE_LAMBDA {
      body(i, Strip<E, size, Part>{{int(n - i - (size - 1) * kChunk<E>)}});
    });
  }
}

}  // namespace lanewise
