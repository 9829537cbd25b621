#include <algorithm>

#include "call_graph_option.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "perfmill/cache_lines.hpp"
#include "perfmill/script.hpp"
#include "report_options.hpp"
#include "session.hpp"
#include "warnings.hpp"
#include "words.hpp"

namespace perfmill::cli {
namespace {

void refuse_other_report_flags(Options& options) {
  options.refuse("--tui --gtk --samples", "`perfmill flamegraph` writes a page to explore");
  options.refuse("-F,--fields -w,--column-widths --pretty", "--sort chooses the keys, and --csv has all numbers");
  options.refuse("-H,--hierarchy", "`--sort comm,dso,symbol` has the same rows in one table, and -g shows trees");
  options.refuse("-p,--parent -x,--exclude-other --ignore-callees", "--function and -g show a function's callers");
  options.refuse("--symbol-filter", "-S takes names, and lists those that contain a text");
  options.refuse("--stats", "`perfmill stats` counts the records");
  options.refuse("-T", "`perfmill dump` shows the threads' counters");
  options.refuse("-I,--show-info", "`perfmill info` shows all of the header");
  options.refuse("--tasks --mmaps", "`perfmill script --show-task-events --show-mmap-events` shows them");
  options.refuse("--group --group-sort-idx --show-ref-call-graph", "each event has its own table; --event chooses");
  options.refuse("--source --asm-raw -M,--disassembler-style --objdump --prefix --prefix-strip --percent-type",
                 "`perfmill annotate` shows source and instructions");
  options.refuse("--addr2line --addr2line-style --unwind-style", "perfmill reads DWARF itself");
  options.refuse("--branch-history --total-cycles", "--branches shows each branch with its cycles");
  options.refuse("--switch-on --switch-off --show-on-off-events", "choose a span with --time");
  options.refuse("--socket-filter", "choose CPUs with --cpu, or use `--sort socket`");
  options.refuse("--show-cpu-utilization", "`--sort dso` tells the kernel from programs");
  options.refuse("--latency --parallelism", "`perfmill flamegraph` shows which threads ran when");
  options.refuse("--raw-trace", "each field of a tracepoint is a key of --sort");
  options.refuse("--ignore-vmlinux", "--kallsyms names the kernel");
  options.refuse("--ns", "times are shown to the nanosecond where they need it");
  options.refuse("--stdio-color --demangle-kernel --disable-order --stitch-lbr", "there is no counterpart");
}

/// perf's `pid` is a thread, which shows only where a process has several.
void tell_of_pid_key(const Profile& profile) {
  const auto is_other_thread = [](const Profile::Thread& thread) { return thread.tid != thread.pid; };
  if (std::ranges::any_of(profile.threads, is_other_thread)) note("pid is a process here; tid is perf's pid, a thread");
}

class ReportCommand : public Command {
 public:
  About about() const override {
    return {"report", "Show where the samples fell", "perfmill report --sort comm,symbol perf.data", "[FILE...]"};
  }

  void declare(Options& options) override {
    take_several_inputs(options);
    options.flag("--children", orders_by_total_, "Order by total share rather than by self");
    call_graph_.declare(options);
    options.text("--function", "NAME", function_, "Show the callers and callees of this function");
    options.flag("-b,--branch-stack,--branches", shows_branches_,
                 "Show the hottest and the most mispredicted branches");
    options.flag("--memory,--mem-mode", shows_memory_, "Show loads and stores by level of the memory hierarchy");
    flags_.declare(options, /*offers_cache_lines=*/true);
    options.value(
        "--percent-limit", "PERCENT", [this](const std::string& text) { least_share_ = parse_percent(text); },
        "Leave out the rows, and the paths of -g, with a smaller share");
    options.flag("--show-total-period", shows_periods_, "Show the summed periods");
    options.flag("--split-unnamed", splits_unnamed_,
                 "Tell functions without a symbol apart, as in app+0x1a2b30 (default, except in JSON and CSV)");
    options.flag("--no-split-unnamed", joins_unnamed_, "Give a binary's unnamed code one row");
    options.flag("--header", has_header_, "Start with comments on the machine and the events");
    options.flag("--header-only", has_only_header_, "Show only those comments");
    options.flag("-n,--show-nr-samples,--stdio,--skip-empty", is_without_effect_,
                 "Taken for perf's sake: it is always so");
    refuse_other_report_flags(options);
  }

