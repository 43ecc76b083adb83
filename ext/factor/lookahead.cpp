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

  const auto work = [&](Index) {
    for (;; checkpoint()) {
      const Index ready = factored;
      Index block = -1, applied = ready;
      bool finished = ready == panels;
      for (Index j = ready; j < blocks; ++j) {
        const Index seen = state[j];
        finished &= seen == 2 * panels || seen == 2 * panels - 1;
        if (seen % 2 == 1 || seen / 2 >= applied) continue;
        block = j;  // the one that is furthest behind, unless it is the next panel
        applied = seen / 2;
        if (j == ready && j < panels) break;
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
  team = int(max(min(team, blocks - 1), 1));
  parallel_for(team, team, work);
}

}  // namespace lanewise
