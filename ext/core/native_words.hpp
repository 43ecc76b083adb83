// Instructions that add, to each 32-bit lane, the dot product of the two or four narrow numbers in
// the same lanes of a and b. Most lie outside the module's instruction set: a function that uses
// one must have its LW_TARGET, and may be called only if the CPU has it.
#pragma once

#include "core/native.hpp"

#if defined(__AVX2__)
#include <cpuid.h>
#endif

namespace lanewise::native {

using Words = Register<std::uint32_t>;

#if defined(__AVX2__)
// A bit of CPUID leaf 7; the registers are numbered from EAX.
inline bool has_feature(unsigned subleaf, int index, int bit) {
  unsigned r[4] = {};
  __get_cpuid_count(7, subleaf, r, r + 1, r + 2, r + 3);
  return r[index] >> bit & 1;
}
#endif

// Pairs of signed 16-bit integers.
#if defined(__x86_64__)
inline constexpr bool kHasPairDots = true;
#else
inline constexpr bool kHasPairDots = false;
#endif
LW_INLINE Words add_pair_dots(Words sum, [[maybe_unused]] Words a, [[maybe_unused]] Words b) {
#if defined(__AVX512F__)
  sum += Words(_mm512_madd_epi16(__m512i(a), __m512i(b)));
#elif defined(__AVX2__)
  sum += Words(_mm256_madd_epi16(__m256i(a), __m256i(b)));
#elif defined(__x86_64__)
  sum += Words(_mm_madd_epi16(__m128i(a), __m128i(b)));
#endif
  return sum;
}

// VNNI: four unsigned bytes of a, and four signed bytes of b.
#if defined(__AVX512F__)
#define LW_TARGET_BYTE_DOTS __attribute__((target("avx512vnni")))
inline const bool kHasByteDots = has_feature(0, 2, 11);
LW_TARGET_BYTE_DOTS inline Words add_byte_dots(Words sum, Words a, Words b) {
  return Words(_mm512_dpbusd_epi32(__m512i(sum), __m512i(a), __m512i(b)));
}
#elif defined(__AVX2__)
#define LW_TARGET_BYTE_DOTS __attribute__((target("avxvnni")))
inline const bool kHasByteDots = has_feature(1, 0, 4);
LW_TARGET_BYTE_DOTS inline Words add_byte_dots(Words sum, Words a, Words b) {
  return Words(_mm256_dpbusd_avx_epi32(__m256i(sum), __m256i(a), __m256i(b)));
}
#else
#define LW_TARGET_BYTE_DOTS
inline constexpr bool kHasByteDots = false;
inline Words add_byte_dots(Words, Words, Words) { __builtin_trap(); }
#endif

// Pairs of bfloat16, into float sums. It flushes subnormal numbers to zero.
#if defined(__AVX512F__)
#define LW_TARGET_BFLOAT_DOTS __attribute__((target("avx512bf16")))
inline const bool kHasBFloatDots = has_feature(1, 0, 5);
LW_TARGET_BFLOAT_DOTS inline Register<float> add_bfloat_dots(Register<float> sum, Words a,
                                                             Words b) {
  return _mm512_dpbf16_ps(sum, __m512bh(a), __m512bh(b));
}
#else
#define LW_TARGET_BFLOAT_DOTS
inline constexpr bool kHasBFloatDots = false;
inline Register<float> add_bfloat_dots(Register<float>, Words, Words) { __builtin_trap(); }
#endif

}  // namespace lanewise::native
