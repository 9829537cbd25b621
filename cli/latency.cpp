#include "perfmill/latency.hpp"

#include <algorithm>

#include "commands.hpp"
#include "console.hpp"
#include "report_options.hpp"
#include "selection_options.hpp"
#include "session.hpp"
#include "warnings.hpp"
#include "words.hpp"

namespace perfmill::cli {
namespace {

std::string how_to_record(SpanKind kind) {
  switch (kind) {
    case SpanKind::syscall:
      return "perf record -e raw_syscalls:sys_enter,raw_syscalls:sys_exit -- COMMAND";
    case SpanKind::lock:
      return "perf record -g -e lock:contention_begin,lock:contention_end -- COMMAND";
    case SpanKind::block_io:
      return "perf record -a -e block:block_rq_issue,block:block_rq_complete -- COMMAND";
    case SpanKind::irq:
      return "perf record -a -e irq:irq_handler_entry,irq:irq_handler_exit,irq:softirq_entry,irq:softirq_exit -- "
             "COMMAND";
    case SpanKind::probe:
      return "perf probe -x PROGRAM -a FUNCTION -a FUNCTION%return && perf record -e 'probe_PROGRAM:*' -- COMMAND";
    default:
      return "perf record --call-graph dwarf --switch-events -e sched:sched_switch,sched:sched_waking -- COMMAND";
  }
}

bool has_switch_records(const Event& event) { return event.attr().flags().has(AttrFlag::context_switch); }

/// Whether the events that begin and end such spans were recorded, whether or not they occurred.
bool has_events_for(SpanKind kind, std::span<const Event> events) {
  const auto has = [events](std::string_view system, std::string_view part) {
    return std::ranges::any_of(events, [&](const Event& event) {
      const TracepointFormat* const format = event.tracepoint();
      return format != nullptr && format->system().find(system) != std::string_view::npos &&
             format->name().find(part) != std::string_view::npos;
    });
  };
  switch (kind) {
    case SpanKind::syscall:
      return has("syscalls", "sys_enter") && has("syscalls", "sys_exit");
    case SpanKind::lock:
      return has("lock", "contention_begin") && has("lock", "contention_end");
    case SpanKind::block_io:
      return has("block", "block_rq_issue") && has("block", "block_rq_complete");
    case SpanKind::irq:
      return has("irq", "_entry") && has("irq", "_exit");
    case SpanKind::probe:
      return std::ranges::any_of(events, [&](const Event& event) {
        constexpr std::string_view kReturn = "__return";
        const std::string_view name = event.name();
        const std::string_view entry = name.substr(0, name.rfind(kReturn));
        return entry != name && std::ranges::any_of(events, [&](const Event& other) { return other.name() == entry; });
      });
    default:
      return has("sched", "sched_switch") || std::ranges::any_of(events, has_switch_records);
  }
}

std::vector<std::string> kinds_to_choose() {
  std::vector<std::string> names = names_of<SpanKind>();
  std::erase(names, name_of(SpanKind::running));
  return names;
}

class LatencyCommand : public Command {
 public:
  About about() const override {
    return {"latency", "Show what threads waited for: sleeps, CPUs, system calls, locks and disks",
            "perfmill latency --kind blocked --histogram perf.data", "[FILE...]"};
  }

  void declare(Options& options) override {
    using Text = const std::string&;
    take_several_inputs(options);
    const auto take_kinds = [this](Text list) {
      for (Text name : split(list, ','))
        options_.kinds.push_back(static_cast<SpanKind>(parse_choice(name, kinds_to_choose())));
    };
    options.value("--kind", "KIND,...", take_kinds, "Only these: " + join(kinds_to_choose(), ", "), kinds_to_choose());
    const auto take_keys = [this](Text list) {
      for (Text name : split(list, ','))
        options_.keys.push_back(parse_name<LatencyKey>(name == "tid" ? "thread" : name));
    };
    options.value("-s,--sort", "KEY,...", take_keys,
                  "A row for each kind and " + join(names_of<LatencyKey>(), ", ") + " (default: name)",
                  names_of<LatencyKey>());
    options.value(
        "--limit", "N", [this](Text text) { limit_ = parse_number<std::size_t>(text, "a number of rows"); },
        "The most rows, or 0 for all (default: 12, and all in JSON and CSV)");
    options.value(
        "--longest", "N", [this](Text text) { longest_ = parse_number<std::size_t>(text, "a number of spans"); },
        "List so many of the longest spans (default: 5, and 10 in JSON)");
    options.flag("--histogram", histograms_, "Show each row's spans by powers of two");
    options.flag("--full-names", style_.full_names, "Do not shorten long C++ and Rust names");
    options.flag("--json", is_json_, "Write JSON");
    options.flag("--csv", is_csv_, "Write the rows as CSV");
    declare_selection(options, options_.spans.selection);
    symbols_.declare(options);
  }

