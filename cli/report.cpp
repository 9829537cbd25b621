#include <algorithm>

#include "commands.hpp"
#include "console.hpp"
#include "report_options.hpp"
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
    options.text("--function", "NAME", function_, "Show the callers and callees of this function");
    options.flag("-b,--branch-stack,--branches", shows_branches_,
                 "Show the hottest and the most mispredicted branches");
    options.flag("--memory", shows_memory_, "Show loads and stores by level of the memory hierarchy");
    flags_.declare(options);
    options.flag("--stdio", is_without_effect_, "Taken for perf's sake: it is always so");
    options.refuse("-g,--call-graph", "--function shows callers and callees, and `perfmill flamegraph` whole stacks");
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
  }

  void run(Session& session) override {
    ReportOptions report = flags_.report(usual_keys());
    report.threads = session.threads();
    ProfileOptions options = flags_.profile(report, session.threads());
    options.branches = shows_branches_;
    options.accesses = shows_memory_;
    if (shows_branches_ || shows_memory_) options.stacks = false;
    if (options.stacks && !function_ && !options.off_cpu && totals_suffice(report)) {
      options.stacks = false;
      options.totals = true;
    }
    const Profile profile = build_profile(session.recording(), options);
    try {
      write(profile, report, options);
    } catch (const Error& error) {
      // A missing binary may be why a function is not found.
      if (error.code() == ErrorCode::invalid_argument && function_) warn_of_symbols(profile.symbols);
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
    } else {
      show(report_costs(profile, report, orders_by_total_ ? CostOrder::total : CostOrder::self));
    }
  }

  ReportFlags flags_;
  std::optional<std::string> function_;
  bool orders_by_total_ = false;
  bool shows_branches_ = false;
  bool shows_memory_ = false;
  bool is_without_effect_ = false;
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace perfmill::cli
