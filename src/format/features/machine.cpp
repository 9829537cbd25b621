#include "format/features/sections.hpp"

namespace perfmill::format {
namespace {

CpuSet read_cpus(Cursor& cursor) try { return CpuSet::parse(cursor.string()); } catch (const Error& error) {
  if (error.code() != ErrorCode::invalid_argument) throw;
  throw Error(ErrorCode::damaged, error.what());
}

/// perf writes -1 for what it could not find out.
std::optional<std::uint32_t> read_if_known(Cursor& cursor) {
  const auto value = cursor.read<std::int32_t>();
  return value >= 0 ? std::optional(static_cast<std::uint32_t>(value)) : std::nullopt;
}

CpuCache read_cache(Cursor& cursor) {
  CpuCache cache{.level = cursor.u32(), .line_size = cursor.u32(), .sets = cursor.u32(), .ways = cursor.u32()};
  cache.type = cursor.string();
  cache.size = cursor.string();
  cache.cpus = read_cpus(cursor);
  return cache;
}

MemoryNode read_memory_node(Cursor& cursor) {
  MemoryNode node{.node = cursor.u64()};
  cursor.u64();  // The number of blocks, which the bitmap repeats.
  const std::uint64_t blocks = cursor.u64();
  std::uint64_t word = 0;
  for (std::uint64_t block = 0; block < blocks; ++block, word >>= 1) {
    if (block % 64 == 0) word = cursor.u64();
    node.blocks.push_back((word & 1) != 0);
  }
  return node;
}

PmuCapabilities read_capabilities(Cursor& cursor) {
  PmuCapabilities capabilities;
  for (std::size_t left = cursor.count(8); left > 0; --left) {
    const std::string name = read_string(cursor);
    capabilities[name] = cursor.string();
  }
  return capabilities;
}

}  // namespace

CpuTopology parse_cpu_topology(Cursor cursor, std::optional<std::uint32_t> cpus_available) {
  CpuTopology topology;
  topology.packages = read_list(cursor, 4, read_cpus);
  topology.cores = read_list(cursor, 4, read_cpus);
  // The section grew twice, and has no version.
  if (!cpus_available || !has_more(cursor)) return topology;
  while (topology.places.size() < *cpus_available) {
    CpuPlace& place = topology.places.emplace_back();
    place.core = read_if_known(cursor);
    place.package = read_if_known(cursor);
  }
  if (!has_more(cursor)) return topology;
  topology.dies = read_list(cursor, 4, read_cpus);
  for (CpuPlace& place : topology.places) place.die = read_if_known(cursor);
  return topology;
}

std::vector<CoreKind> parse_core_kinds(Cursor cursor) {
  return read_list(cursor, 8, [](Cursor& in) { return CoreKind{.pmu_name = read_string(in), .cpus = read_cpus(in)}; });
}

std::vector<CpuCache> parse_caches(Cursor cursor) {
  if (cursor.u32() != 1) return {};
  return read_list(cursor, 28, read_cache);
}

std::optional<std::uint32_t> parse_cache_line_size(Cursor cursor) { return read_if_known(cursor); }

std::vector<NumaNode> parse_numa_nodes(Cursor cursor) {
  return read_list(cursor, 24, [](Cursor& in) {
    return NumaNode{.node = in.u32(), .total_kib = in.u64(), .free_kib = in.u64(), .cpus = read_cpus(in)};
  });
}

std::optional<MemoryTopology> parse_memory_topology(Cursor cursor) {
  if (cursor.u64() != 1) return std::nullopt;
  return MemoryTopology{.block_size = cursor.u64(), .nodes = read_list<std::uint64_t>(cursor, 24, read_memory_node)};
}

SchedulerDomains parse_scheduler_domains(Cursor cursor) {
  constexpr std::uint32_t kFirstVersionWithNames = 17;
  SchedulerDomains all{.schedstat_version = cursor.u32(), .max_domains = cursor.u32()};
  while (has_more(cursor)) {
    const std::uint32_t cpu = cursor.u32();
    for (std::size_t left = cursor.count(12); left > 0; --left) {
      SchedulerDomain domain{.cpu = cpu, .domain = cursor.u32()};
      if (all.schedstat_version >= kFirstVersionWithNames) domain.name = cursor.string();
      cursor.string();  // The same CPUs as a mask.
      domain.cpus = read_cpus(cursor);
      all.domains.push_back(std::move(domain));
    }
  }
  return all;
}

std::map<std::uint32_t, std::string> parse_pmu_names(Cursor cursor) {
  std::map<std::uint32_t, std::string> names;
  for (std::size_t left = cursor.count(8); left > 0; --left) {
    const std::uint32_t type = cursor.u32();
    names[type] = cursor.string();
  }
  return names;
}

PmuCapabilities parse_cpu_pmu_capabilities(Cursor cursor) { return read_capabilities(cursor); }

std::map<std::string, PmuCapabilities> parse_pmu_capabilities(Cursor cursor) {
  std::map<std::string, PmuCapabilities> by_pmu;
  for (std::size_t left = cursor.count(8); left > 0; --left) {
    PmuCapabilities capabilities = read_capabilities(cursor);
    by_pmu[read_string(cursor)] = std::move(capabilities);
  }
  return by_pmu;
}

}  // namespace perfmill::format
