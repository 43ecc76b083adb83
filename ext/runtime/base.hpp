// The index type and the few utilities that every layer uses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#define LW_INLINE inline __attribute__((always_inline))
#define LW_INLINE_LAMBDA __attribute__((always_inline))
#define LW_UNROLL _Pragma("GCC unroll 32")

namespace lanewise {

using Index = std::int64_t;

inline constexpr Index kCacheLine = 64, kHugePage = 2 << 20;

constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
constexpr Index round_up(Index a, Index multiple) { return ceil_div(a, multiple) * multiple; }
constexpr Index round_down(Index a, Index multiple) { return a / multiple * multiple; }
constexpr Index min(Index a, Index b) { return a < b ? a : b; }
constexpr Index max(Index a, Index b) { return a > b ? a : b; }
constexpr Index distance(Index stride) { return stride < 0 ? -stride : stride; }

// The size of the fewest equal parts, each a multiple of `unit` and at most about `limit`, that
// cover `total` > 0. Equal parts leave no sliver at the end.
constexpr Index even_part(Index total, Index limit, Index unit = 1) {
  return round_up(ceil_div(total, ceil_div(total, limit)), unit);
}

// Asks for memory to be brought into L2, or with a `Locality` of 3 into L1.
template <int Locality = 2>
LW_INLINE void prefetch(const void* start, Index bytes) {
  for (Index b = 0; b < bytes; b += kCacheLine) {
    __builtin_prefetch(static_cast<const char*>(start) + b, 0, Locality);
  }
}

// A borrowed callable: std::function without the allocation.
template <class Signature>
class FunctionRef;

template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class F>
  FunctionRef(const F& f)
      : callable_(&f), call_([](const void* callable, Args... args) -> Result {
          return (*static_cast<const F*>(callable))(args...);
        }) {}

  Result operator()(Args... args) const { return call_(callable_, args...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Args...);
};

}  // namespace lanewise
