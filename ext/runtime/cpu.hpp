// What the machine offers: cache sizes, and the cores that this process may use.
#pragma once

#include "runtime/base.hpp"

namespace lanewise {

struct Caches {
  Index l1, l2, l3;  // data bytes; l3 is shared between cores
};

const Caches& caches();

// Cores in the affinity mask, cut to the cgroup's CPU quota.
int usable_cores();

}  // namespace lanewise
