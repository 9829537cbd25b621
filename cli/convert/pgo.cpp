#include "perfmill/pgo.hpp"

#include <algorithm>

#include "../console.hpp"
#include "../warnings.hpp"
#include "conversion.hpp"

namespace perfmill::cli {
namespace {

class Pgo : public Conversion {
 public:
  Pgo(PgoFormat format, About about) : format_(format), about_(std::move(about)) {}

  About about() const override { return about_; }

  void run(Session& session, const ConvertFlags& flags, const std::string& target) override {
    if (target == "-") throw UsageError(about_.flag + " writes a directory, which cannot go to standard output");
    if (flags.selection.events.empty()) session.prefer_itrace("i1i");  // The one event of Arm SPE that counts here.
    const PgoSummary summary = write_pgo_profiles(session.recordings(), format_, target,
                                                  {.selection = flags.selection,
                                                   .symbols = flags.symbols.get(),
                                                   .replace = flags.replace,
                                                   .threads = session.threads()});
    const auto has_file = [](const PgoBinary& binary) { return !binary.file.empty(); };
    note("wrote " + counted(std::ranges::count_if(summary.binaries, has_file), "profile") + " of " +
         counted(summary.samples, "sample") + " to " + target);
    tell(warnings_of(summary));
  }

 private:
  PgoFormat format_;
  About about_;
};

std::unique_ptr<Conversion> pgo_conversion(PgoFormat format, const std::string& flag, const std::string& tool) {
  return std::make_unique<Pgo>(format,
                               Conversion::About{flag, "DIR", "Write each binary's branch counts for " + tool, ""});
}

}  // namespace

std::unique_ptr<Conversion> llvm_profgen_conversion() {
  return pgo_conversion(PgoFormat::llvm_profgen, "--to-llvm-profgen", "llvm-profgen");
}
std::unique_ptr<Conversion> bolt_conversion() { return pgo_conversion(PgoFormat::bolt, "--to-bolt", "perf2bolt"); }
std::unique_ptr<Conversion> autofdo_conversion() {
  return pgo_conversion(PgoFormat::autofdo, "--to-autofdo", "AutoFDO");
}

}  // namespace perfmill::cli
