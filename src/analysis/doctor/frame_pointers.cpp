#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analysis/doctor/checks.hpp"

// The kernel's walk does not say where it met code without a frame pointer. But there it either finds no caller at all,
// or takes data for return addresses.
namespace perfmill::analysis {
namespace {

using Index = Profile::Index;
constexpr Index kNone = Profile::kNone;

bool is_walked_by_kernel(const Attr& attr) {
  return attr.sample_format().has(SampleField::callchain) && !attr.flags().has(AttrFlag::exclude_callchain_user) &&
         !attr.branch_filter().has(BranchFilter::call_stack);
}

/// Nothing of the program's is missing from a stack that has come this far.
bool starts_thread(std::string_view function) {
  static constexpr std::array<std::string_view, 11> kNames{"_start",
                                                           "__libc_start_main",
                                                           "__libc_start_call_main",
                                                           "libc_start_main_stage2",
                                                           "__libc_init",
                                                           "start_thread",
                                                           "__start_thread",
                                                           "clone",
                                                           "clone3",
                                                           "__clone",
                                                           "__clone3"};
  return std::ranges::find(kNames, function.substr(0, function.find('@'))) != kNames.end();
}

/// Without its debug file, the C library has no name for the function that calls `main` or a thread's function.
bool may_start_thread(const Profile& profile, const Profile::Site& site) {
  const std::string& binary = profile.binaries[site.binary].name;
  return profile.functions[site.symbol].name.empty() &&
         (binary.find("/libc.so") != std::string::npos || binary.find("/libc-") != std::string::npos ||
          binary.find("/libpthread") != std::string::npos);
}

/// The binary in which the walk broke off, if it did.
Index culprit_of(const Profile& profile, std::span<const Index> stack) {
  const auto is_kernel = [&](Index site) { return profile.sites[site].is_kernel; };
  const auto is_mapped = [&](Index site) {
    const Index binary = profile.sites[site].binary;
    return binary != kNone && profile.binaries[binary].kind != BinaryKind::anonymous;
  };
  if (stack.size() > 1 && !is_kernel(stack[stack.size() - 2]) && is_mapped(stack.back())) return kNone;

  const auto first = std::ranges::find_if_not(stack, is_kernel);
  const std::span<const Index> sound(first, std::find_if_not(first, stack.end(), is_mapped));
  if (sound.empty()) return kNone;
  const auto is_start = [&](Index site) { return starts_thread(profile.functions[profile.sites[site].symbol].name); };
  if (std::ranges::any_of(sound.last(std::min<std::size_t>(sound.size(), 3)), is_start)) return kNone;
  const Profile::Site& last = profile.sites[sound.back()];
  return sound.size() > 1 && may_start_thread(profile, last) ? kNone : last.binary;
}

}  // namespace

void check_frame_pointers(const Recording& recording, const Profile& profile, Findings& findings) {
  // A system's libraries often have none, and a program's stray calls into them are no fault of the recording.
  constexpr unsigned kLeastPercent = 5;
  std::vector<bool> is_judged(profile.events.size());
  for (const Event& event : recording.events()) is_judged[event.index()] = is_walked_by_kernel(event.attr());

  std::uint64_t total = 0;
  std::vector<std::uint64_t> broken(profile.binaries.size());
  for (const Profile::Entry& entry : profile.entries) {
    if (!is_judged[entry.event]) continue;
    total += entry.samples;
    const Profile::Stack& stack = profile.stacks[entry.stack];
    const bool was_walked = stack.end == StackEnd::complete || (stack.end == StackEnd::depth_limit && stack.size > 1);
    const Index binary = was_walked ? culprit_of(profile, profile.sites_of(stack)) : kNone;
    if (binary != kNone) broken[binary] += entry.samples;
  }

  const auto start = std::ssize(findings);
  for (std::size_t index = 0; index < broken.size(); ++index) {
    if (!matters(broken[index], total, kLeastPercent)) continue;
    const Profile::Binary& binary = profile.binaries[index];
    findings.push_back(
        {.kind = FindingKind::no_frame_pointers,
         .subject = binary.name,
         .count = broken[index],
         .total = total,
         .unit = "stacks",
         .message = fmt::format("{} seems to have no frame pointers: {} break off in it.", binary.name,
                                share(broken[index], total, "stack")),
         .remedy = binary.kind == BinaryKind::jit
                       ? "Have the runtime keep them, as Java does with `-XX:+PreserveFramePointer`."
                       : "Record with `--call-graph dwarf`, or build it with `-fno-omit-frame-pointer`."});
  }
  std::ranges::stable_sort(findings.begin() + start, findings.end(), std::greater(), &Finding::count);
}

}  // namespace perfmill::analysis
