// The floating-point mode. Other libraries change it (PyTorch's set_flush_denormal, or anything
// linked with -ffast-math), and for one thread only, so results would depend on who computed them.
#pragma once

#include <cstdint>

namespace lanewise {

// Rounding to nearest, gradual underflow and no traps, within a scope. Workers are started inside
// one, and inherit its mode for good.
class StandardArithmetic {
 public:
  StandardArithmetic() {
    if (differs()) set_mode(kStandard);
  }
  ~StandardArithmetic() {
    if (differs()) set_mode(outer_);
  }
  StandardArithmetic(const StandardArithmetic&) = delete;
  StandardArithmetic& operator=(const StandardArithmetic&) = delete;

 private:
#if defined(__x86_64__)
  static constexpr std::uint64_t kStandard = 0x1f80, kStatusFlags = 0x3f;
  static std::uint64_t mode() { return __builtin_ia32_stmxcsr(); }
  static void set_mode(std::uint64_t mode) { __builtin_ia32_ldmxcsr(mode); }
#elif defined(__aarch64__)
  static constexpr std::uint64_t kStandard = 0, kStatusFlags = 0;
  static std::uint64_t mode() {
    std::uint64_t mode;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void set_mode(std::uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#else
#error "lanewise supports x86-64 and AArch64"
#endif

  bool differs() const { return (outer_ & ~kStatusFlags) != kStandard; }

  const std::uint64_t outer_ = mode();
};

}  // namespace lanewise