  void check(const Options& /*options*/) const override {
    if (is_csv_ && (is_json_ || histograms_)) throw UsageError("--csv excludes --json and --histogram");
  }

  void run(Session& session) override {
    constexpr std::size_t kRowsOnScreen = 12;
    constexpr std::size_t kSpansOnScreen = 5;
    style_.format = is_json_ ? ReportFormat::json : is_csv_ ? ReportFormat::csv : ReportFormat::readable;
    const bool is_readable = style_.format == ReportFormat::readable;
    style_.limit = limit_.value_or(is_readable ? kRowsOnScreen : 0);
    options_.longest = longest_.value_or(is_readable ? kSpansOnScreen : options_.longest);
    options_.spans.symbols = symbols_.get();
    options_.spans.threads = session.threads();
    const LatencyReport report = report_latency(session.recordings(), options_);
    if (report.rows.empty() && report.unmeasured.empty() && options_.spans.selection.is_everything())
      explain_emptiness(report, session.recordings().open_run(0));
    write_and_warn([&] { write_report(report, style_, print, histograms_); },
                   [&] { give_warnings(report, session.recordings()); });
  }

 private:
  /// That nothing happened is an answer, if the recording would have shown it.
  void explain_emptiness(const LatencyReport& report, const Recording& recording) const {
    std::vector<std::string> recorded;
    for (const std::string& name : kinds_to_choose()) {
      const auto kind = parse_name<SpanKind>(name);
      const bool is_wanted = options_.kinds.empty() || std::ranges::count(options_.kinds, kind) != 0;
      if (is_wanted && has_events_for(kind, recording.events())) recorded.push_back(name);
    }
    if (recorded.empty()) refuse(report);
    note("the events for " + join(recorded, ", ") + " spans were recorded, and show none");
  }

  [[noreturn]] void refuse(const LatencyReport& report) const {
    warn_of_pass(report);
    if (options_.kinds.empty()) note("for system calls: " + how_to_record(SpanKind::syscall));
    const SpanKind kind = options_.kinds.empty() ? SpanKind::blocked : options_.kinds.front();
    throw Error(ErrorCode::invalid_argument,
                "the recording has no " + std::string(options_.kinds.empty() ? "waits" : name_of(kind)) +
                    (options_.kinds.empty() ? "" : " spans") + " to measure; record with: " + how_to_record(kind));
  }

  void give_warnings(const LatencyReport& report, const Recordings& recordings) const {
    tell(warnings_of(report));
    std::uint64_t unmeasured = 0;
    for (const auto& [cause, count] : report.unmeasured) unmeasured += count;
    if (is_csv_ && unmeasured != 0) warn(counted(unmeasured, "span") + " could not be measured; --json says why");

    std::uint64_t waits = 0;
    for (const LatencyRow& row : report.rows)
      waits += row.kind == SpanKind::blocked || row.kind == SpanKind::runnable ? row.count : 0;
    std::uint64_t unended = 0;
    for (const auto& [cause, count] : report.unmeasured) {
      const bool is_wait = cause.first == SpanKind::blocked || cause.first == SpanKind::runnable;
      unended += is_wait && (cause.second == SpanGap::no_end || cause.second == SpanGap::task_change) ? count : 0;
    }
    const Recording first = recordings.open_run(0);
    if (unended > waits / 20 && std::ranges::none_of(first.events(), has_switch_records)) {
      note("a recording of some processes shows their return to a CPU only with --switch-events: " +
           how_to_record(SpanKind::blocked));
    }
  }

  LatencyOptions options_;
  ReportStyle style_;
  std::optional<std::size_t> limit_;
  std::optional<std::size_t> longest_;
  bool histograms_ = false;
  bool is_json_ = false;
  bool is_csv_ = false;
  SymbolFlags symbols_;
};

}  // namespace

std::unique_ptr<Command> latency_command() { return std::make_unique<LatencyCommand>(); }

}  // namespace perfmill::cli
