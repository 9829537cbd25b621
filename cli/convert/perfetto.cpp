#include "perfmill/perfetto.hpp"

#include <unistd.h>

#include "../console.hpp"
#include "../warnings.hpp"
#include "conversion.hpp"
#include "perfmill/output_file.hpp"

namespace perfmill::cli {
namespace {

void tell_what_timeline_lacks(const PerfettoSummary& summary) {
  if (summary.syscall_samples != 0) {
    note("slices stand for " + counted(summary.syscall_samples, "sample") +
         " of system calls; --all adds their fields");
  }
  std::string unmeasured;
  for (const auto& [what, count] : summary.unmeasured) {
    unmeasured += (unmeasured.empty() ? "" : ", ") + std::to_string(count) + " " + to_string(what.first) + " (" +
                  to_string(what.second) + ")";
  }
  if (!unmeasured.empty()) note("these spans could not be measured, and have no slice: " + unmeasured);
  if (summary.untimed_samples != 0) warn("left out " + counted(summary.untimed_samples, "sample") + " without a time");
  if (summary.may_span_loss) warn("the pipe told of loss late, so slices that overlap it may be too long");
}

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
    tell_what_timeline_lacks(summary);
    warn_of_pass(summary);
  }
};

}  // namespace

std::unique_ptr<Conversion> perfetto_conversion() { return std::make_unique<Perfetto>(); }

}  // namespace perfmill::cli
