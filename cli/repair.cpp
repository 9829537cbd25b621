#include "perfmill/repair.hpp"

#include "commands.hpp"
#include "output_option.hpp"
#include "session.hpp"

namespace perfmill::cli {
namespace {

class Repair : public Command {
 public:
  About about() const override {
    return {"repair", "Write all that is readable as a whole file that perf opens",
            "perfmill repair -i killed.data -o whole.data"};
  }

  void declare(Options& options) override {
    output_.declare(options);
    options.value(
        "--for-perf", "VERSION", [this](const std::string& text) { for_perf_ = PerfVersion::parse(text); },
        "Make it readable by this older perf, such as 6.1");
  }

  void run(Session& session) override {
    const std::string& path = output_.path();
    const Recording& recording = session.recording();
    output_.report(repair(recording, path, {.write = output_.options_for(recording), .for_perf = for_perf_}));
    session.expect_damage();
  }

 private:
  OutputOption output_;
  std::optional<PerfVersion> for_perf_;
};

}  // namespace

std::unique_ptr<Command> repair_command() { return std::make_unique<Repair>(); }

}  // namespace perfmill::cli
