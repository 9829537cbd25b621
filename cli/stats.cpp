#include "perfmill/statistics.hpp"

#include "commands.hpp"
#include "console.hpp"
#include "selection_options.hpp"
#include "session.hpp"
#include "warnings.hpp"

namespace perfmill::cli {
namespace {

class Stats : public Command {
 public:
  About about() const override {
    return {"stats", "Count the records, and say what was lost", "perfmill stats --json -i perf.data", "[FILE...]"};
  }

  void declare(Options& options) override {
    take_several_inputs(options);
    format_.declare(options);
    declare_selection(options, selection_);
  }

  void run(Session& session) override {
    const Statistics statistics = collect_statistics(session.recordings(), selection_);
    write_statistics(statistics, format_.get(), print);
    warn_of_mismatch(statistics.mismatch);
    warn_of_unattributed_samples(statistics.unattributed_samples);
  }

 private:
  FormatOption format_;
  Selection selection_;
};

}  // namespace

std::unique_ptr<Command> stats_command() { return std::make_unique<Stats>(); }

}  // namespace perfmill::cli
