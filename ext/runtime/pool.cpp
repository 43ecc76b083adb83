#include "runtime/pool.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>

#include "runtime/cpu.hpp"

namespace lanewise {
namespace {

using Clock = std::chrono::steady_clock;
using Task = FunctionRef<void(Index)>;

// A hand-off costs 0.6 µs to a spinning worker and 25 µs to a parked one.
constexpr auto kSpinTime = std::chrono::microseconds(100);
constexpr auto kPollInterval = std::chrono::milliseconds(100);

struct Cancelled : std::exception {};

struct Job {
  Task task;
  Index count;
  int team;
  std::atomic<bool> failed = false;
  std::exception_ptr failure = nullptr;
  alignas(64) std::atomic<Index> unfinished = count;

  Index share_of(int member) const { return ceil_div(count - member, team); }
};

struct ThreadState {
  int threads = 0;
  void (*poll)() = nullptr;
  Clock::time_point last_poll = {};
  const Job* job = nullptr;  // the job whose task is running
};

thread_local ThreadState this_thread;
std::atomic<int> thread_limit = usable_cores();

template <class Condition>
bool spin_until(Condition done) {
  Clock::time_point deadline = {};
  for (;;) {
    for (int i = 0; i < 64; ++i) {
      if (done()) return true;
#if defined(__x86_64__)
      __builtin_ia32_pause();
#endif
    }
    const auto now = Clock::now();
    if (deadline == Clock::time_point{}) deadline = now + kSpinTime;
    if (now > deadline) return false;
  }
}

class Pool {
 public:
  // False, with nothing done, if another call has the pool.
  bool try_run(Index count, int team, Task task) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    Job job{task, count, hire(team)};
    team_.store(job.team, std::memory_order_relaxed);
    for (int member = job.team - 1; member >= 0; --member) members_[member].give(job, member);
    work(0);
    // The wait is for tasks, never for workers: one that wakes late finds nothing to claim.
    const auto finished = [&] { return job.unfinished.load(std::memory_order_acquire) == 0; };
    if (!spin_until(finished)) {
      while (!finished()) {
        guarded(job, checkpoint);
        std::this_thread::yield();
      }
    }
    busy_.store(false, std::memory_order_release);
    if (job.failure) std::rethrow_exception(job.failure);
    return true;
  }

 private:
  struct alignas(128) Member {
    std::atomic<Index> unclaimed = 0;
    Job* job = nullptr;  // safe to read only while holding a claim, which keeps the job alive
    std::atomic<bool> parked = false;
    std::mutex mutex;
    std::condition_variable wake;

    void give(Job& next, int member) {
      job = &next;
      unclaimed = next.share_of(member);
      if (parked) {
        std::unique_lock{mutex}.unlock();  // the worker is now either waiting or yet to look
        wake.notify_one();
      }
    }

    void await_work() {
      const auto given = [&] { return unclaimed > 0; };
      while (!spin_until(given)) {
        std::unique_lock lock(mutex);
        parked = true;
        if (!given()) wake.wait(lock);
        parked = false;
      }
    }

    // How many tasks were unclaimed before this claim: 0 if there is none to take.
    Index claim() {
      Index left = unclaimed.load(std::memory_order_relaxed);
      while (left > 0 && !unclaimed.compare_exchange_weak(left, left - 1)) {
      }
      return left;
    }
  };

  // Starts workers as needed; if the system refuses one, the team is smaller.
  int hire(int team) {
    try {
      for (; hired_ < team; ++hired_) {
        std::thread([this, member = hired_] {
          for (;;) {
            members_[member].await_work();
            work(member);
          }
        }).detach();
      }
    } catch (const std::exception&) {
      return hired_;
    }
    return team;
  }

  void work(int self) {
    drain(self);
    const int team = team_.load(std::memory_order_relaxed);
    for (int step = 1; step < team && self < team; ++step) drain((self + step) % team);
  }

  void drain(int member) {
    Job* job = nullptr;
    Index done = 0;
    while (const Index left = members_[member].claim()) {
      job = members_[member].job;
      this_thread.job = job;
      guarded(*job, [&] {
        checkpoint();
        job->task(member + (job->share_of(member) - left) * job->team);
      });
      this_thread.job = nullptr;
      ++done;
    }
    if (job) job->unfinished.fetch_sub(done, std::memory_order_release);
  }

  static void guarded(Job& job, const auto& action) {
    try {
      action();
    } catch (...) {
      if (!job.failed.exchange(true)) job.failure = std::current_exception();
    }
  }

  Member members_[kMaxThreads];
  std::atomic<int> team_ = 1;
  alignas(128) std::atomic<bool> busy_ = false;
  int hired_ = 1;  // member 0 is the caller
};

// Never destroyed, so that exit does not wait for workers. A forked child, which has no workers and
// perhaps a locked mutex, forgets its parent's pool.
std::atomic<Pool*> the_pool = nullptr;
[[maybe_unused]] const int fork_handler =
    pthread_atfork(nullptr, nullptr, [] { the_pool = nullptr; });

Pool& pool() {
  Pool* current = the_pool;
  if (current) return *current;
  auto fresh = std::make_unique<Pool>();
  return the_pool.compare_exchange_strong(current, fresh.get()) ? *fresh.release() : *current;
}

}  // namespace

int default_threads() { return thread_limit; }
void set_default_threads(int threads) { thread_limit = int(min(max(threads, 1), kMaxThreads)); }

CallScope::CallScope(int threads, void (*poll)()) {
  ThreadState& state = this_thread;
  outer_threads_ = state.threads;
  outer_poll_ = state.poll;
  state.threads = threads;
  state.poll = poll;
  state.last_poll = {};
}

CallScope::~CallScope() {
  this_thread.threads = outer_threads_;
  this_thread.poll = outer_poll_;
}

int available_threads() {
  const ThreadState& state = this_thread;
  if (state.job) return 1;
  return int(min(state.threads > 0 ? state.threads : default_threads(), kMaxThreads));
}

void checkpoint() {
  ThreadState& state = this_thread;
  if (state.job && state.job->failed.load(std::memory_order_relaxed)) throw Cancelled();
  if (!state.poll) return;
  const auto now = Clock::now();
  if (state.last_poll == Clock::time_point{}) state.last_poll = now;
  if (now - state.last_poll < kPollInterval) return;
  state.poll();
  state.last_poll = now;
}

void parallel_for(Index count, int team, Task task) {
  team = int(min(team, count));
  if (team > 1) team = int(min(team, available_threads()));
  if (team > 1 && pool().try_run(count, team, task)) return;
  for (Index i = 0; i < count; ++i) {
    if (i > 0) checkpoint();
    task(i);
  }
}

}  // namespace lanewise
