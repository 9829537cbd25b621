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

/// How the CPUs share hardware. Each set holds the CPUs of one package, die or core; its index is not that one's
/// number.
struct CpuTopology {
  std::vector<CpuSet> packages;
  std::vector<CpuSet> dies;
  std::vector<CpuSet> cores;
  std::vector<CpuPlace> places;  ///< By CPU number. Older recordings have none, and no dies.
};

/// The CPUs that one of a hybrid processor's PMUs counts on.
struct CoreKind {
  std::string pmu_name;  ///< Such as `cpu_core` or `cpu_atom`.
  CpuSet cpus;
};

/// One cache, listed once however many CPUs share it.
struct CpuCache {
  std::uint32_t level = 0;      ///< From 1.
  std::string type;             ///< `Data`, `Instruction` or `Unified`.
  std::string size;             ///< In the kernel's words, such as `32K`.
  std::uint32_t line_size = 0;  ///< In bytes.
  std::uint32_t sets = 0;
  std::uint32_t ways = 0;
  CpuSet cpus;  ///< Those that share it.
};

/// A NUMA node's memory and CPUs.
struct NumaNode {
  std::uint32_t node = 0;  ///< The kernel's number for it.
  std::uint64_t total_kib = 0;
  std::uint64_t free_kib = 0;  ///< When perf wrote the section.
  CpuSet cpus;
};

/// The physical memory of one NUMA node.
struct MemoryNode {
  std::uint64_t node = 0;    ///< As in NumaNode::node.
  std::vector<bool> blocks;  ///< Whether the node has the block, by physical address / MemoryTopology::block_size.
};

/// Tells which NUMA node a physical address belongs to.
struct MemoryTopology {
  std::uint64_t block_size = 0;  ///< In bytes.
  std::vector<MemoryNode> nodes;
};

/// CPUs among which the scheduler balances the load of `cpu`.
struct SchedulerDomain {
  std::uint32_t cpu = 0;
  std::uint32_t domain = 0;  ///< Its level among the domains of `cpu`, from 0 for the narrowest.
  std::string name;          ///< Empty before schedstat version 17.
  CpuSet cpus;
};

/// The domains of all CPUs, which SchedstatDomain records refer to.
struct SchedulerDomains {
  std::uint32_t schedstat_version = 0;
  std::uint32_t max_domains = 0;  ///< Of any one CPU.
  std::vector<SchedulerDomain> domains;
};

}  // namespace perfmill
