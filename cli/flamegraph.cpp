#include "perfmill/flamegraph.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "commands.hpp"
#include "console.hpp"
#include "perfmill/output_file.hpp"
#include "selection_options.hpp"
#include "session.hpp"
#include "source_options.hpp"
#include "symbol_options.hpp"
#include "warnings.hpp"
#include "words.hpp"

namespace perfmill::cli {
namespace {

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
    options.text("-o,--output", "FILE", path_, "The page to write, or with .svg a picture; - for standard output");
    options.flag("-f,--force", replace_, "Replace the file if it exists");
    options.text("--baseline", "FILE", baseline_, "An earlier recording: show what has changed since");
    options.value(
        "--max-frames", "N", [this](const std::string& text) { options_.max_frames = parse_frames(text); },
        "Keep the N widest frames of each graph (default: " + std::to_string(options_.max_frames) + ")");
    options.flag("--code", has_code_, "Put the source lines and instructions of the hottest functions into the page");
    sources_.declare(options);
    declare_selection(options, selection_);
    symbols_.declare(options);
  }

  void check(const Options& /*options*/) const override {
    if (has_code_ && is_picture()) throw UsageError("a picture has no place for --code");
  }

  void run(Session& session) override {
    if (!path_) throw UsageError("the output is missing: give -o FILE.html");
    if (*path_ == "-" && ::isatty(STDOUT_FILENO) != 0) throw UsageError("standard output is a terminal");
    if (baseline_) session.set_aside(*baseline_);
    if (has_code_ && !session.names_several()) session.rereadable_recording();
    const Recordings& recordings = session.recordings();
    const Recording* const earlier = baseline_ ? &session.further_recording(*baseline_) : nullptr;
    OutputFileOptions file_options{.replace = replace_, .symbols = symbols_.get(), .recordings = recordings};
    if (earlier != nullptr) file_options.sources.push_back(*earlier);
    OutputFile file(*path_, file_options);

    std::optional<FlameGraphInput> baseline;
    if (earlier != nullptr) {
      options_.baseline =
          &baseline.emplace(read(Recordings(*earlier), title_of(*baseline_, session.input()), session, false));
    }
    const std::span<const Recordings::Run> runs = recordings.runs();
    std::string title = title_of(session.names_several() ? runs[0].name : session.input(), baseline_.value_or(""));
    if (runs.size() > 1) title += " and " + counted(runs.size() - 1, "more recording");
    const FlameGraphInput input = read(recordings, std::move(title), session, has_code_);
    options_.threads = session.threads();
    const FlameGraphSummary summary =
        (is_picture() ? write_flamegraph_svg : write_flamegraph)(input, options_, file.output());
    file.finish();

    if (baseline) tell_of(*baseline);
    tell_of(input);
    const auto events =
        std::ranges::count_if(input.profile.events, [](const auto& event) { return event.samples != 0; });
    if (is_picture() && events > 1)
      warn("a picture shows one event, of " + std::to_string(events) + "; choose with --event");
    if (summary.widest_pruned && !is_picture())
      note("the narrowest frames are pruned, as the page says; --max-frames keeps more");
  }

 private:
  bool is_picture() const { return path_ && (path_->ends_with(".svg") || path_->ends_with(".SVG")); }

  FlameGraphInput read(const Recordings& recordings, std::string name, const Session& session, bool with_code) const {
    AnnotateOptions options{.selection = selection_, .symbols = symbols_.get(), .threads = session.threads()};
    sources_.fill(options);
    FlameGraphInput input = read_flamegraph(recordings, options, with_code);
    input.name = std::move(name);
    return input;
  }

  void tell_of(const FlameGraphInput& input) const {
    std::optional<WarningsAbout> about;
    if (baseline_) about.emplace(input.name);
    if (input.profile.entries.empty()) warn("there are no samples to show");
    warn_of_pass(input.profile);
  }

  std::optional<std::string> path_;
  bool replace_ = false;
  std::optional<std::string> baseline_;
  FlameGraphOptions options_;
  bool has_code_ = false;
  SourceFlags sources_;
  Selection selection_;
  SymbolFlags symbols_;
};

}  // namespace

std::unique_ptr<Command> flamegraph_command() { return std::make_unique<FlameGraph>(); }

}  // namespace perfmill::cli
