#include "perfmill/pack.hpp"

#include <algorithm>

#include "commands.hpp"
#include "console.hpp"
#include "output_option.hpp"
#include "selection_options.hpp"
#include "session.hpp"
#include "source_options.hpp"
#include "symbol_options.hpp"
#include "warnings.hpp"

namespace perfmill::cli {
namespace {

class PackCommand : public Command {
 public:
  About about() const override {
    return {"pack", "Write a small recording that has its names, and needs no other file",
            "perfmill pack -i perf.data -o packed.data --code"};
  }

  void declare(Options& options) override {
    output_.declare(options);
    options.flag("--code", options_.code, "Add the instructions and source lines of the sampled functions");
    sources_.declare(options);
    for_perf_.declare(options);
    declare_selection(options, options_.selection);
    symbols_.declare(options);
    std::ranges::find(options.all(), "--inline,!--no-inline", &Option::declared)->declared = "--inline";
    options.refuse("--no-inline", "inlined functions are always packed; give it when reading");
  }

  void check(const Options& options) const override {
    if (options.was_given("--max-stack") && symbols_.get().max_stack < kPackedStackDepth) {
      throw UsageError("stacks are packed to a depth of at least " + std::to_string(kPackedStackDepth) +
                       "; give --max-stack when reading");
    }
  }

  void run(Session& session) override {
    const std::string& path = output_.path();
    const Recording& recording = session.rereadable_recording();
    options_.symbols = symbols_.get();
    options_.for_perf = for_perf_.get();
    options_.write = output_.options();
    options_.write.compression_level = PackOptions().write.compression_level;
    options_.threads = session.threads();
    sources_.fill(options_);
    const PackSummary summary = pack(recording, path, options_);

    output_.report(summary.written);
    note("packed the names of " + std::to_string(summary.addresses) + " addresses" +
         (summary.functions != 0 ? " and the code of " + counted(summary.functions, "function") : "") +
         "; the file has " + counted(summary.written.bytes, "byte"));
    if (summary.written.samples == 0 && !options_.selection.is_everything() && !summary.statistics.mismatch) {
      warn_of_mismatch(recording, options_.selection);
    }
    tell(warnings_of(summary));
    for_perf_.advise(recording);
  }

 private:
  OutputOption output_;
  PackOptions options_;
  SourceFlags sources_;
  OlderPerfOption for_perf_;
  SymbolFlags symbols_;
};

}  // namespace

std::unique_ptr<Command> pack_command() { return std::make_unique<PackCommand>(); }

}  // namespace perfmill::cli
