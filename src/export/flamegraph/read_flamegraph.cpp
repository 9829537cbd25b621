#include <algorithm>

#include "analysis/latency/latency_sums.hpp"
#include "analysis/profile/profile_pass.hpp"
#include "analysis/spans/pairer.hpp"
#include "perfmill/flamegraph.hpp"

namespace perfmill {
namespace {

std::vector<Annotation> hottest_code(const Recordings& recordings, const AnnotateOptions& options) {
  constexpr std::size_t kMostFunctions = 300;
  Annotator annotator(recordings, options);
  std::vector<std::size_t> counts(annotator.profile().events.size());
  std::vector<Annotation> code;
  for (std::size_t index = 0; index < annotator.functions().size(); ++index) {
    std::size_t& count = counts[annotator.functions()[index].event];
    if (count == kMostFunctions) continue;
    if (Annotation annotation = annotator.annotate(index); !annotation.code.empty() || !annotation.lines.empty()) {
      code.push_back(std::move(annotation));
      ++count;
    }
  }
  return code;
}

bool may_have_waits(const Recording& recording) {
  return std::ranges::any_of(recording.events(), [](const Event& event) {
    return event.attr().flags().has(AttrFlag::context_switch) || analysis::is_off_cpu_of_perf(event) ||
           analysis::tracepoint_named(event, "sched", "sched_switch") != nullptr;
  });
}

}  // namespace

FlameGraphInput read_flamegraph(const Recordings& recordings, const AnnotateOptions& options, bool with_code) {
  const LatencyOptions of_spans{.longest = 30};
  analysis::LatencySums spans(recordings, of_spans);
  const auto add_span = [&spans](const Span& span, const Recordings::Run& run) {
    if (span.kind != SpanKind::running) spans.add(span, run);
  };
  const auto timeline = std::make_shared<detail::Timeline>();
  timeline->has_one_clock = recordings.runs().size() == 1;
  const analysis::TimelineRequest request{*timeline, add_span};
  SymbolOptions symbols = options.symbols;
  // Source files tell the standard library's inlined functions from the program's.
  symbols.source_lines = symbols.source_lines || may_have_waits(recordings.open_run(0));
  const ProfileOptions of_profile{.selection = options.selection,
                                  .symbols = symbols,
                                  .time_slices = 256,
                                  .off_cpu = true,
                                  .threads = options.threads};
  FlameGraphInput input{.profile = analysis::ProfilePass(recordings, of_profile).run(&request), .internal = timeline};
  input.findings = diagnose(recordings, input.profile);
  LatencyReport report;
  spans.finish(report);
  input.longest = std::move(report.longest);
  if (with_code) {
    // No code runs in a wait.
    AnnotateOptions of_code = options;
    const std::size_t made = std::erase_if(
        of_code.selection.events, [](const std::string& event) { return event == "off-cpu" || event == "wall-clock"; });
    input.code =
        made != 0 && of_code.selection.events.empty() ? std::vector<Annotation>() : hottest_code(recordings, of_code);
  }
  return input;
}

}  // namespace perfmill
