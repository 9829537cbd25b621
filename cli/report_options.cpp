#include "report_options.hpp"

#include <unistd.h>

#include <algorithm>

#include "console.hpp"
#include "selection_options.hpp"
#include "warnings.hpp"
#include "words.hpp"

namespace perfmill::cli {

void ReportFlags::declare(Options& options) {
  using Text = const std::string&;
  sort_.declare(options);
  options.value(
      "-S,--symbols", "NAME,...", [this](Text list) { add_function_names(list, code_.symbols); },
      "Only the code of these functions");
  options.value(
      "-d,--dsos", "BINARY,...", [this](Text list) { add_names(list, code_.binaries); },
      "Only the code of these binaries, by path or file name");
  options.flag("-U,--hide-unresolved", code_.only_named, "Only code that has a name");
  options.value(
      "--limit", "N", [this](const std::string& text) { limit_ = parse_number<std::size_t>(text, "a number of rows"); },
      "The most rows of a table, or 0 for all (default: 30, and all in the forms for programs)");
  options.flag("--json", is_json_, "Write JSON");
  options.flag("--csv", is_csv_, "Write CSV");
  options.value(
      "-t,--field-separator", "TEXT", [this](Text text) { style_.separator = text; },
      "Put this between whole names and numbers, in the place of padding");
  options.flag("-q,--quiet", is_quiet_, "Only rows: no headings, and no warnings");
  options.flag("--full-names", style_.full_names, "Do not shorten long C++ and Rust names");
  options.flag("--full-source-path", style_.full_paths, "Show the directories of source files");
  const auto take_percentage = [](Text text) {
    if (text != "absolute")
      throw UsageError("shares are always absolute: of all selected samples, whatever -d and -S show");
  };
  options.value("--percentage", "absolute", take_percentage, "Taken for perf's sake: it is always so");
  options.flag("--no-children", ignores_stacks_, "Count only a row's own samples, which needs no stacks");
  options.flag("--off-cpu", off_cpu_,
               "Add the time that threads waited; --event off-cpu and --event wall-clock choose it");
  options.flag("-f,--force", is_without_effect_, "Taken for perf's sake: it is always so");
  declare_selection(options, selection_);
  symbols_.declare(options);
  options.refuse("-D,--dump-raw-trace", "`perfmill dump` shows the records");
  options.refuse("-v,--verbose", "`--sort symbol,vaddr` shows addresses, and `perfmill doctor` where names came from");
  options.refuse("-m,--modules", "modules are always looked for; --debug-dir adds a place");
}

void ReportFlags::check() const {
  if (is_json_ && is_csv_) throw UsageError("--json and --csv exclude each other");
  if (style_.separator.empty()) return;
  if (is_json_ || is_csv_) throw UsageError("--field-separator excludes --json and --csv");
  if (style_.separator == ".") throw UsageError("--field-separator: a dot stands for the separator within a name");
}

ReportOptions ReportFlags::report(const std::vector<ReportKey>& usual) const {
  ReportOptions report = code_;
  report.keys = sort_.keys().empty() ? usual : sort_.keys();
  report.inline_frames = symbols_.get().inline_frames;
  return report;
}

ProfileOptions ReportFlags::profile(const ReportOptions& report, unsigned threads) const {
  const auto has = [&report](ReportKey key) { return std::ranges::find(report.keys, key) != report.keys.end(); };
  const bool has_lines = has(ReportKey::srcline) || has(ReportKey::srcfile);
  const bool is_of_code =
      has_lines || has(ReportKey::dso) || has(ReportKey::symbol) || has(ReportKey::address) || has(ReportKey::vaddr);
  ProfileOptions options{.selection = selection_,
                         .symbols = symbols_.get(),
                         .stacks = is_of_code && !ignores_stacks_,
                         .by_cpu = has(ReportKey::cpu),
                         .off_cpu = off_cpu_,
                         .threads = threads,
                         .by_thread = has(ReportKey::comm) || has(ReportKey::pid) || has(ReportKey::tid)};
  options.symbols.source_lines = has_lines;
  // JSON and CSV have promised that a wait's own cost is the scheduler's.
  options.waits_at_callers = !is_json_ && !is_csv_;
  sort_.ask_for_values(options);
  return options;
}

ReportStyle ReportFlags::style(bool has_other_limit) const {
  constexpr std::size_t kScreenful = 30;
  ReportStyle style = style_;
  style.format = is_json_ ? ReportFormat::json : is_csv_ ? ReportFormat::csv : ReportFormat::readable;
  style.headings = !is_quiet_;
  style.full_names = style.full_names || !style.separator.empty();
  const bool is_for_program = style.format != ReportFormat::readable || is_quiet_ || !style.separator.empty();
  style.limit = limit_.value_or(is_for_program || has_other_limit ? 0 : kScreenful);
  return style;
}

void write_and_warn(const std::function<void()>& write, const std::function<void()>& give_warnings) {
  const bool is_terminal = ::isatty(STDOUT_FILENO) != 0;
  if (!is_terminal) give_warnings();
  write();
  if (is_terminal) give_warnings();
}

bool wants_waits(const ProfileOptions& options) {
  const auto is_made = [](const std::string& event) { return event == "off-cpu" || event == "wall-clock"; };
  return options.off_cpu || std::ranges::any_of(options.selection.events, is_made);
}

void warn_of_doubts(const Profile& profile, const ProfileOptions& options) {
  warn_of_pass(profile);
  std::uint64_t waited = 0;
  std::uint64_t without_stack = 0;
  for (const Profile::Entry& entry : profile.entries) {
    if (entry.event < profile.statistics.events.size()) continue;
    waited += entry.period;
    without_stack += profile.stacks[entry.stack].size == 0 ? entry.period : 0;
  }
  // A wait that began before the selected time has none.
  if (options.stacks && !options.selection.narrows_time() && without_stack > waited / 2) {
    warn(
        "most of the time is in waits without a stack; record with -g and -e context-switches -c 1, or -e "
        "sched:sched_switch");
  }
  const bool wants_wall_clock = std::ranges::count(options.selection.events, "wall-clock") != 0;
  if (wants_waits(options) && (profile.events.empty() || !profile.events.back().is_off_cpu)) {
    warn("no wait was measured; record with --switch-events, and with -e context-switches -c 1 -g for their stacks");
  } else if (wants_wall_clock && std::ranges::none_of(profile.events, &Profile::Event::is_wall_clock)) {
    warn("wall-clock needs samples of running threads too; record with -e cpu-clock");
  } else if (profile.unmeasured_waits != 0) {
    warn("left out " + counted(profile.unmeasured_waits, "wait") + " whose end the recording does not show");
  }
}

}  // namespace perfmill::cli
