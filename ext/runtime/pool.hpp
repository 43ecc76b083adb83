// The thread pool: fork and join over numbered tasks.
#pragma once

#include "runtime/base.hpp"

namespace lanewise {

inline constexpr int kMaxThreads = 256;

// The process-wide thread limit.
int default_threads();
void set_default_threads(int threads);

// The settings of one library call, for the thread that makes it.
class CallScope {
 public:
  // `threads` = 0 means the default. `poll`, if any, is called about ten times a second between
  // tasks, and stops the call by throwing.
  CallScope(int threads, void (*poll)());
  ~CallScope();
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;

 private:
  int outer_threads_;
  void (*outer_poll_)();
};

// The threads that parallel_for may use here: 1 inside a task that already has company.
int available_threads();

// Throws if the call was interrupted or a fellow task failed. parallel_for does this between
// tasks; a serial loop that can run for long does it itself.
void checkpoint();

// Runs task(0) … task(count − 1) on at most `team` threads, the caller among them, and rethrows the
// first exception. Thread t starts with tasks t, t + team, …, so that a repeated loop finds its
// data in cache, and then takes what the others have left. A task may wait only for work that
// is already running.
void parallel_for(Index count, int team, FunctionRef<void(Index)> task);

}  // namespace lanewise
