#include "factor/lookahead.hpp"

#include <atomic>
#include <thread>
#include <vector>

#include "runtime/pool.hpp"

namespace lanewise {

void factor_with_lookahead(Index panels, Index blocks, int team, FunctionRef<void(Index)> factor,
                           FunctionRef<void(Index, Index)> update) {
  // Twice the number of panels applied to each block, plus 1 while a thread has the block.
  std::vector<std::atomic<Index>> state(blocks);
  std::atomic<Index> factored = 0;
  factor(0);
  factored = 1;

  team = int(max(min(team, blocks - 1), 1));
  const auto work = [&](Index self) {
    for (;; checkpoint()) {
      // A thread prefers its own blocks, which are in its cache; among them the next panel, and
      // then the one that is furthest behind.
      const Index ready = factored;
      Index block = -1, applied = 0, best = 0;
      bool finished = ready == panels;
      for (Index j = ready; j < blocks; ++j) {
        const Index seen = state[j];
        finished &= seen >= 2 * panels - 1;
        if (seen % 2 == 1 || seen / 2 >= ready) continue;
        const Index urgency = j == ready && j < panels ? panels + 1 : ready - seen / 2;
        const Index rank = urgency + (j % team == self ? panels + 1 : 0);
        if (rank <= best) continue;
        best = rank;
        block = j;
        applied = seen / 2;
      }
      if (finished) return;
      Index idle = 2 * applied;
      if (block < 0) {
        std::this_thread::yield();  // all that is left waits on work now running
      } else if (state[block].compare_exchange_strong(idle, idle + 1)) {
        update(applied, block);
        if (applied + 1 == block && block < panels) {
          factor(block);
          factored = block + 1;
        } else {
          state[block] = idle + 2;
        }
      }
    }
  };
  parallel_for(team, team, work);
}

}  // namespace lanewise