  void check(const Options& options) const override {
    flags_.check();
    if (flags_.sort().has_memory_key() && !shows_memory_) throw UsageError("--sort mem and cacheline need --memory");
    if (flags_.sort().has_cache_line()) {
      for (const char* const flag : {"--symbols", "--dsos", "--hide-unresolved", "--percent-limit"}) {
        if (options.was_given(flag)) throw UsageError(std::string(flag) + " does not go with --sort cacheline");
      }
      if (!flags_.sort().keys().empty())
        throw UsageError("--sort cacheline takes no other key; it shows the code of each access");
    }
    const auto exclude = [&options](const std::string& one, std::initializer_list<std::string> others) {
      for (const std::string& other : others) {
        if (options.was_given(one) && options.was_given(other))
          throw UsageError(one + " and " + other + " exclude each other");
      }
    };
    exclude("--children", {"--no-children", "--function", "--branches", "--memory"});
    exclude("--function", {"--no-children", "--branches", "--memory"});
    exclude("--branches", {"--memory", "--off-cpu"});
    exclude("--memory", {"--off-cpu"});
    exclude("--function", {"--symbols", "--dsos", "--hide-unresolved"});
    exclude("--split-unnamed", {"--no-split-unnamed"});
    exclude("--header", {"--json", "--csv"});
    exclude("--header-only", {"--json", "--csv"});
    for (const char* const flag : {"--call-graph", "--inverted"}) {
      if (call_graph_.is_on()) exclude(flag, {"--function", "--branches", "--memory", "--csv"});
    }
  }

  void run(Session& session) override {
    // Arm SPE's other events would only repeat some of these accesses.
    if (shows_memory_ && !flags_.selects_events()) session.prefer_itrace("M");
    flags_.sort().check(session.recordings());
    if (has_header_ || has_only_header_) {
      session.recordings().for_each(
          [](const Recording& recording, const auto& /*run*/) { write_script_header(recording, print); });
    }
    if (has_only_header_) return;
    ReportOptions report = flags_.report(usual_keys());
    report.threads = session.threads();
    ProfileOptions options = flags_.profile(report, session.threads());
    if (flags_.sort().has_cache_line()) return show_shared_lines(session, options);
    options.split_unnamed = splits_unnamed(report);
    options.branches = shows_branches_;
    options.accesses = shows_memory_;
    if (shows_branches_ || shows_memory_) options.stacks = false;
    if (call_graph_.is_on()) {
      options.stacks = true;
    } else if (options.stacks && !function_ && !options.wants_waits() && totals_suffice(report)) {
      options.stacks = false;
      options.totals = true;
    }
    const Profile profile = build_profile(session.recordings(), options);
    try {
      write(profile, report, options);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::invalid_argument) warn_of_mismatch(profile.statistics.mismatch);
      // A missing binary may be why a function is not found.
      if (error.code() == ErrorCode::invalid_argument && (function_ || !report.symbols.empty()))
        warn_of_symbols(profile.symbols);
      throw;
    }
  }

 private:
  void show_shared_lines(Session& session, const ProfileOptions& options) const {
    const SharedLines lines = find_shared_lines(
        session.recordings(),
        {options.selection, options.symbols, flags_.style().limit, session.threads(), temp_directory()});
    const auto warn_of_lines = [&] {
      if (!flags_.is_quiet()) warn_of_pass(lines);
    };
    if (lines.accesses == 0) {
      warn_of_lines();
      throw Error(ErrorCode::invalid_argument,
                  "no sample is a load or store with an address; record with `perf mem record --sample-cpu`");
    }
    write_and_warn([&] { write_report(lines, flags_.style(), print); }, warn_of_lines);
  }

