#include "report_options.hpp"

#include <unistd.h>

#include "selection_options.hpp"
#include "words.hpp"

namespace perfmill::cli {

void ReportFlags::declare(Options& options, bool offers_cache_lines) {
  using Text = const std::string&;
  sort_.declare(options, offers_cache_lines);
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
  ProfileOptions options = profile_options_for(report, {.selection = selection_,
                                                        .symbols = symbols_.get(),
                                                        .stacks = !ignores_stacks_,
                                                        .off_cpu = off_cpu_,
                                                        .threads = threads});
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

}  // namespace perfmill::cli
