#include "perfmill/annotate.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "commands.hpp"
#include "console.hpp"
#include "report_options.hpp"
#include "selection_options.hpp"
#include "session.hpp"
#include "source_options.hpp"
#include "warnings.hpp"
#include "words.hpp"

namespace perfmill::cli {
namespace {

/// A function often shares its name with a program or a folder in the current directory.
bool seems_a_recording(const std::string& operand) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (operand == "-" || operand.ends_with(".data")) return true;
  if (fs::is_directory(operand, ignored)) return fs::is_regular_file(operand + "/data", ignored);
  return fs::exists(operand, ignored) &&
         (::access(operand.c_str(), X_OK) != 0 || operand.find('/') != std::string::npos);
}

class AnnotateCommand : public Command {
 public:
  About about() const override {
    return {"annotate", "Show a function's source lines and instructions with their shares",
            "perfmill annotate --limit 1 perf.data", "[FUNCTION] [FILE...]"};
  }

  void declare(Options& options) override {
    take_several_inputs(options);
    // Which operands are recordings shows only once all are known.
    Option& operand = *std::ranges::find(options.all(), "file", &Option::declared);
    name_recording_ = std::exchange(operand.take, [this](const std::string& text) { operands_.push_back(text); });
    declare_choice(options);
    sources_.declare(options);
    sources_.declare_prefix(options);
    declare_layout(options);
    refuse_the_rest(options);
    declare_selection(options, options_.selection);
    symbols_.declare(options);
  }

  void check(const Options& options) const override {
    sources_.check(options);
    if (!style_.source && !style_.instructions) throw UsageError("--no-source and --no-asm exclude each other");
  }

  void run(Session& session) override {
    take_operands(session);
    options_.symbols = symbols_.get();
    options_.threads = session.threads();
    sources_.fill(options_);
    constexpr std::size_t kFew = 5;
    const bool is_named = !options_.functions.empty();
    style_.format = format_.get();
    style_.limit = limit_.value_or(is_named || style_.least_share != 0 ? 0 : kFew);
    style_.skips_missing |= !is_named;
    Annotator annotator(session.recordings(), options_);
    if (is_named && annotator.functions().empty()) {
      warn_of_mismatch(annotator.profile().statistics.mismatch);
      throw Error(ErrorCode::invalid_argument, "there are no samples");
    }
    write_and_warn([&] { write_annotations(annotator, style_, print); },
                   [&] {
                     if (!is_quiet_) warn_of_pass(annotator.profile());
                   });
  }

 private:
  using Text = const std::string&;

  void declare_choice(Options& options) {
    options.value(
        "-s,--symbol", "NAME", [this](Text name) { options_.functions.push_back(name); },
        "The function, which may also stand alone; may be repeated");
    options.value(
        "-d,--dsos", "NAME,...", [this](Text list) { add_names(list, options_.binaries); },
        "Only functions of these binaries");
    options.value(
        "--limit", "N", [this](Text text) { limit_ = parse_number<std::size_t>(text, "a number of functions"); },
        "The most functions of an event, or 0 for all (default: 5, or all that are asked for)");
    options.value(
        "--percent-limit", "PERCENT", [this](Text text) { style_.least_share = parse_percent(text); },
        "All functions with at least this share of their event");
    options.flag("--skip-missing", style_.skips_missing,
                 "Pass over functions with neither code nor lines (default, unless one is named)");
    format_.declare(options);
  }

  void declare_layout(Options& options) {
    static const std::vector<std::string> syntaxes{"att", "intel"};
    static const std::vector<std::string> shares{"local-period", "local-hits", "global-period", "global-hits"};
    options.flag("--source,!--no-source", style_.source, "Show source lines among the instructions (default)");
    options.flag("--asm,!--no-asm", style_.instructions, "Show instructions (default), or else only lines");
    options.flag("--fold,!--no-fold", style_.folds, "Show a cold stretch as one line (default)");
    options.flag("--asm-raw,!--no-asm-raw", style_.bytes, "Show the bytes of instructions");
    options.value(
        "-M,--disassembler-style", "STYLE",
        [this](Text text) { options_.intel_syntax = parse_choice(text, syntaxes) == 1; },
        "The syntax for x86: att (default) or intel", syntaxes);
    options.flag("-n,--show-nr-samples", style_.sample_counts, "Add a column of sample counts");
    options.flag("--show-total-period", style_.periods, "Add a column of periods");
    const auto take_type = [this](Text text) {
      const std::string& type = shares[parse_choice(text, shares)];
      style_.shares_of_event = type.starts_with("global");
      style_.shares_of_samples = type.ends_with("hits");
    };
    options.value("--percent-type", "TYPE", take_type,
                  "Shares of the function or of the event, by period or by samples: local-period (default), "
                  "local-hits, global-period or global-hits",
                  shares);
    options.flag("-P,--full-source-path,--full-paths", style_.full_paths, "Show whole paths");
    options.flag("--full-names", style_.full_names, "Show long C++ and Rust names whole");
    options.flag("-q,--quiet", is_quiet_, "Do not warn of lost samples or missing names");
    for (const char* names : {"-l,--print-line", "-f,--force", "--stdio,--stdio2", "--skip-empty"}) {
      options.flag(names, is_without_effect_, "Taken for perf's sake: it is always so");
    }
  }

  static void refuse_the_rest(Options& options) {
    options.refuse("--tui --gtk", "the output is text; `perfmill flamegraph` is interactive");
    options.refuse("--stdio-color", "the output has no colours");
    options.refuse("-D,--dump-raw-trace", "use `perfmill dump`");
    options.refuse("-v,--verbose", "addresses are always shown, and `perfmill doctor` tells what was not found");
    options.refuse("-m,--modules", "modules are always read; --debug-dir tells where their files are");
    options.refuse("--objdump --addr2line", "no other program is run; -M chooses the syntax");
    options.refuse("--group", "each event has its own listing; --event chooses among them");
    options.refuse("--ignore-vmlinux", "--kallsyms takes names from a list, and code from the recording's kcore");
    options.refuse("--demangle-kernel", "the names in a vmlinux are demangled unless --no-demangle is given");
    options.refuse("--data-type --type-stat --insn-stat --code-with-type",
                   "data types are not followed; `perfmill report --memory` shows loads and stores");
  }

  void take_operands(const Session& session) {
    if (operands_.empty()) return;
    // Beside -i, an operand is a function unless it is named like a recording, as the rest of `-i perf.data.*` is.
    const std::string& first = operands_.front();
    const bool starts_with_recording =
        seems_a_recording(first) && (!session.names_input() || first.find(".data") != std::string::npos);
    auto function = operands_.begin();
    if (starts_with_recording) function = operands_.end() - (seems_a_recording(operands_.back()) ? 0 : 1);
    if (function != operands_.end()) {
      options_.functions.push_back(*function);
      operands_.erase(function);
    }
    std::ranges::for_each(operands_, name_recording_);
  }

  std::function<void(const std::string&)> name_recording_;
  std::vector<std::string> operands_;
  AnnotateOptions options_;
  AnnotationStyle style_;
  SymbolFlags symbols_;
  FormatOption format_;
  SourceFlags sources_;
  std::optional<std::size_t> limit_;
  bool is_quiet_ = false;
  bool is_without_effect_ = false;
};

}  // namespace

std::unique_ptr<Command> annotate_command() { return std::make_unique<AnnotateCommand>(); }

}  // namespace perfmill::cli
