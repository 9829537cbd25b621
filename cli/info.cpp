#include "perfmill/info.hpp"

#include "commands.hpp"
#include "console.hpp"
#include "session.hpp"

namespace perfmill::cli {
namespace {

class Info : public Command {
 public:
  About about() const override { return {"info", "Show the metadata and the events", "perfmill info perf.data"}; }

  void declare(Options& options) override { format_.declare(options); }

  void run(Session& session) override {
    const Recording& recording = session.recording();
    // Pipe-mode data can declare things anywhere, and shows only at its end whether it is whole.
    if (recording.container() == Container::pipe) {
      Reader reader = recording.records(Order::file);
      for (Batch batch; reader.next(batch);) continue;
    }
    write_info(recording, format_.get(), print);
  }

 private:
  FormatOption format_;
};

}  // namespace

std::unique_ptr<Command> info_command() { return std::make_unique<Info>(); }

}  // namespace perfmill::cli