  std::vector<ReportKey> usual_keys() const {
    if (shows_branches_) return {ReportKey::dso, ReportKey::address, ReportKey::symbol, ReportKey::srcline};
    if (shows_memory_) return {};
    return {ReportKey::symbol};
  }

  /// JSON and CSV have promised one row, without a symbol, for all of a binary's unnamed code.
  bool splits_unnamed(const ReportOptions& report) const {
    if (splits_unnamed_ || joins_unnamed_ || report.only_named) return splits_unnamed_;
    const auto is_made_up = [](const std::string& name) { return name.find("+0x") != std::string::npos; };
    return flags_.style().format == ReportFormat::readable || is_made_up(function_.value_or("")) ||
           std::ranges::any_of(report.symbols, is_made_up);
  }

  void give_warnings(const Profile& profile, const ReportOptions& report, const ProfileOptions& options) const {
    if (flags_.is_quiet()) return;
    tell(warnings_of(profile, options));
    const auto has = [&report](ReportKey key) { return std::ranges::count(report.keys, key) != 0; };
    if (flags_.style().format == ReportFormat::readable && has(ReportKey::pid) && !has(ReportKey::tid))
      tell_of_pid_key(profile);
  }

  void write(const Profile& profile, const ReportOptions& report, const ProfileOptions& options) const {
    ReportStyle style = flags_.style(least_share_.has_value());
    style.least_share = least_share_.value_or(0);
    style.order = order();
    style.periods = shows_periods_;
    const auto show = [&](auto table) {
      // Whoever asks for waits looks for them first.
      const auto is_made = [](const auto& section) { return section.event.is_off_cpu || section.event.is_wall_clock; };
      if (style.format == ReportFormat::readable)
        std::stable_partition(table.sections.begin(), table.sections.end(), is_made);
      write_and_warn([&] { write_report(table, style, print); }, [&] { give_warnings(profile, report, options); });
    };
    if (function_) {
      show(report_calls(profile, *function_, report));
    } else if (shows_branches_) {
      if (profile.branches.empty()) throw Error(ErrorCode::invalid_argument, "no sample has branches; record with -b");
      show(report_branches(profile, report));
    } else if (shows_memory_) {
      const auto tells_something = [](const Profile::Access& access) {
        return access.latency ||
               access.source.operation().bits() > static_cast<unsigned>(MemoryOperation::not_available);
      };
      if (std::ranges::none_of(profile.accesses, tells_something)) {
        throw Error(ErrorCode::invalid_argument, "no sample has a data source; record with `perf mem record`");
      }
      show(report_memory(profile, report));
    } else if (call_graph_.is_on()) {
      const auto has_stack = [](const Profile::Stack& stack) { return stack.end != StackEnd::not_recorded; };
      if (!profile.stacks.empty() && std::ranges::none_of(profile.stacks, has_stack)) {
        throw Error(ErrorCode::invalid_argument, "no sample has a stack; record with -g or --call-graph dwarf");
      }
      const CostOrder samples = flags_.ignores_stacks() ? CostOrder::self : CostOrder::total;
      show(report_trees(profile, report, call_graph_.get(samples, style.limit, least_share_), order()));
    } else {
      show(report_costs(profile, report, order()));
    }
  }

  CostOrder order() const { return orders_by_total_ ? CostOrder::total : CostOrder::self; }

  ReportFlags flags_;
  CallGraphOption call_graph_;
  std::optional<double> least_share_;
  std::optional<std::string> function_;
  bool orders_by_total_ = false;
  bool shows_branches_ = false;
  bool shows_memory_ = false;
  bool shows_periods_ = false;
  bool splits_unnamed_ = false;
  bool joins_unnamed_ = false;
  bool has_header_ = false;
  bool has_only_header_ = false;
  bool is_without_effect_ = false;
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace perfmill::cli
