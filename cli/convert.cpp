#include "perfmill/ctf.hpp"

#include "commands.hpp"
#include "console.hpp"
#include "selection_options.hpp"
#include "session.hpp"

namespace perfmill::cli {
namespace {

class Convert : public Command {
 public:
  About about() const override {
    return {"convert", "Convert the recording to another format", "perfmill convert -i perf.data --to-ctf trace"};
  }

  void declare(Options& options) override {
    options.text("--to-ctf", "DIR", ctf_directory_, "Write a CTF 1.8 trace");
    options.flag("--all", ctf_.all_records, "Write every kernel record, not only the samples");
    options.flag("--tod", ctf_.time_of_day, "Show the time of day (needs `perf record -k`)");
    declare_selection(options, ctf_.selection);
    options.flag("-f,--force", ctf_.replace, "Replace an earlier trace");
  }

  void run(Session& session) override {
    if (!ctf_directory_) throw UsageError("convert needs a format, such as --to-ctf DIR");
    ctf_.threads = session.threads();
    const CtfSummary summary = write_ctf(session.recording(), *ctf_directory_, ctf_);
    const std::string others =
        summary.other_records != 0 ? " and " + counted(summary.other_records, "other record") : "";
    note("wrote " + counted(summary.samples, "sample") + others + " to " + *ctf_directory_);
    warn_of_unattributed_samples(summary.statistics.unattributed_samples);
    warn_of_loss(summary.statistics.loss);
  }

 private:
  std::optional<std::string> ctf_directory_;
  CtfOptions ctf_;
};

}  // namespace

std::unique_ptr<Command> convert_command() { return std::make_unique<Convert>(); }

}  // namespace perfmill::cli
