#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "perfmill/cpu_set.hpp"

namespace perfmill {

/// The numbers that the kernel gives to what a CPU is part of. An offline CPU has none.
struct CpuPlace {
  std::optional<std::uint32_t> package;
  std::optional<std::uint32_t> die;
  std::optional<std::uint32_t> core;
};

struct CpuTopology {
  std::vector<CpuSet> packages;
  std::vector<CpuSet> dies;
  std::vector<CpuSet> cores;
  std::vector<CpuPlace> places;  ///< By CPU number. Older recordings have none, and no dies.
};

/// The CPUs that one of a hybrid processor's PMUs counts on.
struct CoreKind {
  std::string pmu_name;
  CpuSet cpus;
};

struct CpuCache {
  std::uint32_t level = 0;
  std::string type;  ///< `Data`, `Instruction` or `Unified`.
  std::string size;  ///< In the kernel's words, such as `32K`.
  std::uint32_t line_size = 0;
  std::uint32_t sets = 0;
  std::uint32_t ways = 0;
  CpuSet cpus;  ///< Those that share it.
};

struct NumaNode {
  std::uint32_t node = 0;
  std::uint64_t total_kib = 0;
  std::uint64_t free_kib = 0;
  CpuSet cpus;
};

struct MemoryNode {
  std::uint64_t node = 0;
  std::vector<bool> blocks;  ///< Whether the node has the block, by physical address / MemoryTopology::block_size.
};

struct MemoryTopology {
  std::uint64_t block_size = 0;
  std::vector<MemoryNode> nodes;
};

/// CPUs among which the scheduler balances the load of `cpu`.
struct SchedulerDomain {
  std::uint32_t cpu = 0;
  std::uint32_t domain = 0;
  std::string name;  ///< Empty before schedstat version 17.
  CpuSet cpus;
};

struct SchedulerDomains {
  std::uint32_t schedstat_version = 0;
  std::uint32_t max_domains = 0;  ///< Of any one CPU.
  std::vector<SchedulerDomain> domains;
};

}  // namespace perfmill
