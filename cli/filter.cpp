#include "perfmill/filter.hpp"

#include "commands.hpp"
#include "console.hpp"
#include "output_option.hpp"
#include "selection_options.hpp"
#include "session.hpp"
#include "warnings.hpp"

namespace perfmill::cli {
namespace {

class Filter : public Command {
 public:
  About about() const override {
    return {"filter", "Write some of the samples as a smaller recording",
            "perfmill filter -i perf.data -o small.data --comm nginx --time 819.4,820 -z"};
  }

  void declare(Options& options) override {
    output_.declare(options);
    declare_selection(options, options_.selection);
    options.flag("-z,--compress", compresses_, "Compress the records with zstd");
  }

  void run(Session& session) override {
    constexpr unsigned kCompressionLevel = 3;
    const std::string& path = output_.path();
    const Recording& recording = session.rereadable_recording();
    options_.write = output_.options();
    options_.write.compression_level = compresses_ ? kCompressionLevel : 0;
    const FilterSummary summary = filter(recording, path, options_);
    output_.report(summary.written);
    note("kept " + std::to_string(summary.written.samples) + " of " + counted(summary.samples_read, "sample") +
         ", of " + counted(summary.threads, "thread") + ", with the names of " +
         counted(summary.ancestors, "ancestor") + ", in " + counted(summary.written.bytes, "byte"));
    if (summary.written.samples == 0) {
      warn("no sample is selected");
      warn_of_mismatch(recording, options_.selection);
    }
    warn_of_loss({.total = summary.lost});
  }

 private:
  OutputOption output_;
  FilterOptions options_;
  bool compresses_ = false;
};

}  // namespace

std::unique_ptr<Command> filter_command() { return std::make_unique<Filter>(); }

}  // namespace perfmill::cli
