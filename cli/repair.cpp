#include "perfmill/repair.hpp"

#include <algorithm>

#include "commands.hpp"
#include "console.hpp"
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
    output_.report(repair(recording, path, {.write = output_.options(), .for_perf = for_perf_}));
    constexpr std::size_t kAttrSizeOfPerf61 = 128;
    const auto is_newer = [](const Event& event) { return event.attr().bytes().size() > kAttrSizeOfPerf61; };
    if (!for_perf_ && std::ranges::any_of(recording.events(), is_newer)) {
      note("perf 6.1 and older refuse a recording of so new a perf; for them, add --for-perf 6.1");
    }
    session.expect_damage();
  }

 private:
  OutputOption output_;
  std::optional<PerfVersion> for_perf_;
};

}  // namespace

std::unique_ptr<Command> repair_command() { return std::make_unique<Repair>(); }

}  // namespace perfmill::cli
