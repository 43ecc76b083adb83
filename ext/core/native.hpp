// One SIMD register, as a GCC/Clang vector. Intrinsics supply what vector extensions cannot
// say; the only others are in native_words.hpp and blas/permuted.cpp.
#pragma once

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include "runtime/base.hpp"

namespace lanewise::native {

#if defined(__AVX512F__)
inline constexpr int kBytes = 64, kRegisters = 32;
#define LW_X86(name) _mm512_##name
#elif defined(__AVX2__)
inline constexpr int kBytes = 32, kRegisters = 16;
#define LW_X86(name) _mm256_##name
#elif defined(__x86_64__)
inline constexpr int kBytes = 16, kRegisters = 16;
#define LW_X86(name) _mm_##name
#else
inline constexpr int kBytes = 16, kRegisters = 32;
#endif

// Whether a load or store of part of a register costs no more than a whole one.
inline constexpr bool kFreeMasks = kBytes == 64;

template <class R>
inline constexpr int kWidth = kBytes / sizeof(R);

template <class R>
struct Types {
  typedef R Register __attribute__((vector_size(kBytes)));
  typedef R Unaligned __attribute__((vector_size(kBytes), aligned(alignof(R))));
};

template <class R>
using Register = typename Types<R>::Register;

// The integer as wide as R, and a register of them: a comparison's result, or R's bit patterns.
template <class R>
using Integer = std::conditional_t<sizeof(R) == 8, std::int64_t, std::int32_t>;
template <class R>
using Bits = Register<Integer<R>>;

template <class R>
LW_INLINE Register<R> splat(R x) {
  return x - Register<R>{};  // subtracting keeps the sign of −0
}

// 0, 1, 2, …
template <class R>
LW_INLINE Register<R> iota() {
  Register<R> r{};
  LW_UNROLL for (int i = 0; i < kWidth<R>; ++i) r[i] = R(i);
  return r;
}

template <class R>
LW_INLINE Register<R> load(const R* p) {
  return *reinterpret_cast<const typename Types<R>::Unaligned*>(p);
}

template <class R>
LW_INLINE void store(R* p, Register<R> x) {
  *reinterpret_cast<typename Types<R>::Unaligned*>(p) = x;
}

// The first `count` elements, then zeros. Memory beyond them is not touched.
template <class R>
LW_INLINE Register<R> load_first(const R* p, int count) {
#if defined(__AVX512F__)
  if constexpr (sizeof(R) >= 4) {
    return Register<R>(_mm512_maskz_loadu_epi32(_bzhi_u32(~0u, count * (sizeof(R) / 4)), p));
  } else {
    return Register<R>(_mm512_maskz_loadu_epi8(_bzhi_u64(~0ull, count * sizeof(R)), p));
  }
#elif defined(__AVX2__)
  if constexpr (sizeof(R) >= 4) {
    const auto mask = __m256i(iota<int>() < count * int(sizeof(R) / 4));
    return Register<R>(_mm256_maskload_ps(reinterpret_cast<const float*>(p), mask));
  }
#endif
  Register<R> x{};
  LW_UNROLL for (int i = 0; i < kWidth<R>; ++i) {
    if (i < count) x[i] = p[i];
  }
  return x;
}

template <class R>
LW_INLINE void store_first(R* p, Register<R> x, int count) {
#if defined(__AVX512F__)
  if constexpr (sizeof(R) >= 4) {
    return _mm512_mask_storeu_epi32(p, _bzhi_u32(~0u, count * (sizeof(R) / 4)), __m512i(x));
  } else {
    return _mm512_mask_storeu_epi8(p, _bzhi_u64(~0ull, count * sizeof(R)), __m512i(x));
  }
#endif
  // AVX2 has a masked store, but on AMD it is slower than this.
  LW_UNROLL for (int i = 0; i < kWidth<R>; ++i) {
    if (i < count) p[i] = x[i];
  }
}

// a·b + c, spelled out so that every copy of a loop body rounds in the same place.
template <class R>
LW_INLINE Register<R> fma(Register<R> a, Register<R> b, Register<R> c) {
#if defined(__FMA__)
  if constexpr (std::is_same_v<R, float>) return LW_X86(fmadd_ps)(a, b, c);
  if constexpr (std::is_same_v<R, double>) return LW_X86(fmadd_pd)(a, b, c);
#endif
  return a * b + c;
}

template <class R>
LW_INLINE Register<R> sqrt(Register<R> x) {
#if defined(__AVX512F__)  // the unmasked form trips -Wuninitialized in GCC 12
  if constexpr (sizeof(R) == 4) return _mm512_maskz_sqrt_ps(0xffff, x);
  if constexpr (sizeof(R) == 8) return _mm512_maskz_sqrt_pd(0xff, x);
#elif defined(__x86_64__)
  if constexpr (sizeof(R) == 4) return LW_X86(sqrt_ps)(x);
  if constexpr (sizeof(R) == 8) return LW_X86(sqrt_pd)(x);
#else
  LW_UNROLL for (int i = 0; i < kWidth<R>; ++i) x[i] = R(__builtin_sqrt(x[i]));
  return x;
#endif
}

template <class R>
LW_INLINE Register<R> select(Bits<R> mask, Register<R> yes, Register<R> no) {
  if constexpr (kBytes == 64) return mask ? yes : no;
  if constexpr (kBytes == 32) return mask < 0 ? yes : no;
  return Register<R>((mask & Bits<R>(yes)) | (~mask & Bits<R>(no)));
}

// Bit i is set if element i of the mask is.
template <class R>
LW_INLINE unsigned bitset(Bits<R> mask) {
#if defined(__AVX512F__)
  if constexpr (sizeof(R) == 4) return _mm512_movepi32_mask(__m512i(mask));
  if constexpr (sizeof(R) == 8) return _mm512_movepi64_mask(__m512i(mask));
#elif defined(__x86_64__)
  if constexpr (sizeof(R) == 4) return LW_X86(movemask_ps)(Register<R>(mask));
  if constexpr (sizeof(R) == 8) return LW_X86(movemask_pd)(Register<R>(mask));
#else
  unsigned bits = 0;
  LW_UNROLL for (int i = 0; i < kWidth<R>; ++i) bits |= unsigned(mask[i]) & (1u << i);
  return bits;
#endif
}

// The first element of the mask that is set, or kWidth<R>.
template <class R>
LW_INLINE int first_true(Bits<R> mask) {
  return __builtin_ctz(bitset<R>(mask) | 1u << kWidth<R>);
}

#undef LW_X86

template <int... I>
struct Sequence {};
template <int N, int... I>
struct CountTo : CountTo<N - 1, N - 1, I...> {};
template <int... I>
struct CountTo<0, I...> : Sequence<I...> {};

template <auto Source, class V, int... I>
LW_INLINE V shuffle(V a, V b, Sequence<I...>) {
  return __builtin_shufflevector(a, b, Source(I)...);
}

// Element i of the result is element Source(i) of a followed by b.
template <auto Source, class V>
LW_INLINE V shuffle(V a, V b) {
  return shuffle<Source>(a, b, CountTo<sizeof(a) / sizeof(a[0])>());
}

// Element i changes place with element i ^ Distance.
template <int Distance, class V>
LW_INLINE V exchange(V x) {
  return shuffle<[](int i) { return i ^ Distance; }>(x, x);
}

}  // namespace lanewise::native
