#include "perfmill/firefox.hpp"

#include "../console.hpp"
#include "../warnings.hpp"
#include "../words.hpp"
#include "conversion.hpp"
#include "perfmill/output_file.hpp"

namespace perfmill::cli {
namespace {

class Firefox : public Conversion {
 public:
  About about() const override {
    return {"--to-firefox", "FILE", "Write a profile for the Firefox Profiler; gzipped if FILE ends in .gz",
            "--markers --size-limit"};
  }

  void declare(Options& options) override {
    const auto take_markers = [this](const std::string& text) {
      options_.max_markers = parse_number<std::uint64_t>(text, "a number of markers");
    };
    const auto take_size = [this](const std::string& text) {
      options_.max_bytes = parse_number<std::uint32_t>(text, "a number of megabytes") * std::uint64_t{1'000'000};
    };
    options.value("--markers", "N", take_markers, "For Firefox, mark only the longest N spans (default: 250000)");
    options.value("--size-limit", "MB", take_size, "For Firefox, refuse a larger profile (default: 500)");
  }

  void run(Session& session, const ConvertFlags& flags, const std::string& target) override {
    OutputFile file(target,
                    {.replace = flags.replace, .symbols = flags.symbols.get(), .recordings = session.recordings()});
    options_.selection = flags.selection;
    options_.symbols = flags.symbols.get();
    options_.symbols.source_lines = true;
    options_.gzip = target.ends_with(".gz");
    options_.threads = session.threads();
    const FirefoxSummary summary = write_firefox(session.recordings(), options_, file.output());
    file.finish();
    note("wrote " + counted(summary.samples, "sample") + " and " + counted(summary.marked_spans, "span") + " to " +
         (target == "-" ? "standard output" : target));
    tell(warnings_of(summary));
  }

 private:
  FirefoxOptions options_;
};

}  // namespace

std::unique_ptr<Conversion> firefox_conversion() { return std::make_unique<Firefox>(); }

}  // namespace perfmill::cli
