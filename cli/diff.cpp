#include "commands.hpp"
#include "console.hpp"
#include "report_options.hpp"
#include "session.hpp"
#include "warnings.hpp"
#include "words.hpp"

#include <algorithm>
#include <utility>

namespace perfmill::cli {
namespace {

/// In perf's diff, -c is --compute and -C is --comms. Here they are --comms and --cpu, as in all other commands.
void guard_short_flags(Options& options) {
  const auto split_off = [&options](const std::string& letter) {
    Option& option =
        *std::ranges::find_if(options.all(), [&](const Option& each) { return each.names().front() == letter; });
    option.declared.erase(0, letter.size() + 1);
    return option.take;
  };
  const auto take_comms = [take = split_off("-c")](const std::string& list) {
    if (list == "delta" || list == "delta-abs" || list == "ratio" || list == "cycles" || list.starts_with("wdiff:")) {
      throw UsageError(
          "perf's --compute is not supported: each row has both the ratio and the change of its share; for threads of "
          "that name, write --comms");
    }
    take(list);
  };
  const auto take_cpus = [take = split_off("-C")](const std::string& list) {
    if (list.find_first_not_of("0123456789,- ") != std::string::npos)
      throw UsageError("-C is --cpu here; perf's -C is --comms");
    take(list);
  };
  options.value("-c", "NAME,...", take_comms, "The same as --comms");
  options.value("-C", "LIST", take_cpus, "The same as --cpu");
}

void refuse_other_diff_flags(Options& options) {
  options.refuse("--compute -F,--formula", "each row has both the ratio and the change of its share");
  options.refuse("-o,--order", "the largest change beyond noise comes first; --csv has all numbers to sort by");
  options.refuse("-b,--baseline-only", "new rows are marked as `new`; in --csv their self_before_samples is 0");
  options.refuse("--stream --cycles-hist", "`perfmill report --branches` shows each recording's branches");
}

class DiffCommand : public Command {
 public:
  About about() const override {
    return {"diff", "Show what got slower or faster from one recording to another",
            "perfmill diff before.data after.data", "BEFORE AFTER"};
  }

  void declare(Options& options) override {
    using Text = const std::string&;
    options.text("later", "FILE", later_, "The later recording");
    options.value(
        "--before", "FILE", [this](Text path) { before_.push_back(path); },
        "A further run before the change; noise then comes from the runs' spread too");
    options.value(
        "--after", "FILE", [this](Text path) { after_.push_back(path); }, "A further run after the change");
    options.flag("--check", checks_, "Exit with status 4 if the whole or a row got slower, beyond noise and threshold");
    options.value(
        "--threshold", "PERCENT", [this](Text text) { threshold_ = parse_percent(text); },
        "How much of its own cost a row may gain under --check (default: 5)");
    options.flag("--markdown", is_markdown_, "Write Markdown, for a pull request");
    options.flag("-p,--period", is_without_effect_, "Taken for perf's sake: it is always so");
    flags_.declare(options, /*offers_cache_lines=*/false);
    guard_short_flags(options);
    refuse_other_diff_flags(options);
  }

  void check(const Options& options) const override {
    flags_.check();
    if (flags_.sort().has_memory_key()) throw UsageError("--sort mem and cacheline need `perfmill report --memory`");
    if (options.was_given("--threshold") && !checks_) throw UsageError("--threshold needs --check");
    if (is_markdown_ && (flags_.style().format != ReportFormat::readable || options.was_given("-t")))
      throw UsageError("--markdown excludes --json, --csv and --field-separator");
  }

  void run(Session& session) override {
    const std::vector<std::string> paths = all_paths(session);
    std::vector<const Recording*> recordings;
    recordings.reserve(paths.size());
    for (const std::string& path : paths) recordings.push_back(&session.further_recording(path));
    for (const Recording* const recording : recordings) flags_.sort().check(Recordings(*recording));
    ReportOptions report = flags_.report({ReportKey::symbol});
    report.threads = session.threads();
    const ProfileOptions options = flags_.profile(report, session.threads());
    std::vector<Profile> runs;
    runs.reserve(paths.size());
    for (const Recording* const recording : recordings) runs.push_back(build_profile(*recording, options));
    for (std::size_t run = 0; run < runs.size(); ++run) {
      // This comes before the other warnings, as a run without samples may be refused below.
      const WarningsAbout about(paths[run]);
      warn_of_mismatch(std::exchange(runs[run].statistics.mismatch, std::nullopt));
    }
    for (std::size_t run = 0; checks_ && run < runs.size(); ++run) {
      // Work that never ran would pass for a great gain.
      if (runs[run].entries.empty()) throw Error(ErrorCode::invalid_argument, paths[run] + " has no samples to check");
    }

    const Diff diff = diff_runs(std::span(runs).first(before_.size()), std::span(runs).last(after_.size()), report);
    ReportStyle style = flags_.style();
    if (checks_) style.threshold = threshold_;
    const auto give_warnings = [&] {
      if (flags_.is_quiet()) return;
      for (std::size_t run = 0; run < runs.size(); ++run) {
        const WarningsAbout about(paths[run]);
        tell(warnings_of(runs[run], options));
      }
      tell(warnings_of(diff));
    };
    write_and_warn([&] { is_markdown_ ? write_markdown(diff, style, print) : write_report(diff, style, print); },
                   give_warnings);
    if (checks_ && has_regression(diff, threshold_)) session.fail_check();
  }

 private:
  /// Puts the operands first on their sides.
  std::vector<std::string> all_paths(Session& session) {
    if (!later_) later_ = session.take_operand_beside_input();
    if (later_) after_.insert(after_.begin(), *later_);
    if (session.names_input()) before_.insert(before_.begin(), session.input());
    if (before_.empty() || after_.empty()) throw UsageError("two recordings are needed: perfmill diff BEFORE AFTER");
    std::vector<std::string> paths = before_;
    paths.insert(paths.end(), after_.begin(), after_.end());
    if (std::ranges::count(paths, "-") > 1) throw UsageError("only one recording can come from standard input");
    return paths;
  }

  std::optional<std::string> later_;
  std::vector<std::string> before_;
  std::vector<std::string> after_;
  bool checks_ = false;
  double threshold_ = 0.05;
  bool is_markdown_ = false;
  bool is_without_effect_ = false;
  ReportFlags flags_;
};

}  // namespace

std::unique_ptr<Command> diff_command() { return std::make_unique<DiffCommand>(); }

}  // namespace perfmill::cli
