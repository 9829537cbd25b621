#include "perfmill/doctor.hpp"

#include <algorithm>

#include "commands.hpp"
#include "console.hpp"
#include "perfmill/profile.hpp"
#include "selection_options.hpp"
#include "session.hpp"
#include "symbol_options.hpp"
#include "warnings.hpp"
#include "words.hpp"

namespace perfmill::cli {
namespace {

class Doctor : public Command {
 public:
  About about() const override {
    return {"doctor", "Say whether the recording can be trusted, and how to make a better one",
            "perfmill doctor --check perf.data", "[FILE...]"};
  }

  void declare(Options& options) override {
    take_several_inputs(options);
    format_.declare(options);
    options.flag("--check", checks_, "Exit with status 4 if there is a finding");
    const auto ignore = [this](const std::string& list) {
      std::vector<std::string> names;
      add_names(list, names);
      for (const std::string& name : names) ignored_.push_back(parse_name<FindingKind>(name));
    };
    options.value("--ignore", "KIND,...", ignore, "Leave out these kinds of finding", names_of<FindingKind>());
    declare_selection(options, selection_);
    symbols_.declare(options);
  }

  void run(Session& session) override {
    ProfileOptions options{.selection = selection_, .symbols = symbols_.get(), .threads = session.threads()};
    options.symbols.inline_frames = false;
    const Profile profile = build_profile(session.recordings(), options);
    std::vector<Finding> findings = diagnose(session.recordings(), profile);
    std::erase_if(findings, [this](const Finding& finding) { return std::ranges::count(ignored_, finding.kind) != 0; });
    write_findings(findings, format_.get(), print);

    warn_of_mismatch(profile.statistics.mismatch);
    const Loss& loss = profile.statistics.loss;
    if (!loss.is_exact && loss.total == 0 && profile.statistics.is_complete)
      note("no loss is recorded, but " + loss.doubt);
    warn_of_late_records(profile.late_records);
    if (checks_ && !findings.empty()) session.fail_check();
  }

 private:
  FormatOption format_;
  bool checks_ = false;
  std::vector<FindingKind> ignored_;
  Selection selection_;
  SymbolFlags symbols_;
};

}  // namespace

std::unique_ptr<Command> doctor_command() { return std::make_unique<Doctor>(); }

}  // namespace perfmill::cli
