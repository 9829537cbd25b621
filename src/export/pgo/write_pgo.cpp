#include <fcntl.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <set>

#include "base/counted.hpp"
#include "base/hex.hpp"
#include "base/path.hpp"
#include "export/pgo/formats.hpp"
#include "io/atomic_directory.hpp"
#include "perfmill/pgo.hpp"
#include "stream/any_order.hpp"
#include "symbols/elf/live_files.hpp"

namespace perfmill {
namespace exporting::pgo {
namespace {

using analysis::BuildCounts;

struct Tool {
  std::string_view name;
  std::string_view extension;
  std::string (*text_of)(const BuildCounts&);
};

/// By PgoFormat.
constexpr std::array<Tool, 3> kTools{{{"llvm-profgen", ".profgen", llvm_profgen_text},
                                      {"BOLT", ".preagg", bolt_text},
                                      {"AutoFDO", ".autofdo", autofdo_text}}};

void check_removal(const std::string& entry, const std::string& directory, bool may_replace) {
  std::error_code ignored;
  const auto is_its = [&](const Tool& tool) { return entry.ends_with(tool.extension); };
  if (std::ranges::none_of(kTools, is_its) || !std::filesystem::is_regular_file(entry, ignored)) {
    throw Error(ErrorCode::exists, "will not replace " + directory + ": it holds " +
                                       std::string(base::file_name(entry)) + ", which is no profile for a compiler");
  }
  if (!may_replace) throw Error(ErrorCode::exists, directory + " already holds profiles");
}

/// AutoFDO takes offsets in the file, which the recording itself has for all but the kernel.
bool can_be_written(const BuildCounts& build, PgoFormat format) {
  return build.file() != nullptr || (format == PgoFormat::autofdo && build.binary->kind == BinaryKind::file);
}

std::string stem_of(const Binary& binary) {
  constexpr std::size_t kLongest = 200;  // The rest of a name then fits too.
  if (binary.kind == BinaryKind::kernel) return "vmlinux";
  const std::string path(symbols::without_deleted_mark(binary.path));
  return std::string(base::file_name(path).substr(0, kLongest));
}

/// Builds of one name each get a part of their build id, or else a number, so that none passes for the only one.
std::string unique_stem(const BuildCounts& build, bool has_namesakes, std::set<std::string>& taken) {
  constexpr std::size_t kDigits = 12;
  std::string stem = stem_of(*build.binary);
  if (has_namesakes && !build.build_id.empty()) stem += '-' + base::to_hex(build.build_id).substr(0, kDigits);
  if ((!has_namesakes || !build.build_id.empty()) && taken.insert(stem).second) return stem;
  for (unsigned number = 1;; ++number) {
    if (const auto [name, is_new] = taken.insert(stem + '-' + std::to_string(number)); is_new) return *name;
  }
}

std::uint64_t total_of(const std::vector<analysis::CountedEdge>& edges) {
  std::uint64_t total = 0;
  for (const analysis::CountedEdge& edge : edges) total += edge.count;
  return total;
}

[[noreturn]] void refuse(const PgoSummary& summary, PgoFormat format, const Tool& tool) {
  std::string why;
  if (!summary.binaries.empty()) {
    const PgoBinary& first = summary.binaries.front();
    why = "no binary that ran is at hand, and " + std::string(tool.name) +
          " takes addresses that only its file tells; " + first.path + ": " + first.problem;
  } else if (summary.branches_elsewhere + summary.samples_elsewhere != 0) {
    why = "none of " + base::counted(summary.samples, "sample") + " is in a program, a library or the kernel";
  } else if (summary.samples + summary.unused_samples == 0) {
    why = summary.statistics.mismatch ? "no sample matches the selection" : "the recording has no samples";
  } else if (format == PgoFormat::autofdo) {
    why = "no sample is of a clock or a hardware event; record with `perf record -j any,u`, or select another event";
  } else {
    why = std::string(tool.name) +
          " needs stacks of all taken branches, and no sample has one; record with `perf record -j any,u`. "
          "On a CPU that cannot, AutoFDO takes plain samples";
  }
  throw Error(ErrorCode::unsupported, why);
}

}  // namespace
}  // namespace exporting::pgo

PgoSummary write_pgo_profiles(const Recordings& recordings, PgoFormat format, const std::string& directory,
                              const PgoOptions& options) {
  namespace pgo = exporting::pgo;
  const pgo::Tool& tool = pgo::kTools.at(static_cast<std::size_t>(format));
  io::AtomicDirectory draft(directory, "",
                            [&](const std::string& entry) { pgo::check_removal(entry, directory, options.replace); });
  analysis::BranchCounts counts =
      analysis::count_branches(recordings, {.selection = options.selection,
                                            .symbols = options.symbols,
                                            .threads = options.threads,
                                            .counts_addresses = format == PgoFormat::autofdo,
                                            .counts_entries = format == PgoFormat::bolt});
  PgoSummary summary{.samples = counts.samples,
                     .unused_samples = counts.unused_samples,
                     .branches_elsewhere = counts.branches_elsewhere,
                     .samples_elsewhere = counts.samples_elsewhere,
                     .late_records = counts.late_records,
                     .statistics = std::move(counts.statistics)};
  std::map<std::string, unsigned> namesakes;
  for (const analysis::BuildCounts& build : counts.builds) {
    if (pgo::can_be_written(build, format)) ++namesakes[pgo::stem_of(*build.binary)];
  }
  std::set<std::string> stems;
  for (const analysis::BuildCounts& build : counts.builds) {
    summary.binaries.push_back({.path = build.binary->name,
                                .build_id = build.build_id,
                                .problem = build.loaded.reason,
                                .branches = pgo::total_of(build.branches),
                                .ranges = pgo::total_of(build.ranges),
                                .impossible_ranges = build.impossible_ranges,
                                .samples = pgo::total_of(build.addresses)});
    if (!pgo::can_be_written(build, format)) continue;
    PgoBinary& binary = summary.binaries.back();
    if (format == PgoFormat::autofdo && build.file() == nullptr) binary.problem.clear();
    binary.file = pgo::unique_stem(build, namesakes[pgo::stem_of(*build.binary)] > 1, stems).append(tool.extension);
  }
  const auto write = [&](std::size_t index) {
    if (summary.binaries[index].file.empty()) return;
    const std::string text = tool.text_of(counts.builds[index]);
    io::File file = io::File::open(draft.path() + '/' + summary.binaries[index].file, O_WRONLY | O_CREAT | O_EXCL);
    file.write(std::as_bytes(std::span(text)));
    file.close();
  };
  stream::work_in_any_order(counts.builds.size(), options.threads, write);
  std::ranges::stable_sort(summary.binaries, std::greater(),
                           [](const PgoBinary& binary) { return binary.branches + binary.samples; });
  if (stems.empty()) pgo::refuse(summary, format, tool);
  draft.publish();
  return summary;
}

}  // namespace perfmill
