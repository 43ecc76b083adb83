#include "runtime/workspace.hpp"

#include <sys/mman.h>

#include <new>

namespace lanewise {
namespace {

// The most that a thread keeps between calls. Pages that were never touched cost nothing.
constexpr Index kArenaBytes = 32 << 20;
constexpr Index kHugePage = 2 << 20;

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
    return {base, length};
  }

  char* start() const {
    return static_cast<char*>(base) + (-reinterpret_cast<std::uintptr_t>(base) & (kHugePage - 1));
  }

  void release() const {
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
  bytes = round_up(bytes, kAlignment);
  if (arena_->used + bytes > kArenaBytes) {
    const Mapping memory = Mapping::of(bytes + sizeof(Overflow));
    overflow_ = new (memory.start()) Overflow{memory, overflow_};
    return overflow_ + 1;
  }
  if (!arena_->memory.base) arena_->memory = Mapping::of(kArenaBytes);
  char* room = arena_->memory.start() + arena_->used;
  arena_->used += bytes;
  return room;
}

}  // namespace lanewise
