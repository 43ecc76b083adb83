// Cutting the result of a product into tasks.
#pragma once

#include "core/parallel.hpp"
#include "core/tuning/products.hpp"

namespace lanewise {

// A side of `length`, in `parts` that are multiples of `unit` and as equal as that allows.
struct Cut {
  Index length, unit, parts;

  Cut(Index length, Index unit, Index wanted)
      : length(length), unit(unit), parts(max(min(wanted, ceil_div(length, unit)), 1)) {}

  Index edge(Index part) const { return min(ceil_div(length, unit) * part / parts * unit, length); }
};

struct Tiling {
  Cut down, across;

  // body(i, j, rows, cols) for each block.
  void run(int team, FunctionRef<void(Index, Index, Index, Index)> body) const {
    parallel_for(down.parts * across.parts, team, [&](Index task) {
      const Index row = task % down.parts, col = task / down.parts;
      const Index i = down.edge(row), j = across.edge(col);
      body(i, j, down.edge(row + 1) - i, across.edge(col + 1) - j);
    });
  }
};

// Blocks of at most about `widest` columns, for tiles of T. Columns are cut first, since those
// tasks share no packing of B; then rows, until every thread has equal work. `uneven` work needs
// more tasks. With `whole_panels`, every block starts a panel of B.
template <class T>
Tiling tiling_for(Index m, Index n, Index widest, double flops, int team, bool uneven,
                  bool whole_panels) {
  constexpr Index kPanel = tuning::kTileCols<T>;
  Index across = ceil_div(n, widest);
  if (across >= team || m < team * tuning::kLeastTaskRows) across = round_up(across, team);
  across = min(across, ceil_div(n, kPanel));
  const bool balanced = team == 1 || (!uneven && across % team == 0);
  Index down = balanced ? 1 : round_up(ceil_div((uneven ? 4 : 1) * team, across), team);
  down = max(down, Index(flops / across / tuning::kMostTaskFlops));
  // Narrow tiles are slow, so only wide blocks are evened out by chunks.
  const Index unit = whole_panels || n <= across * kPanel ? kPanel : kChunk<T>;
  return {{m, tuning::kTileRows<T>, min(down, ceil_div(m, tuning::kLeastTaskRows))},
          {n, unit, across}};
}

}  // namespace lanewise
