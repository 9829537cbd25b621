#include <fmt/core.h>

#include <algorithm>

#include "analysis/doctor/checks.hpp"
#include "base/hex.hpp"

namespace perfmill::analysis {
namespace {

struct Verdict {
  FindingKind kind{};
  std::string_view state;
};

Verdict verdict_on(BinaryStatus status) {
  if (status == BinaryStatus::stripped) return {FindingKind::stripped_binary, "is stripped"};
  if (status == BinaryStatus::mismatched) return {FindingKind::mismatched_binary, "is not the one that was recorded"};
  if (status == BinaryStatus::suspect) return {FindingKind::suspect_binary, "may have changed since the recording"};
  if (status == BinaryStatus::incomplete) return {FindingKind::stripped_binary, "cannot name all of its code"};
  if (status == BinaryStatus::unreadable) return {FindingKind::missing_binary, "cannot be read"};
  if (status == BinaryStatus::unverified) return {FindingKind::mismatched_binary, "cannot be verified"};
  return {FindingKind::missing_binary, "is missing"};
}

std::string remedy_for(const Profile& profile, BinaryStatus status, const Profile::Binary& binary) {
  if (binary.kind == BinaryKind::kernel || binary.kind == BinaryKind::module) {
    return "Give `--kallsyms` a copy of /proc/kallsyms that root made in the recording's boot, or give `--vmlinux`.";
  }
  if (binary.kind == BinaryKind::jit) {
    // A problem that several processes share has the name of none of their maps.
    return remedy_for_jit_names(runtime_behind(profile, [&](const Profile::Binary& other) {
      return other.kind == BinaryKind::jit && (binary.name.empty() || other.name == binary.name);
    }));
  }
  const std::string id = base::to_hex(binary.build_id);
  const std::string build = id.empty() ? "" : " (build id " + id + ")";
  if (status == BinaryStatus::stripped || status == BinaryStatus::incomplete) {
    return "Install its debug file" + build + ", give its directory with `--debug-dir`, or set DEBUGINFOD_URLS.";
  }
  if (status == BinaryStatus::suspect) return "Record with `--buildid-mmap`, so that the build can be checked.";
  return "Give the recorded file" + build +
         " with `--symfs`, or with `--debug-dir` and an unpacked `perf archive` from the recording machine.";
}

}  // namespace

void check_binaries(const Evidence& /*evidence*/, const Profile& profile, Findings& findings) {
  const std::uint64_t total = profile.symbols.samples;
  for (const BinaryProblem& problem : profile.symbols.problems) {
    if (!matters(problem.samples, total)) continue;
    Profile::Binary binary{.kind = problem.kind};
    const auto is_it = [&](const Profile::Binary& other) { return other.name == problem.name; };
    if (const auto found = std::ranges::find_if(profile.binaries, is_it); found != profile.binaries.end())
      binary = *found;
    // Of two builds at one path, the summary does not say which is meant.
    if (std::ranges::count_if(profile.binaries, is_it) > 1) binary.build_id.clear();
    const auto [kind, state] = verdict_on(problem.status);
    findings.push_back({.kind = kind,
                        .subject = problem.name,
                        .count = problem.samples,
                        .total = total,
                        .unit = "samples",
                        .message = fmt::format("{} {}, and {} have an address in it{}.", problem.name, state,
                                               share(problem.samples, total, "sample"),
                                               problem.reason.empty() ? "" : ": " + problem.reason),
                        .remedy = remedy_for(profile, problem.status, binary)});
  }
}

}  // namespace perfmill::analysis
