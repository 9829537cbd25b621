#include <map>
#include <tuple>

#include "export/info/parts.hpp"

namespace perfmill::exporting {
namespace {

void describe_host(const Outline& out, const Metadata& metadata) {
  out.text("hostname", metadata.hostname);
  out.text("os_release", metadata.os_release);
  out.text("arch", metadata.arch);
  out.object("elf_machine", metadata.elf_machine, [&](const auto& elf) {
    out.number("machine", elf.machine);
    out.hex("flags", elf.flags);
  });
  out.text("cpu_description", metadata.cpu_description);
  out.text("cpuid", metadata.cpuid);
  out.number("cpus_available", metadata.cpus_available);
  out.number("cpus_online", metadata.cpus_online);
  out.number("total_memory_kib", metadata.total_memory_kib);
  out.number("cache_line_size", metadata.cache_line_size);
}

std::vector<std::string> spelled(const std::vector<CpuSet>& sets) {
  std::vector<std::string> lists;
  lists.reserve(sets.size());
  for (const CpuSet& set : sets) lists.push_back(set.to_string());
  return lists;
}

void describe_cpu_topology(const Outline& out, const CpuTopology& topology) {
  out.words("packages", spelled(topology.packages));
  out.words("dies", spelled(topology.dies));
  out.words("cores", spelled(topology.cores));
  if (out.is_for_people()) return;
  std::uint32_t cpu = 0;
  out.objects("places", topology.places, [&](const CpuPlace& place) {
    out.number("cpu", cpu++);
    out.number("package", place.package);
    out.number("die", place.die);
    out.number("core", place.core);
  });
}

/// Caches that are alike share an entry, with the CPUs of each.
void describe_caches(const Outline& out, const std::vector<CpuCache>& caches) {
  const auto by_shape = [](const CpuCache* a, const CpuCache* b) {
    return std::tie(a->level, a->type, a->size, a->line_size, a->sets, a->ways) <
           std::tie(b->level, b->type, b->size, b->line_size, b->sets, b->ways);
  };
  std::map<const CpuCache*, std::vector<std::string>, decltype(by_shape)> alike(by_shape);
  for (const CpuCache& cache : caches) alike[&cache].push_back(cache.cpus.to_string());
  out.objects("caches", alike, [&](const auto& entry) {
    const CpuCache& cache = *entry.first;
    out.number("level", cache.level);
    out.text("type", cache.type);
    out.text("size", cache.size);
    out.number("line_size", cache.line_size);
    out.number("sets", cache.sets);
    out.number("ways", cache.ways);
    out.words("cpus", entry.second);
  });
}

void describe_memory_topology(const Outline& out, const MemoryTopology& memory) {
  out.number("block_size", memory.block_size);
  out.objects("nodes", memory.nodes, [&](const MemoryNode& node) {
    NumberRuns blocks;
    for (std::size_t block = 0; block < node.blocks.size(); ++block) {
      if (node.blocks[block]) blocks.add(block);
    }
    out.number("node", node.node);
    out.text("blocks", blocks.to_string());
  });
}

void describe_scheduler_domains(const Outline& out, const SchedulerDomains& all) {
  out.number("schedstat_version", all.schedstat_version);
  out.number("max_domains", all.max_domains);
  if (out.is_for_people()) return out.number("domains", all.domains.size());
  out.objects("domains", all.domains, [&](const SchedulerDomain& domain) {
    out.number("cpu", domain.cpu);
    out.number("domain", domain.domain);
    out.text("name", domain.name);
    out.text("cpus", domain.cpus.to_string());
  });
}

void describe_topology(const Outline& out, const Metadata& metadata) {
  if (const auto& cpus = metadata.cpu_topology) out.object("cpu_topology", [&] { describe_cpu_topology(out, *cpus); });
  out.objects("core_kinds", metadata.core_kinds, [&](const CoreKind& kind) {
    out.text("pmu", kind.pmu_name);
    out.text("cpus", kind.cpus.to_string());
  });
  describe_caches(out, metadata.caches);
  out.objects("numa_nodes", metadata.numa_nodes, [&](const NumaNode& node) {
    out.number("node", node.node);
    out.number("total_kib", node.total_kib);
    out.number("free_kib", node.free_kib);
    out.text("cpus", node.cpus.to_string());
  });
  out.object("memory_topology", metadata.memory_topology,
             [&](const auto& memory) { describe_memory_topology(out, memory); });
  out.object("scheduler_domains", metadata.scheduler_domains,
             [&](const auto& domains) { describe_scheduler_domains(out, domains); });
}

void describe_pmu_names(const Outline& out, const std::map<std::uint32_t, std::string>& names) {
  if (out.is_for_people()) {
    std::vector<std::string> pmus;
    pmus.reserve(names.size());
    for (const auto& [type, name] : names) pmus.push_back(name + '=' + std::to_string(type));
    return out.words("pmus", pmus);
  }
  out.objects("pmus", names, [&](const auto& pmu) {
    out.number("type", pmu.first);
    out.text("name", pmu.second);
  });
}

void describe_pmu_capabilities(const Outline& out, const Metadata& metadata) {
  std::map<std::string, PmuCapabilities> by_pmu = metadata.pmu_capabilities;
  if (!metadata.cpu_pmu_capabilities.empty()) by_pmu["cpu"].merge(PmuCapabilities(metadata.cpu_pmu_capabilities));
  out.objects("pmu_capabilities", by_pmu, [&](const auto& pmu) {
    out.text("pmu", pmu.first);
    out.object("capabilities", [&] {
      for (const auto& [name, value] : pmu.second) out.sink().text(name, value);
    });
  });
}

}  // namespace

void describe_machine(const Outline& out, const Metadata& metadata) {
  describe_host(out, metadata);
  describe_topology(out, metadata);
  describe_pmu_names(out, metadata.pmu_names);
  describe_pmu_capabilities(out, metadata);
}

}  // namespace perfmill::exporting
