#include <algorithm>

#include "call_graph_option.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "report_options.hpp"
#include "selection_options.hpp"
#include "session.hpp"
#include "warnings.hpp"

namespace perfmill::cli {
namespace {

class ReportCommand : public Command {
 public:
  About about() const override {
    return {"report", "Show where the samples fell", "perfmill report --sort comm,symbol perf.data"};
  }

  void declare(Options& options) override {
    options.flag("--children", orders_by_total_, "Order by total share rather than by self");
    call_graph_.declare(options);
    options.value(
        "-S,--symbols", "NAME,...", [this](const std::string& list) { add_function_names(list, symbols_); },
        "Only the rows of these functions");
    options.text("--function", "NAME", function_, "Show the callers and callees of this function");
    options.flag("-b,--branch-stack,--branches", shows_branches_,
                 "Show the hottest and the most mispredicted branches");
    options.flag("--memory", shows_memory_, "Show loads and stores by level of the memory hierarchy");
    flags_.declare(options);
    options.flag("--stdio", is_without_effect_, "Taken for perf's sake: it is always so");
  }

  void check(const Options& options) const override {
    flags_.check();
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
    exclude("--symbols", {"--function", "--branches", "--memory"});
    if (!symbols_.empty() && std::ranges::count(flags_.report(usual_keys()).keys, ReportKey::symbol) == 0) {
      throw UsageError("--symbols needs symbol among the sort keys");
    }
    if (call_graph_.is_on()) exclude("--call-graph", {"--function", "--branches", "--memory", "--csv"});
  }

  void run(Session& session) override {
    ReportOptions report = flags_.report(usual_keys());
    report.threads = session.threads();
    report.symbols = symbols_;
    ProfileOptions options = flags_.profile(report, session.threads());
    options.branches = shows_branches_;
    options.accesses = shows_memory_;
    if (shows_branches_ || shows_memory_) options.stacks = false;
    if (call_graph_.is_on()) {
      options.stacks = true;
    } else if (options.stacks && !function_ && !options.off_cpu && totals_suffice(report)) {
      options.stacks = false;
      options.totals = true;
    }
    const Profile profile = build_profile(session.recording(), options);
    try {
      write(profile, report, options);
    } catch (const Error& error) {
      // A missing binary may be why a function is not found.
      if (error.code() == ErrorCode::invalid_argument && (function_ || !symbols_.empty()))
        warn_of_symbols(profile.symbols);
      throw;
    }
  }

 private:
  std::vector<ReportKey> usual_keys() const {
    if (shows_branches_) return {ReportKey::dso, ReportKey::address, ReportKey::symbol, ReportKey::srcline};
    if (shows_memory_) return {};
    return {ReportKey::symbol};
  }

  void write(const Profile& profile, const ReportOptions& report, const ProfileOptions& options) const {
    const ReportStyle style = flags_.style();
    const auto show = [&](const auto& table) {
      write_and_warn([&] { write_report(table, style, print); }, [&] { warn_of_doubts(profile, options); });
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
      show(report_trees(profile, report, call_graph_.get(samples, style.limit), order()));
    } else {
      show(report_costs(profile, report, order()));
    }
  }

  CostOrder order() const { return orders_by_total_ ? CostOrder::total : CostOrder::self; }

  ReportFlags flags_;
  CallGraphOption call_graph_;
  std::vector<std::string> symbols_;
  std::optional<std::string> function_;
  bool orders_by_total_ = false;
  bool shows_branches_ = false;
  bool shows_memory_ = false;
  bool is_without_effect_ = false;
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace perfmill::cli
