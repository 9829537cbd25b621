#include "symbol_options.hpp"

#include <algorithm>

#include "console.hpp"
#include "terminal.hpp"
#include "words.hpp"

namespace perfmill::cli {
namespace {

std::string path_of(const std::string& text) {
  if (text.empty()) throw UsageError("the path is empty");
  return text;
}

/// perf takes a layout after a comma.
std::string symfs_of(const std::string& text) {
  if (text.ends_with(",flat"))
    throw UsageError("perf's flat layout is not supported; --debug-dir takes such a directory");
  return path_of(text.ends_with(",hierarchy") ? text.substr(0, text.rfind(',')) : text);
}

/// It never rounds to none or to all.
std::string share(std::uint64_t part, std::uint64_t whole) {
  if (part >= whole) return "100%";
  const auto tenths = static_cast<unsigned>(1000.0 * static_cast<double>(part) / static_cast<double>(whole));
  return tenths == 0 ? "<0.1%" : std::to_string(tenths / 10) + "." + std::to_string(tenths % 10) + "%";
}

void warn_of_binaries(const SymbolSummary& summary) {
  constexpr std::size_t kMostLines = 8;
  constexpr std::size_t kShareWidth = 7;
  if (summary.problems.empty()) return;
  warn("these binaries could not name their addresses, or may be wrong (share of " +
       counted(summary.samples, "sample") + "):");
  for (const BinaryProblem& problem :
       std::span(summary.problems).first(std::min(kMostLines, summary.problems.size()))) {
    const std::string part = share(problem.samples, summary.samples);
    note(std::string(kShareWidth - part.size(), ' ') + part + " " + problem.name + " is " + to_string(problem.status) +
         (problem.reason.empty() ? "" : ": " + problem.reason));
  }
  if (summary.problems.size() > kMostLines) {
    note(std::string(kShareWidth, ' ') + " and " + std::to_string(summary.problems.size() - kMostLines) +
         " more, with fewer samples");
  }
}

/// Empty for a stack that is whole.
std::string_view cause_of(StackEnd end) {
  switch (end) {
    case StackEnd::complete:
    case StackEnd::not_recorded:
      return "";
    case StackEnd::depth_limit:
      return "at the depth limit";
    case StackEnd::stack_dump_exhausted:
      return "at the end of the stack dump (see `perf record --call-graph dwarf,SIZE`)";
    case StackEnd::no_mapping:
      return "outside any mapping";
    case StackEnd::no_binary:
      return "in a missing binary";
    case StackEnd::no_unwind_information:
      return "in code without unwind information";
    case StackEnd::bad_frame:
      return "at a frame that cannot be unwound";
    case StackEnd::unsupported_architecture:
      return "on an architecture that cannot be unwound";
    case StackEnd::deferred_part_missing:
      return "without their deferred user part";
    case StackEnd::no_stack_dump:
      return "where the kernel had no stack to copy, as in an exec";
  }
  return name_of(end);
}

void warn_of_short_stacks(const SymbolSummary& summary) {
  std::uint64_t all = 0;
  for (const auto& [end, count] : summary.stack_ends) all += count;
  std::uint64_t cut = 0;
  std::string causes;
  for (const auto& [end, count] : summary.stack_ends) {
    // Every program starts with an exec, so those are news only if they are most of the recording.
    if (cause_of(end).empty() || (end == StackEnd::no_stack_dump && count <= all / 2)) continue;
    cut += count;
    causes.append(causes.empty() ? "" : ", ").append(std::to_string(count)).append(" ").append(cause_of(end));
  }
  if (cut != 0) warn(counted(cut, "stack") + " (" + share(cut, all) + ") ended early: " + causes);
}

}  // namespace

void SymbolFlags::declare(Options& options) {
  using Text = const std::string&;
  const Options::Heading heading(options, "Symbols");
  options.value(
      "--symfs", "DIR", [this](Text text) { options_.symfs = symfs_of(text); },
      "Take binaries from this copy of the recording machine's root");
  options.value(
      "--debug-dir", "DIR", [this](Text text) { options_.debug_directories.push_back(path_of(text)); },
      "Also look here for binaries and debug files; may be repeated");
  options.value(
      "--kallsyms", "FILE", [this](Text text) { options_.kallsyms = path_of(text); },
      "A copy of the recording machine's /proc/kallsyms");
  options.value(
      "-k,--vmlinux", "FILE", [this](Text text) { options_.vmlinux = path_of(text); }, "The kernel's ELF file");
  options.flag("--demangle,!--no-demangle", options_.demangle, "Demangle C++ and Rust names (default)");
  options.flag("--inline,!--no-inline", options_.inline_frames,
               "Show inlined functions in stacks (default, except in report and diff)");
  options.value(
      "--max-stack", "N",
      [this](Text text) { options_.max_stack = parse_number<std::size_t>(text, "a number of frames"); },
      "The most addresses of a stack (default: 127)");
}

SymbolOptions SymbolFlags::get() const {
  SymbolOptions options = options_;
  options.build_id_cache = environment_variable("PERF_BUILDID_DIR");
  if (const std::string home = environment_variable("HOME"); options.build_id_cache.empty() && !home.empty()) {
    options.build_id_cache = home + "/.debug";
  }
  options.debuginfod = !environment_variable("DEBUGINFOD_URLS").empty();
  return options;
}

bool SymbolFlags::names_files() const {
  return !options_.symfs.empty() || !options_.debug_directories.empty() || !options_.kallsyms.empty() ||
         !options_.vmlinux.empty();
}

void warn_of_symbols(const SymbolSummary& summary) {
  warn_of_binaries(summary);
  warn_of_short_stacks(summary);
}

}  // namespace perfmill::cli
