#include "analysis/branches/branch_counts.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <tuple>

#include "analysis/branches/code_file.hpp"
#include "base/path.hpp"
#include "samples/joint_pass.hpp"
#include "samples/symbolizer_state.hpp"
#include "stream/any_order.hpp"
#include "symbols/kernel/kernel_files.hpp"

namespace perfmill::analysis {
namespace {

/// A name, a build id, and an inode with its generation where the id does not settle it.
using BuildKey = std::tuple<std::string, std::vector<std::byte>, std::uint64_t, std::uint64_t>;

/// A range that lies in one binary, with the start of the branch that led to it.
struct UncheckedRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t origin = 0;
  std::uint64_t count = 0;
};

struct GrowingBuild : BuildCounts {
  std::vector<UncheckedRange> unchecked;  ///< Of the present run.
};
using BuildMap = std::map<BuildKey, GrowingBuild>;

symbols::LoadedImage find_code(const Binary& binary, const symbols::Environment& environment) {
  if (binary.kind == BinaryKind::file) return symbols::load_elf(binary, environment);
  if (binary.kind == BinaryKind::module) return {.reason = "it is a kernel module"};
  symbols::LoadedImage found = symbols::load_vmlinux(binary, environment);
  if (found.image) return found;
  symbols::LoadedImage downloaded = symbols::download_vmlinux(binary, environment.options);
  if (downloaded.image) return downloaded;
  if (found.reason.empty()) found.reason = "no vmlinux was found";
  return found;
}

void sum_equal_edges(std::vector<CountedEdge>& edges) {
  const auto ends = [](const CountedEdge& edge) { return std::pair(edge.from, edge.to); };
  if (!std::ranges::is_sorted(edges, {}, ends)) std::ranges::sort(edges, {}, ends);
  std::size_t size = 0;
  for (const CountedEdge& edge : edges) {
    if (size != 0 && ends(edges[size - 1]) == ends(edge)) {
      edges[size - 1].count += edge.count;
      edges[size - 1].part += edge.part;
    } else {
      edges[size++] = edge;
    }
  }
  edges.resize(size);
}

void check_ranges(GrowingBuild& build, bool counts_entries) {
  std::optional<CodeFile> code;
  if (build.file() != nullptr) code.emplace(*build.file());
  // The kernel rewrites its own jumps and calls.
  const bool trusts_code = code && build.binary->kind != BinaryKind::kernel;
  std::ranges::sort(build.unchecked, {}, [](const UncheckedRange& range) { return std::pair(range.begin, range.end); });
  for (const UncheckedRange& range : std::exchange(build.unchecked, {})) {
    if (trusts_code && !code->can_run_straight(range.begin, range.end)) {
      build.impossible_ranges += range.count;
      continue;
    }
    const bool is_entry = counts_entries && (range.origin == CountedEdge::kOutside ||
                                             (code && code->enters_function(range.origin, range.begin)));
    build.ranges.push_back({range.begin, range.end, range.count, is_entry ? range.count : 0});
  }
  sum_equal_edges(build.ranges);
}

/// A build's ranges are one job and the rest another, as one build often has nearly all the counts.
void finish_run(BuildMap& builds, const BranchCountOptions& options) {
  std::vector<GrowingBuild*> largest_first;
  for (auto& [key, build] : builds) largest_first.push_back(&build);
  std::ranges::sort(largest_first, std::greater(), [](const GrowingBuild* build) { return build->unchecked.size(); });
  const auto work = [&](std::size_t job) {
    GrowingBuild& build = *largest_first[job / 2];
    if (job % 2 == 0) return check_ranges(build, options.counts_entries);
    sum_equal_edges(build.branches);
    sum_equal_edges(build.addresses);
  };
  stream::work_in_any_order(2 * builds.size(), options.threads, work);
}

/// Shares out the traces of one run among the builds.
class TraceSorter {
 public:
  TraceSorter(const std::vector<TracedBinary>& binaries, const symbols::Environment& environment, BuildMap& builds) {
    // The threads number the binaries in any order, and the first of a build gives it its path.
    std::multimap<std::string, std::size_t> by_path;
    for (std::size_t index = 0; index < binaries.size(); ++index) by_path.emplace(binaries[index].binary->path, index);
    targets_.resize(binaries.size());
    for (const auto& [path, index] : by_path) {
      aim(targets_[index], binaries[index], find_code(*binaries[index].binary, environment), by_path.count(path) > 1,
          builds);
    }
    for (Target& target : targets_) {
      if (target.build->file() != nullptr) target.code.emplace(*target.build->file());
    }
  }

