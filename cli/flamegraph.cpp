#include "perfmill/flamegraph.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "commands.hpp"
#include "console.hpp"
#include "perfmill/output_file.hpp"
#include "selection_options.hpp"
#include "session.hpp"
#include "symbol_options.hpp"
#include "warnings.hpp"
#include "words.hpp"

namespace perfmill::cli {
namespace {

constexpr std::uint32_t kTimeSlices = 256;
constexpr std::uint64_t kMostWaitEntries = 250'000;

std::uint32_t parse_frames(const std::string& text) {
  const auto count = parse_number<std::uint32_t>(text, "a number of frames");
  if (count == 0) throw UsageError("a graph needs at least one frame");
  return count;
}

/// A page gets passed around, so it tells of the recording's folder only where it takes that to tell two apart.
std::string title_of(const std::string& path, const std::string& other) {
  if (path == "-") return "standard input";
  const std::filesystem::path name = std::filesystem::path(path).filename();
  return name.empty() || name == std::filesystem::path(other).filename() ? path : name.string();
}

class FlameGraph : public Command {
 public:
  About about() const override {
    return {"flamegraph", "Write an interactive flame graph as one HTML page",
            "perfmill flamegraph perf.data -o flamegraph.html", "[FILE...]"};
  }

  void declare(Options& options) override {
    take_several_inputs(options);
    options.text("-o,--output", "FILE", path_, "The page to write; - for standard output");
    options.flag("-f,--force", replace_, "Replace the file if it exists");
    options.text("--baseline", "FILE", baseline_, "An earlier recording: show what has changed since");
    options.value(
        "--max-frames", "N", [this](const std::string& text) { options_.max_frames = parse_frames(text); },
        "Keep the N widest frames of each graph (default: " + std::to_string(options_.max_frames) + ")");
    declare_selection(options, selection_);
    symbols_.declare(options);
  }

  void run(Session& session) override {
    if (!path_) throw UsageError("the output is missing: give -o FILE.html");
    if (*path_ == "-" && ::isatty(STDOUT_FILENO) != 0) throw UsageError("standard output is a terminal");
    if (baseline_) session.set_aside(*baseline_);
    const Recordings& recordings = session.recordings();
    const Recording* const earlier = baseline_ ? &session.further_recording(*baseline_) : nullptr;
    OutputFileOptions file_options{.replace = replace_, .symbols = symbols_.get(), .all_of = recordings};
    if (earlier != nullptr) file_options.sources.push_back(*earlier);
    OutputFile file(*path_, file_options);

    std::optional<FlameGraphInput> baseline;
    if (earlier != nullptr) {
      options_.baseline = &baseline.emplace(read(Recordings(*earlier), title_of(*baseline_, session.input()), session));
    }
    const std::span<const Recordings::Run> runs = recordings.runs();
    std::string title = title_of(session.names_several() ? runs[0].name : session.input(), baseline_.value_or(""));
    if (runs.size() > 1) title += " and " + counted(runs.size() - 1, "more recording");
    const FlameGraphInput input = read(recordings, std::move(title), session);
    options_.threads = session.threads();
    const FlameGraphSummary summary = write_flamegraph(input, options_, file.output());
    file.finish();

    if (baseline) tell(*baseline);
    tell(input);
    if (summary.widest_pruned) note("the narrowest frames are pruned, as the page says; --max-frames keeps more");
  }

 private:
  FlameGraphInput read(const Recordings& recordings, std::string name, const Session& session) const {
    Profile profile = build_profile(recordings, {.selection = selection_,
                                                 .symbols = symbols_.get(),
                                                 .time_slices = kTimeSlices,
                                                 .off_cpu = true,
                                                 .threads = session.threads(),
                                                 .most_wait_entries = kMostWaitEntries});
    std::vector<Finding> findings = diagnose(recordings, profile);
    return {std::move(name), std::move(profile), std::move(findings)};
  }

  void tell(const FlameGraphInput& input) const {
    std::optional<WarningsAbout> about;
    if (baseline_) about.emplace(input.name);
    if (input.profile.entries.empty()) warn("there are no samples to show");
    warn_of_pass(input.profile);
  }

  std::optional<std::string> path_;
  bool replace_ = false;
  std::optional<std::string> baseline_;
  FlameGraphOptions options_;
  Selection selection_;
  SymbolFlags symbols_;
};

}  // namespace

std::unique_ptr<Command> flamegraph_command() { return std::make_unique<FlameGraph>(); }

}  // namespace perfmill::cli
