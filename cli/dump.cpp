#include "perfmill/dump.hpp"

#include "commands.hpp"
#include "console.hpp"
#include "selection_options.hpp"
#include "session.hpp"
#include "warnings.hpp"
#include "words.hpp"

namespace perfmill::cli {
namespace {

class Dump : public Command {
 public:
  About about() const override {
    return {"dump", "Show every record with every field", "perfmill dump --json --order time perf.data"};
  }

  void declare(Options& options) override {
    format_.declare(options, "Write JSON, one record a line");
    options.value(
        "--order", "ORDER", [this](const std::string& text) { order_ = parse_name<Order>(text); },
        "file (default), causal or time", names_of<Order>());
    declare_selection(options, selection_);
  }

  void run(Session& session) override {
    const DumpOptions options{
        .format = format_.get(), .order = order_, .threads = session.threads(), .selection = selection_};
    const DumpSummary summary = write_dump(session.recording(), options, print);
    warn_of_mismatch(summary.mismatch);
    warn_of_unattributed_samples(summary.unattributed_samples);
    warn_of_late_records(summary.late_records);
  }

 private:
  FormatOption format_;
  Order order_ = Order::file;
  Selection selection_;
};

}  // namespace

std::unique_ptr<Command> dump_command() { return std::make_unique<Dump>(); }

}  // namespace perfmill::cli
