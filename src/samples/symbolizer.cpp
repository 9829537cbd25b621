#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/share.hpp"
#include "samples/symbolizer_state.hpp"
#include "symbols/elf/live_files.hpp"
#include "symbols/elf/recorded_files.hpp"

namespace perfmill {
namespace {

template <class Enum, std::size_t Count>
std::string_view pick(const std::array<const char*, Count>& names, Enum value) {
  const auto index = static_cast<std::size_t>(value);
  return index < Count ? names[index] : "";
}

bool is_readable_directory(const std::string& path) {
  struct stat status {};
  if (::access(path.c_str(), R_OK) != 0 || ::stat(path.c_str(), &status) != 0) io::throw_errno("read", path);
  return S_ISDIR(status.st_mode);
}

void require_directory(const std::string& path) {
  if (path.empty() || is_readable_directory(path)) return;
  throw Error(ErrorCode::io, "cannot look for binaries in " + path + ": it is not a directory");
}

void require_file(const std::string& path) {
  if (path.empty() || !is_readable_directory(path)) return;
  throw Error(ErrorCode::io, "cannot read " + path + ": it is a directory");
}

void add_full_dumps(const FullDumps& more, FullDumps& sum) {
  if (more.stacks == 0) return;
  const bool is_known = more.enough_bytes && (sum.stacks == 0 || sum.enough_bytes);
  sum.enough_bytes = is_known ? std::max(sum.enough_bytes, more.enough_bytes) : std::nullopt;
  sum.stacks += more.stacks;
}

void note_packed_dumps(const symbols::Environment& environment, std::optional<FullDumps>& sum) {
  if (environment.packed) add_full_dumps(environment.packed->contents().full_dumps, sum ? *sum : sum.emplace());
}

}  // namespace

symbols::Environment samples::environment_of(const Recording& recording, const SymbolOptions& options) {
  require_directory(options.symfs);
  std::ranges::for_each(options.debug_directories, require_directory);
  require_file(options.kallsyms);
  require_file(options.vmlinux);

  symbols::Environment environment{options, recording.metadata()};
  const std::string& path = recording.files().front();
  if (recording.container() == Container::directory) {
    const std::size_t slash = path.rfind('/');
    environment.recording_directory = slash != std::string::npos ? path.substr(0, slash) : ".";
  }
  environment.packed = symbols::PackedNames::of(environment.metadata);
  environment.recorded_at = symbols::time_of_recording(recording, environment.packed.get());
  environment.recorded_files = std::make_shared<symbols::RecordedFiles>(recording);
  environment.live_files = std::make_shared<symbols::LiveFiles>();
  return environment;
}

std::string_view name_of(StackEnd end) {
  return pick(std::array{"complete", "not_recorded", "depth_limit", "stack_dump_exhausted", "no_mapping", "no_binary",
                         "no_unwind_information", "bad_frame", "unsupported_architecture", "deferred_part_missing",
                         "no_stack_dump"},
              end);
}

std::string_view name_of(BinaryStatus status) {
  return pick(
      std::array{"ok", "suspect", "stripped", "missing", "mismatched", "incomplete", "unreadable", "unverified"},
      status);
}

Symbolizer::Symbolizer(const Recording& recording, const SymbolOptions& options)
    : shared_(std::make_shared<Shared>(samples::environment_of(recording, options))) {
  note_packed_dumps(shared_->images.environment(), shared_->packed_dumps);
}

void Symbolizer::move_on(const Recording& recording) {
  symbols::Environment environment = samples::environment_of(recording, shared_->images.environment().options);
  environment.live_files = shared_->images.environment().live_files;
  note_packed_dumps(environment, shared_->packed_dumps);
  shared_->has_moved_on = true;
  shared_->images.move_on(std::move(environment));
}

BinaryFinding Symbolizer::find(const Binary& binary) const {
  const symbols::LoadedImage& loaded = shared_->images.get(binary);
  const Bytes id = loaded.image ? loaded.image->build_id() : Bytes();
  return {loaded.status, loaded.reason, {id.begin(), id.end()}};
}

SymbolSummary Symbolizer::summary() const {
  SymbolSummary summary;
  std::map<const void*, samples::ProblemCount> by_cause;
  symbols::DumpGauge dumps;
  samples::WalkTally walks;
  for (const samples::Tally& tally : shared_->tallies) {
    dumps.add(tally.dumps);
    walks.add(tally.walks);
    summary.samples += tally.samples;
    for (std::size_t end = 0; end < tally.stack_ends.size(); ++end) {
      if (tally.stack_ends[end] != 0) summary.stack_ends[static_cast<StackEnd>(end)] += tally.stack_ends[end];
    }
    for (const auto& [cause, count] : tally.problems) by_cause[cause].add(count.problem);
  }
  summary.full_dumps = dumps.result();
  if (shared_->packed_dumps) {
    // The dumps are gone, and the samples that are read may be fewer than those that were packed.
    const auto cut = summary.stack_ends.find(StackEnd::stack_dump_exhausted);
    add_full_dumps(*shared_->packed_dumps, summary.full_dumps);
    summary.full_dumps.stacks = std::min(summary.full_dumps.stacks, cut != summary.stack_ends.end() ? cut->second : 0);
  }
  walks.summarize(summary);
  // Several recordings can each have their own image of a binary, and the same trouble with it.
  std::map<std::tuple<std::string, BinaryStatus, std::string, const void*>, samples::ProblemCount> joined;
  for (const auto& [cause, count] : by_cause) {
    const BinaryProblem& problem = count.problem;
    joined[{problem.name, problem.status, problem.reason, shared_->has_moved_on ? nullptr : cause}].add(problem);
  }
  for (const auto& [key, count] : joined) {
    const BinaryProblem& problem = count.problem;
    // Nearly every program spends a few samples in the unnamed code of a distribution's libraries.
    const bool is_slight =
        problem.status == BinaryStatus::incomplete && !base::matters(problem.samples, summary.samples);
    if (problem.samples != 0 && !is_slight) summary.problems.push_back(problem);
  }
  std::ranges::sort(summary.problems, [](const BinaryProblem& a, const BinaryProblem& b) {
    return std::tie(b.samples, a.name, a.reason) < std::tie(a.samples, b.name, b.reason);
  });
  return summary;
}

}  // namespace perfmill
