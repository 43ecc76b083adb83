// Scratch memory. Each thread keeps one capped arena and hands it out like a stack; what does not
// fit comes from the system and goes straight back.
#pragma once

#include "runtime/base.hpp"

namespace lanewise {

// Everything taken is released when the Workspace goes out of scope. Take only from the newest
// Workspace of the calling thread: a task of parallel_for opens its own.
class Workspace {
 public:
  static constexpr Index kAlignment = 64;

  Workspace();
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  // Uninitialised room for count × times elements, or std::bad_alloc.
  template <class E>
  E* take(Index count, Index times = 1) {
    return static_cast<E*>(take_bytes(count, times, sizeof(E)));
  }

 private:
  struct Arena;
  struct Overflow;

  void* take_bytes(Index count, Index times, Index size);

  Arena* arena_;
  Index mark_;
  Overflow* overflow_ = nullptr;
};

}  // namespace lanewise
