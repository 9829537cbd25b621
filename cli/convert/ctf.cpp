#include "perfmill/ctf.hpp"

#include "../console.hpp"
#include "../warnings.hpp"
#include "conversion.hpp"

namespace perfmill::cli {
namespace {

class Ctf : public Conversion {
 public:
  About about() const override { return {"--to-ctf", "DIR", "Write a CTF 1.8 trace", "--all --tod --symbols --raw"}; }

  void declare(Options& options) override {
    options.flag("--symbols", has_names_, "Put the names of threads, functions and binaries into the CTF trace");
    options.flag("--raw", raw_, "Keep every record as it was written, so that perfmill can open the trace");
  }

  void run(Session& session, const ConvertFlags& flags, const std::string& target) override {
    if (target == "-") throw UsageError("a CTF trace is a directory, and cannot go to standard output");
    if (raw_ && (has_names_ || !flags.selection.is_everything())) {
      throw UsageError("--raw keeps every record as it is, so it takes no selection and no --symbols");
    }
    if (!has_names_ && flags.symbols.names_files()) throw UsageError("a CTF trace has no names without --symbols");
    const CtfOptions options{.all_records = flags.all_records,
                             .time_of_day = flags.time_of_day,
                             .selection = flags.selection,
                             .replace = flags.replace,
                             .threads = session.threads(),
                             .symbols = has_names_ ? std::optional(flags.symbols.get()) : std::nullopt,
                             .raw = raw_};
    const CtfSummary summary = write_ctf(session.recording(), target, options);
    const std::string others =
        summary.other_records != 0 ? " and " + counted(summary.other_records, "other record") : "";
    note("wrote " + counted(summary.samples, "sample") + others + " to " + target);
    warn_of_pass(summary);
  }

 private:
  bool has_names_ = false;
  bool raw_ = false;
};

}  // namespace

std::unique_ptr<Conversion> ctf_conversion() { return std::make_unique<Ctf>(); }

}  // namespace perfmill::cli
