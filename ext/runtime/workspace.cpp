#include "runtime/workspace.hpp"

#include <sys/mman.h>

#include <cstring>
#include <new>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace lanewise {
namespace {

// The most that a thread keeps between calls. Pages that were never touched cost nothing.
constexpr Index kArenaBytes = 32 << 20;
// The end of the arena is kept for small requests, which loops repeat: were a matrix to fill it,
// each of them would map and clear a huge page.
constexpr Index kSmallRequest = 1 << 20, kReservedBytes = 4 << 20;

// Under AddressSanitizer, only what has been handed out may be touched, and it starts as NaN.
#ifdef __SANITIZE_ADDRESS__
constexpr Index kRedZone = 256;
void forbid(void* start, Index bytes) { ASAN_POISON_MEMORY_REGION(start, bytes); }
void allow(void* start, Index bytes) { ASAN_UNPOISON_MEMORY_REGION(start, bytes); }
void* hand_out(void* start, Index bytes) {
  allow(start, bytes);
  return std::memset(start, 0xff, bytes);
}
#else
constexpr Index kRedZone = 0;
void forbid(void*, Index) {}
void allow(void*, Index) {}
void* hand_out(void* start, Index) { return start; }
#endif

// Pages from the system, with a start that suits huge pages: first touch is then 25 times cheaper.
struct Mapping {
  void* base = nullptr;
  Index length = 0;

  static Mapping of(Index bytes) {
    const Index length = round_up(bytes, kHugePage) + kHugePage;
    void* base = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    madvise(base, length, MADV_HUGEPAGE);
#endif
    forbid(base, length);
    return {base, length};
  }

  char* start() const {
    return static_cast<char*>(base) + (-reinterpret_cast<std::uintptr_t>(base) & (kHugePage - 1));
  }

  void release() const {
    allow(base, length);
    if (base) munmap(base, length);
  }
};

}  // namespace

struct Workspace::Arena {
  Mapping memory;
  Index used = 0;
  ~Arena() { memory.release(); }
};

// Heads a mapping made for one request.
struct alignas(Workspace::kAlignment) Workspace::Overflow {
  Mapping memory;
  Overflow* next;
};

Workspace::Workspace() {
  thread_local Arena arena;
  arena_ = &arena;
  mark_ = arena_->used;
}

Workspace::~Workspace() {
  forbid(arena_->memory.start() + mark_, arena_->used - mark_);
  arena_->used = mark_;
  while (overflow_) {
    const Overflow last = *overflow_;
    last.memory.release();
    overflow_ = last.next;
  }
}

void* Workspace::take_bytes(Index count, Index times, Index size) {
  Index bytes;
  if (__builtin_mul_overflow(count, times, &bytes) || __builtin_mul_overflow(bytes, size, &bytes) ||
      bytes > Index(1) << 60) {
    throw std::bad_alloc();
  }
  const Index padded = round_up(bytes, kAlignment) + kRedZone;
  if (arena_->used + padded > kArenaBytes - (bytes > kSmallRequest ? kReservedBytes : 0)) {
    const Mapping memory = Mapping::of(padded + sizeof(Overflow));
    overflow_ = new (hand_out(memory.start(), sizeof(Overflow))) Overflow{memory, overflow_};
    return hand_out(overflow_ + 1, bytes);
  }
  if (!arena_->memory.base) arena_->memory = Mapping::of(kArenaBytes);
  char* room = arena_->memory.start() + arena_->used;
  arena_->used += padded;
  return hand_out(room, bytes);
}

}  // namespace lanewise
