#include "perfmill/pgo.hpp"

#include <algorithm>

#include "../console.hpp"
#include "../warnings.hpp"
#include "conversion.hpp"

namespace perfmill::cli {
namespace {

std::string branches_and_samples(std::uint64_t branches, std::uint64_t samples) {
  if (branches == 0) return counted(samples, "sample");
  return std::to_string(branches) + (branches == 1 ? " branch" : " branches");
}

void warn_of_profiles(const PgoSummary& summary) {
  constexpr std::size_t kMostLines = 8;
  std::size_t problems = 0;
  std::uint64_t ranges = 0;
  std::uint64_t impossible = 0;
  for (const PgoBinary& binary : summary.binaries) {
    if (!binary.file.empty()) {
      ranges += binary.ranges + binary.impossible_ranges;
      impossible += binary.impossible_ranges;
    }
    if (binary.problem.empty() || ++problems > kMostLines) continue;
    warn(binary.path + " (" + branches_and_samples(binary.branches, binary.samples) + ") " +
         (binary.file.empty() ? "gets no profile: " : "may not be the file that ran: ") + binary.problem);
  }
  if (problems > kMostLines) warn("and " + std::to_string(problems - kMostLines) + " more binaries likewise");
  if (impossible != 0) {
    warn("left out " + std::to_string(impossible) + " of " + counted(ranges, "range") +
         ", as the code cannot have run straight from one branch to the next");
  }
  if (summary.branches_elsewhere + summary.samples_elsewhere != 0) {
    note("left out " + branches_and_samples(summary.branches_elsewhere, summary.samples_elsewhere) +
         " in code without a file, such as a JIT's or the vdso");
  }
  if (summary.unused_samples != 0) {
    note("left out " + counted(summary.unused_samples, "sample") +
         " of guests, or of events without a stack of all branches");
  }
}

class Pgo : public Conversion {
 public:
  Pgo(PgoFormat format, About about) : format_(format), about_(std::move(about)) {}

  About about() const override { return about_; }

  void run(Session& session, const ConvertFlags& flags, const std::string& target) override {
    if (target == "-") throw UsageError(about_.flag + " writes a directory, which cannot go to standard output");
    const PgoSummary summary = write_pgo_profiles(session.recordings(), format_, target,
                                                  {.selection = flags.selection,
                                                   .symbols = flags.symbols.get(),
                                                   .replace = flags.replace,
                                                   .threads = session.threads()});
    const auto has_file = [](const PgoBinary& binary) { return !binary.file.empty(); };
    note("wrote " + counted(std::ranges::count_if(summary.binaries, has_file), "profile") + " of " +
         counted(summary.samples, "sample") + " to " + target);
    if (std::ranges::count(summary.binaries, 0U, &PgoBinary::branches) == std::ssize(summary.binaries)) {
      note("there are no branch stacks, so give AutoFDO --use_lbr=false; `perf record -j any,u` makes better profiles");
    }
    warn_of_profiles(summary);
    warn_of_pass(summary.statistics, {}, summary.late_records);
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
