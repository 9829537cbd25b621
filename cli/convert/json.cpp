#include "perfmill/json.hpp"

#include "../console.hpp"
#include "../warnings.hpp"
#include "conversion.hpp"
#include "perfmill/output_file.hpp"

namespace perfmill::cli {
namespace {

class Json : public Conversion {
 public:
  About about() const override { return {"--to-json", "FILE", "Write perf's JSON; - for standard output", ""}; }

  void run(Session& session, const ConvertFlags& flags, const std::string& target) override {
    const JsonOptions options{
        .selection = flags.selection, .symbols = flags.symbols.get(), .threads = session.threads()};
    OutputFile file(target,
                    {.replace = flags.replace, .sources = {session.recording()}, .symbols = flags.symbols.get()});
    const JsonSummary summary = write_json(session.recording(), options, file.output());
    file.finish();
    note("wrote " + counted(summary.samples, "sample") + " to " + (target == "-" ? "standard output" : target));
    warn_of_pass(summary);
  }
};

}  // namespace

std::unique_ptr<Conversion> json_conversion() { return std::make_unique<Json>(); }

}  // namespace perfmill::cli
