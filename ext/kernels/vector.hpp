// Operations on contiguous vectors of any element.
#pragma once

#include "core/lanes.hpp"
#include "core/parallel.hpp"

namespace lanewise {

// x ← f(x), chunk by chunk.
template <class E>
LW_INLINE void transform(Index n, E* x, auto f) {
  for_chunks<E>(n, [&](Index i, auto extent)
                       LW_INLINE_LAMBDA { store(x + i, f(load(x + i, extent)), extent); });
}

template <class E>
LW_INLINE void copy(Index n, const E* from, E* to) {
  for_chunks<E>(n, [&](Index i, auto extent)
                       LW_INLINE_LAMBDA { store(to + i, load(from + i, extent), extent); });
}

template <class E>
LW_INLINE void set_zero(Index n, E* x) {
  for_chunks<E>(
      n, [&](Index i, auto extent) LW_INLINE_LAMBDA { store(x + i, zero_chunk<E>(), extent); });
}

// x ← αx, for α real or of x's type.
template <class E>
LW_INLINE void scale(Index n, auto alpha, E* x) {
  transform(n, x, [&](Chunk<E> c) LW_INLINE_LAMBDA { return c * alpha; });
}

template <class E>
LW_INLINE void conjugate(Index n, E* x) {
  if constexpr (kIsComplex<E>) transform(n, x, [](Chunk<E> c) LW_INLINE_LAMBDA { return conj(c); });
}

// y ← y + αx
template <class E>
LW_INLINE void axpy(Index n, E alpha, const E* x, E* y) {
  for_chunks<E>(n, [&](Index i, auto extent) LW_INLINE_LAMBDA {
    store(y + i, fma(load(x + i, extent), alpha, load(y + i, extent)), extent);
  });
}

template <ScalarElement T>
LW_INLINE void swap(Index n, T* x, T* y) {
  for_chunks<T>(n, [&](Index i, auto extent) LW_INLINE_LAMBDA {
    const auto a = load(x + i, extent), b = load(y + i, extent);
    store(x + i, b, extent);
    store(y + i, a, extent);
  });
}

// Swaps x and y in the lanes where `mask` holds.
template <class E>
LW_INLINE void swap_where(Truth<E> mask, E& x, E& y) {
  const E a = x, b = y;
  x = select(mask, b, a);
  y = select(mask, a, b);
}

template <class E>
LW_INLINE void swap_where(Truth<E> mask, Index n, E* x, E* y) {
  if constexpr (LaneElement<E>) {
    for (Index i = 0; i < n; ++i) swap_where(mask, x[i], y[i]);
  } else if (mask) {
    swap(n, x, y);
  }
}

// (x, y) ← (c·x + s·y, c·y − s·x)
template <class E>
LW_INLINE void rotate(Index n, Real<E> c, Real<E> s, E* x, E* y) {
  Real<E>*u = as_reals(x), *v = as_reals(y);
  for_chunks<Real<E>>(n * kParts<E>, [&](Index i, auto extent) LW_INLINE_LAMBDA {
    const auto a = load(u + i, extent), b = load(v + i, extent);
    store(u + i, fma(a, c, b * s), extent);
    store(v + i, fma(a, -s, b * c), extent);
  });
}

// Folds a vector into one accumulator: add(accumulator, i, extent) takes in a chunk, and merge
// joins two accumulators. A long vector runs several at once, to overlap their latencies.
template <class E, class Accumulator>
LW_INLINE Accumulator accumulate(Index n, Accumulator zero, auto add, auto merge) {
  constexpr int kWays = LaneElement<E> ? 2 : 4;
  Accumulator total = zero;
  Index i = 0;
  if (n >= 2 * kWays * kChunk<E>) {
    Accumulator ways[kWays];
    LW_UNROLL for (int w = 0; w < kWays; ++w) ways[w] = zero;
    for (; i + kWays * kChunk<E> <= n; i += kWays * kChunk<E>) {
      LW_UNROLL for (int w = 0; w < kWays; ++w) add(ways[w], i + w * kChunk<E>, Whole());
    }
    total = ways[0];
    LW_UNROLL for (int w = 1; w < kWays; ++w) total = merge(total, ways[w]);
  }
  for_chunks<E>(n - i, [&](Index k, auto extent) LW_INLINE_LAMBDA { add(total, i + k, extent); });
  return total;
}

// xᴴy
template <class E>
LW_INLINE E dot(Index n, const E* x, const E* y) {
  using Dot = DotProduct<E>;
  const auto add = [&](Dot& sum, Index i, auto extent)
                       LW_INLINE_LAMBDA { sum.add(load(x + i, extent), load(y + i, extent)); };
  return accumulate<E>(n, Dot(), add, [](Dot a, Dot b) { return Dot{a.sum + b.sum}; }).total();
}

// ‖x‖², with no guard against overflow or underflow.
template <class E>
LW_INLINE Real<E> sum_of_squares(Index n, const E* x) {
  return dot(n * kParts<E>, as_reals(x), as_reals(x));
}

// Running maximum of |re| and |im| over vectors; NaN if any entry is.
template <class E>
struct Largest {
  using V = Real<E>;
  Chunk<V> so_far = 0;

