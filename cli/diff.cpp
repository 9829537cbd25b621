#include "commands.hpp"
#include "console.hpp"
#include "report_options.hpp"
#include "session.hpp"

namespace perfmill::cli {
namespace {

void tell_of_pairing(const Diff& diff) {
  for (const auto& [before, after] : diff.renamed) note("taking " + before + " and " + after + " for the same program");
  for (const std::string& binary : diff.unnamed) {
    warn(binary + " is compared as a whole, as only one of the recordings has names for it");
  }
  for (const std::string& event : diff.only_before) warn("left out " + event + ", which only the first recording has");
  for (const std::string& event : diff.only_after) warn("left out " + event + ", which only the second recording has");
}

class DiffCommand : public Command {
 public:
  About about() const override {
    return {"diff", "Show what got slower or faster from one recording to another",
            "perfmill diff before.data after.data", "BEFORE AFTER"};
  }

  void declare(Options& options) override {
    options.text("after", "FILE", after_, "The later recording");
    flags_.declare(options);
  }

  void check(const Options& /*options*/) const override { flags_.check(); }

  void run(Session& session) override {
    if (!after_) after_ = session.take_operand_beside_input();
    if (!after_) throw UsageError("two recordings are needed: perfmill diff BEFORE AFTER");
    const std::string later_path = *after_;
    const Recording& later = session.second_recording(later_path);
    ReportOptions report = flags_.report({ReportKey::symbol});
    report.threads = session.threads();
    const ProfileOptions options = flags_.profile(report, session.threads());
    const Profile before = build_profile(session.recording(), options);
    const Profile after = build_profile(later, options);
    const Diff diff = diff_profiles(before, after, report);
    const auto give_warnings = [&] {
      for (const auto& [path, profile] : {std::pair(session.input(), &before), std::pair(later_path, &after)}) {
        const WarningsAbout about(path);
        warn_of_doubts(*profile, options);
      }
      tell_of_pairing(diff);
    };
    write_and_warn([&] { write_report(diff, flags_.style(), print); }, give_warnings);
  }

 private:
  std::optional<std::string> after_;
  ReportFlags flags_;
};

}  // namespace

std::unique_ptr<Command> diff_command() { return std::make_unique<DiffCommand>(); }

}  // namespace perfmill::cli
