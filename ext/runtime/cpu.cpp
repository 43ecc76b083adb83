#include "runtime/cpu.hpp"

#include <sched.h>

#include <fstream>
#include <string>
#include <thread>

namespace lanewise {
namespace {

Caches probe_caches() {
  // Small enough for any 64-bit core; they stand where the system does not say.
  Index bytes[] = {32 << 10, 512 << 10, 4 << 20};
  for (int index = 0;; ++index) {
    const std::string cache = "/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index);
    std::string type;
    Index level = 0, kib = 0;
    if (!(std::ifstream(cache + "/level") >> level)) break;
    std::ifstream(cache + "/type") >> type;
    std::ifstream(cache + "/size") >> kib;
    if (type != "Instruction" && level >= 1 && level <= 3 && kib > 0) bytes[level - 1] = kib << 10;
  }
  return {bytes[0], bytes[1], bytes[2]};
}

// The tightest quota from our cgroup up to the root, in whole cores, and at most `cores`.
Index within_quota(Index cores) {
  const auto apply = [&](Index quota, Index period) {
    if (quota > 0 && period > 0) cores = min(cores, ceil_div(quota, period));
  };
  Index quota = 0, period = 0;
  std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;  // version 1
  std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  apply(quota, period);

  std::string group = "/";
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with("0::/")) group = line.substr(3);
  }
  for (;; group.resize(group.rfind('/'))) {
    if (std::ifstream("/sys/fs/cgroup" + group + "/cpu.max") >> quota >> period) {
      apply(quota, period);
    }
    if (group.empty()) return cores;
  }
}

}  // namespace

const Caches& caches() {
  static const Caches probed = probe_caches();
  return probed;
}

// Probed on loading: a fork during the first call would leave the child waiting for it for ever.
[[maybe_unused]] static const Caches& probed_early = caches();

int usable_cores() {
  Index cores = std::thread::hardware_concurrency();
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
#endif
  return int(within_quota(max(cores, 1)));
}

}  // namespace lanewise