  LW_INLINE void add(Index n, const E* x) {
    const auto add = [&](Chunk<V>& largest, Index i, auto extent) LW_INLINE_LAMBDA {
      largest = max_magnitude(largest, load(as_reals(x) + i, extent));
    };
    so_far = accumulate<V>(n * kParts<E>, so_far, add, larger);
  }

  LW_INLINE V value() const {
    if constexpr (LaneElement<E>) {
      return so_far;
    } else {
      return fold(so_far, larger);
    }
  }

  static constexpr auto larger = [](Chunk<V> a, Chunk<V> b) { return max_magnitude(a, b); };
};

template <class E>
LW_INLINE Real<E> largest_magnitude(Index n, const E* x) {
  Largest<E> largest;
  largest.add(n, x);
  return largest.value();
}

// A row or column number: one for each lane, held as a real so that it can be compared and
// selected.
template <class E>
using Position = std::conditional_t<LaneElement<E>, Real<E>, Index>;

template <class E>
LW_INLINE Position<E> position(Index i) {
  if constexpr (LaneElement<E>) {
    return Base<E>(i);
  } else {
    return i;
  }
}

// The first of the n ≥ 1 entries with the largest abs1.
template <class E>
LW_INLINE Position<E> argmax(Index n, const E* x) {
  if constexpr (ScalarElement<E>) {
    // Two passes, the first to find the value and the second its chunk, beat one that tracks both.
    using V = Vec<Base<E>>;
    const auto sizes = [&](Index i, auto extent) LW_INLINE_LAMBDA {
      const V parts = abs(as_vec(load(x + i, extent)));
      return kIsComplex<E> ? parts + Pairs<Base<E>>{parts}.swapped() : parts;
    };
    const auto larger = [](V a, V b) { return max(b, a); };
    const auto add = [&](V& best, Index i, auto extent) { best = larger(best, sizes(i, extent)); };
    const V best = fold(accumulate<E>(n, V(0), add, larger), larger);
    for (Index i = 0; i < n; i += kChunk<E>) {
      const V chunk = i + kChunk<E> <= n ? sizes(i, Whole()) : sizes(i, Part{int(n - i)});
      const int first = native::first_true<Base<E>>((chunk == best).part[0]) / kParts<E>;
      if (first < min(kChunk<E>, n - i)) return i + first;
    }
    return 0;  // every entry is NaN
  } else {
    Real<E> best = abs1(x[0]), where = 0, here = 0;
    for (Index i = 1; i < n; ++i) {
      here += 1;
      where = select(abs1(x[i]) > best, here, where);
      best = max(abs1(x[i]), best);
    }
    return where;
  }
}

}  // namespace lanewise
