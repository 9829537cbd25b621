#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/doctor/checks.hpp"

namespace perfmill::analysis {
namespace {

constexpr std::uint32_t kDefaultDepth = 127;

std::uint64_t ended(const SymbolSummary& symbols, StackEnd end) {
  const auto found = symbols.stack_ends.find(end);
  return found != symbols.stack_ends.end() ? found->second : 0;
}

std::string dump_remedy(std::uint32_t size, std::optional<std::uint64_t> enough) {
  constexpr std::uint64_t kLargest = 65528;
  constexpr std::uint64_t kStep = 4096;
  constexpr std::string_view kFramePointers = "uild with `-fno-omit-frame-pointer`, and record with `--call-graph fp`.";
  if (size >= kLargest) return fmt::format("No dump is larger. B{}", kFramePointers);
  if (enough > kLargest) {
    return fmt::format(
        "`--call-graph dwarf,{}` is the largest dump, and the deepest stack has about {} bytes. For all of it, b{}",
        kLargest, *enough, kFramePointers);
  }
  const std::uint64_t advised = enough > size ? std::min(kLargest, (*enough / kStep + 1) * kStep) : kLargest;
  return fmt::format("Record with `--call-graph dwarf,{}`.", advised);
}

void check_dumps(const Evidence& evidence, const FullDumps& full, std::uint64_t total, Findings& findings) {
  if (!matters(full.stacks, total)) return;
  std::uint32_t size = 0;
  for (const Event& event : evidence.events) size = std::max(size, event.attr().user_stack_size());
  findings.push_back({.kind = FindingKind::small_stack_dump,
                      .count = full.stacks,
                      .total = total,
                      .unit = "stacks",
                      .message = fmt::format("The stack dump of {} bytes is too small for {}.", size,
                                             share(full.stacks, total, "stack")),
                      .remedy = dump_remedy(size, full.enough_bytes)});
}

/// How deep the stacks really were is unknown, so the advice is generous.
std::string depth_remedy(const Attr& attr, std::uint32_t depth) {
  const std::uint32_t deeper = std::max(1024U, 4 * depth);
  if (attr.branch_filter().has(BranchFilter::call_stack)) {
    return "The branch record holds no more: record with `--call-graph fp` or `--call-graph dwarf`.";
  }
  if (attr.user_stack_size() != 0 || depth != attr.max_stack().value_or(kDefaultDepth)) {
    return fmt::format("The recording has more: read it with `--max-stack {}`.", deeper);
  }
  if (depth < kDefaultDepth) return fmt::format("Record with `--call-graph fp,{}`.", kDefaultDepth);
  return fmt::format(
      "Set `sysctl kernel.perf_event_max_stack={0}`, record with `--call-graph fp,{0}`, and read with "
      "`--max-stack {0}`.",
      deeper);
}

void check_depth(const Evidence& evidence, const Profile& profile, std::uint64_t total, Findings& findings) {
  if (!matters(ended(profile.symbols, StackEnd::depth_limit), total)) return;
  const auto is_astray = [&](Profile::Index site) {
    const Profile::Index binary = profile.sites[site].binary;
    const bool is_code = binary != Profile::kNone && profile.binaries[binary].kind != BinaryKind::anonymous;
    return !is_code && !profile.sites[site].is_kernel;
  };
  std::uint64_t count = 0;
  std::map<std::pair<Profile::Index, std::uint32_t>, std::uint64_t> by_event_and_depth;
  for (const Profile::Entry& entry : profile.entries) {
    const Profile::Stack& stack = profile.stacks[entry.stack];
    if (stack.end != StackEnd::depth_limit || entry.event >= profile.statistics.events.size()) continue;
    // A walk that has gone astray can run in circles.
    if (std::ranges::any_of(profile.sites_of(stack), is_astray)) continue;
    count += entry.samples;
    by_event_and_depth[{entry.event, stack.size}] += entry.samples;
  }
  if (!matters(count, total)) return;
  const auto [event, depth] =
      std::ranges::max_element(by_event_and_depth, {}, [](const auto& item) { return item.second; })->first;
  findings.push_back(
      {.kind = FindingKind::depth_limit,
       .count = count,
       .total = total,
       .unit = "stacks",
       .message = fmt::format("The limit of {} cut {}.", counted(depth, "frame"), share(count, total, "stack")),
       .remedy = depth_remedy(evidence.events[event].attr(), depth)});
}

bool is_generated(const Profile::Binary& binary) { return binary.kind == BinaryKind::jit; }

std::uint64_t ended_in_generated_code(const Profile& profile, StackEnd end) {
  std::uint64_t count = 0;
  for (const Profile::Entry& entry : profile.entries) {
    const Profile::Stack& stack = profile.stacks[entry.stack];
    if (stack.end != end || stack.size == 0 || entry.event >= profile.statistics.events.size()) continue;
    const Profile::Index binary = profile.sites[profile.sites_of(stack).back()].binary;
    if (binary != Profile::kNone && is_generated(profile.binaries[binary])) count += entry.samples;
  }
  return std::min(count, ended(profile.symbols, end));
}

std::string frame_pointer_remedy(const Profile& profile, const BrokenWalks& walks) {
  const base::Runtime runtime =
      runtime_behind(profile, [&](const Profile::Binary& binary) { return binary.name == walks.name; });
  // DWARF would get no further than the first of the trampolines that `-X perf` makes.
  if (runtime == base::Runtime::python) return remedy_for_jit_stacks(runtime);
  if (walks.kind != BinaryKind::jit)
    return "Record with `--call-graph dwarf`, or build it with `-fno-omit-frame-pointer`.";
  return remedy_for_jit_stacks(runtime == base::Runtime::java ? runtime : base::Runtime::none);
}

/// A stack that ends in a missing binary is part of that binary's finding.
void check_unwinding(const Profile& profile, std::uint64_t total, Findings& findings) {
  const SymbolSummary& symbols = profile.symbols;
  const auto check = [&](std::uint64_t count, std::string_view where, std::string remedy) {
    if (!matters(count, total)) return;
    findings.push_back({.kind = FindingKind::unwinding_failed,
                        .count = count,
                        .total = total,
                        .unit = "stacks",
                        .message = fmt::format("{} end {}.", share(count, total, "stack"), where),
                        .remedy = std::move(remedy)});
  };
  const std::string frame_pointers = "Build with `-fno-omit-frame-pointer`, and record with `--call-graph fp`.";
  check(ended(symbols, StackEnd::stack_dump_exhausted) - symbols.full_dumps.stacks +
            ended(symbols, StackEnd::no_stack_dump),
        "where the kernel could not copy more of the stack, as in a page fault on it",
        "A larger dump would not help. " + frame_pointers);
  check(ended(symbols, StackEnd::no_mapping), "outside any mapping",
        "If records were lost, use a larger `-m`. Otherwise the unwind rules are wrong. " + frame_pointers);
  const std::uint64_t generated = ended_in_generated_code(profile, StackEnd::no_unwind_information);
  if (generated != 0) {
    check(generated, "in generated code without unwind information",
          remedy_for_jit_stacks(runtime_behind(profile, is_generated)));
  }
  check(ended(symbols, StackEnd::no_unwind_information) - generated, "in code without unwind information",
        "Build with `-fasynchronous-unwind-tables`, or on 32-bit Arm with `-g`.");
  check(ended(symbols, StackEnd::bad_frame), "at a frame that cannot be unwound", frame_pointers);
  check(ended(symbols, StackEnd::unsupported_architecture), "on an architecture that cannot be unwound",
        frame_pointers);
  check(ended(symbols, StackEnd::deferred_part_missing), "without their deferred user part",
        "If records were lost, use a larger `-m`. Otherwise record with `--call-graph fp`, without `defer`.");
}

}  // namespace

void check_stacks(const Evidence& evidence, const Profile& profile, Findings& findings) {
  std::uint64_t total = 0;
  for (const auto& [end, count] : profile.symbols.stack_ends) total += end != StackEnd::not_recorded ? count : 0;
  check_dumps(evidence, profile.symbols.full_dumps, total, findings);
  check_depth(evidence, profile, total, findings);
  check_unwinding(profile, total, findings);
}

void check_frame_pointers(const Evidence& /*evidence*/, const Profile& profile, Findings& findings) {
  const std::uint64_t total = profile.symbols.walked_stacks;
  for (const BrokenWalks& walks : profile.symbols.broken_walks) {
    const auto& [name, kind, stacks] = walks;
    findings.push_back({.kind = FindingKind::no_frame_pointers,
                        .subject = name,
                        .count = stacks,
                        .total = total,
                        .unit = "stacks",
                        .message = fmt::format("{} seems to have no frame pointers: {} break off in it.", name,
                                               share(stacks, total, "stack")),
                        .remedy = frame_pointer_remedy(profile, walks)});
  }
}

}  // namespace perfmill::analysis
