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
    for_perf_.declare(options);
  }

  void run(Session& session) override {
    const std::string& path = output_.path();
    const Recording& recording = session.recording();
    output_.report(repair(recording, path, {.write = output_.options(), .for_perf = for_perf_.get()}));
    for_perf_.advise(recording);
    session.expect_damage();
  }

 private:
  OutputOption output_;
  OlderPerfOption for_perf_;
};

}  // namespace

std::unique_ptr<Command> repair_command() { return std::make_unique<Repair>(); }

}  // namespace perfmill::cli