  void add(const Trace& trace, BranchCounts& counts) {
    constexpr std::uint64_t kLongestRange = 1 << 20;  // As AutoFDO has it.
    const End from = end_of(trace.from);
    const End to = end_of(trace.to);
    if (trace.end == kSampled) {
      if (to.build == nullptr) counts.samples_elsewhere += trace.count;
      if (to.build != nullptr) to.build->addresses.push_back({to.offset, to.offset, trace.count});
      return;
    }
    const bool is_within = from.build == to.build;
    if (is_within && to.build == nullptr) counts.branches_elsewhere += trace.count;
    if (!is_within && from.build != nullptr) {
      from.build->branches.push_back({from.offset, CountedEdge::kOutside, trace.count, trace.mispredicted});
    }
    if (to.build == nullptr) return;
    const std::uint64_t origin = is_within ? from.offset : CountedEdge::kOutside;
    to.build->branches.push_back({origin, to.offset, trace.count, trace.mispredicted});
    if (trace.end == kNoEnd) return;
    const End end = end_of(trace.end);
    if (end.build == to.build && end.offset - to.offset <= kLongestRange) {
      to.build->unchecked.push_back({to.offset, end.offset, origin, trace.count});
    } else {
      to.build->impossible_ranges += trace.count;
    }
  }

 private:
  struct Target {
    GrowingBuild* build = nullptr;
    std::optional<CodeFile> code;
    std::optional<std::uint64_t> linked_origin;  ///< For the kernel, the address in its vmlinux of offset 0.
  };
  struct End {
    GrowingBuild* build = nullptr;
    std::uint64_t offset = 0;
  };

  static void aim(Target& target, const TracedBinary& traced, symbols::LoadedImage loaded, bool shares_path,
                  BuildMap& builds) {
    const Binary& binary = *traced.binary;
    std::vector<std::byte> id = loaded.own_build_id.value_or(binary.build_id);
    const symbols::ElfFile* const file = loaded.image ? loaded.image->file() : nullptr;
    if (file != nullptr && !id.empty()) id.assign(file->build_id().begin(), file->build_id().end());  // Unpadded.
    if (file != nullptr && binary.kind == BinaryKind::kernel) {
      target.linked_origin = loaded.image->address_in_file({.offset = traced.origin});
    }
    // The recording lists one build id for a path, whatever files it had.
    const bool is_sure = !id.empty() && (loaded.status == BinaryStatus::ok || !shares_path);
    const FileIdentity identity = is_sure ? FileIdentity() : binary.identity.value_or(FileIdentity());
    // A kernel's offsets mean something else without its vmlinux.
    const bool is_unplaced = binary.kind == BinaryKind::kernel && file == nullptr;
    const std::string name(is_unplaced ? binary.path : is_sure ? base::file_name(binary.name) : binary.name);
    GrowingBuild& build = builds[{name, id, identity.inode, identity.generation}];
    if (!build.binary || (build.file() == nullptr && file != nullptr)) {
      build.binary = traced.binary;
      build.build_id = std::move(id);
      build.loaded = std::move(loaded);
    }
    target.build = &build;
  }

  End end_of(CodePlace place) {
    if (place < kPlaceOffsets) return {};
    Target& target = targets_[place / kPlaceOffsets - 1];
    const std::uint64_t offset = place % kPlaceOffsets;
    if (!target.code) return {target.build, offset};
    if (!target.linked_origin) return target.code->address_of(offset) ? End{target.build, offset} : End();
    const std::optional<std::uint64_t> in_file = target.code->offset_of(*target.linked_origin + offset);
    return in_file ? End{target.build, *in_file} : End();
  }

  std::deque<Target> targets_;  ///< As RunTraces::binaries.
};

}  // namespace

BranchCounts count_branches(const Recordings& recordings, const BranchCountOptions& options) {
  const SampledAddresses wanted =
      options.selection.events.empty() ? SampledAddresses::of_cpu_events : SampledAddresses::all;
  BranchCounts counts;
  BuildMap builds;
  detail::JointPass pass(recordings, {.selection = options.selection, .threads = options.threads});
  pass.run([&](const detail::JointPass::Part& part) {
    symbols::Environment environment = samples::environment_of(part.recording, options.symbols);
    environment.reads_names = false;
    RunTraces run = sum_traces(part.pass, options.counts_addresses ? wanted : SampledAddresses::none);
    counts.samples += run.samples;
    counts.unused_samples += run.unused_samples;
    TraceSorter sorter(run.binaries, environment, builds);
    for (const Trace& trace : run.traces) sorter.add(trace, counts);
    finish_run(builds, options);
  });
  for (auto& [key, build] : builds) {
    if (build.file() != nullptr && build.file()->has_changed())
      build.loaded = symbols::changed_while_read(*build.file());
    if (!build.branches.empty() || !build.addresses.empty())
      counts.builds.push_back(std::move(static_cast<BuildCounts&>(build)));
  }
  pass.summarize(counts);
  return counts;
}

}  // namespace perfmill::analysis
