#include "perfmill/perfetto.hpp"

#include <unistd.h>

#include "../console.hpp"
#include "../warnings.hpp"
#include "conversion.hpp"
#include "perfmill/output_file.hpp"

namespace perfmill::cli {
namespace {

class Perfetto : public Conversion {
 public:
  About about() const override { return {"--to-perfetto", "FILE", "Write a timeline for Perfetto", "--all"}; }

  void run(Session& session, const ConvertFlags& flags, const std::string& target) override {
    if (target == "-" && ::isatty(STDOUT_FILENO) != 0) throw UsageError("a Perfetto trace is not for a terminal");
    const PerfettoOptions options{.selection = flags.selection,
                                  .symbols = flags.symbols.get(),
                                  .all_tracepoints = flags.all_records,
                                  .threads = session.threads()};
    OutputFile file(target, {.replace = flags.replace, .sources = {session.recording()}, .symbols = options.symbols});
    const PerfettoSummary summary = write_perfetto(session.recording(), options, file.output());
    file.finish();
    note("wrote " + counted(summary.samples, "sample") + " and " + counted(summary.spans, "span") + " to " +
         (target == "-" ? "standard output" : target));
    tell(warnings_of(summary));
  }
};

}  // namespace

std::unique_ptr<Conversion> perfetto_conversion() { return std::make_unique<Perfetto>(); }

}  // namespace perfmill::cli
