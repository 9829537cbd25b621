#include "report_options.hpp"

#include <unistd.h>

#include <algorithm>

#include "console.hpp"
#include "selection_options.hpp"
#include "warnings.hpp"
#include "words.hpp"

namespace perfmill::cli {

void ReportFlags::declare(Options& options) {
  const auto take_keys = [this](const std::string& list) {
    std::vector<std::string> names;
    add_names(list, names);
    for (const std::string& name : names) keys_.push_back(parse_name<ReportKey>(name == "sym" ? "symbol" : name));
  };
  options.value("-s,--sort", "KEY,...", take_keys,
                "A row for each comm, pid, tid, cpu, dso, symbol, srcline or address", names_of<ReportKey>());
  options.value(
      "--limit", "N", [this](const std::string& text) { limit_ = parse_number<std::size_t>(text, "a number of rows"); },
      "The most rows of a table, or 0 for all (default: 30, and all in JSON and CSV)");
  options.flag("--json", is_json_, "Write JSON");
  options.flag("--csv", is_csv_, "Write CSV");
  options.flag("--no-children", ignores_stacks_, "Count only a row's own samples, which needs no stacks");
  options.flag("--off-cpu", off_cpu_, "Add the time that threads waited, from context switches");
  options.flag("-f,--force", is_without_effect_, "Taken for perf's sake: it is always so");
  declare_selection(options, selection_);
  symbols_.declare(options);
}

void ReportFlags::check() const {
  if (is_json_ && is_csv_) throw UsageError("--json and --csv exclude each other");
}

ReportOptions ReportFlags::report(const std::vector<ReportKey>& usual) const {
  return {keys_.empty() ? usual : keys_, symbols_.get().inline_frames};
}

ProfileOptions ReportFlags::profile(const ReportOptions& report, unsigned threads) const {
  const auto has = [&report](ReportKey key) { return std::ranges::find(report.keys, key) != report.keys.end(); };
  const bool is_of_code =
      has(ReportKey::dso) || has(ReportKey::symbol) || has(ReportKey::srcline) || has(ReportKey::address);
  ProfileOptions options{.selection = selection_,
                         .symbols = symbols_.get(),
                         .stacks = is_of_code && !ignores_stacks_,
                         .by_cpu = has(ReportKey::cpu),
                         .off_cpu = off_cpu_,
                         .threads = threads,
                         .by_thread = has(ReportKey::comm) || has(ReportKey::pid) || has(ReportKey::tid)};
  options.symbols.source_lines = has(ReportKey::srcline);
  return options;
}

ReportStyle ReportFlags::style() const {
  constexpr std::size_t kScreenful = 30;
  if (is_json_ || is_csv_) return {is_json_ ? ReportFormat::json : ReportFormat::csv, limit_.value_or(0)};
  return {ReportFormat::readable, limit_.value_or(kScreenful)};
}

void write_and_warn(const std::function<void()>& write, const std::function<void()>& give_warnings) {
  const bool is_terminal = ::isatty(STDOUT_FILENO) != 0;
  if (!is_terminal) give_warnings();
  write();
  if (is_terminal) give_warnings();
}

void warn_of_doubts(const Profile& profile, const ProfileOptions& options) {
  warn_of_pass(profile);
  if (options.off_cpu && (profile.events.empty() || !profile.events.back().is_off_cpu)) {
    warn("no wait was measured; record with --switch-events, and with -e context-switches -c 1 -g for their stacks");
  } else if (profile.unmeasured_waits != 0) {
    warn("left out " + counted(profile.unmeasured_waits, "wait") + " whose end the recording does not show");
  }
}

}  // namespace perfmill::cli
