// Goes through spans, latencies, timelines, the page, pack and profiles for compilers: spans_tour
#include <string>

#include "perfmill/firefox.hpp"
#include "perfmill/flamegraph.hpp"
#include "perfmill/latency.hpp"
#include "perfmill/output_file.hpp"
#include "perfmill/pack.hpp"
#include "perfmill/perfetto.hpp"
#include "perfmill/pgo.hpp"
#include "perfmill/script.hpp"
#include "perfmill/tables.hpp"
#include "perfmill/tool_records.hpp"
#include "perfmill/warnings.hpp"
#include "show.hpp"

using namespace perfmill;

const std::string kSched = "recordings/x86_64-sched.data";
const std::string kSpin = "recordings/x86_64-callgraph-fp.data";
const SymbolOptions kSymbols{.symfs = "symbols/x86_64"};
const Output kDiscard = [](std::string_view) {};

Recordings one(const std::string& path) { return Recordings(Recording::open(path)); }

void spans() {
  const auto take = [](const Span& span, const Recordings::Run& run) {
    if (span.kind != SpanKind::blocked || span.duration_ns < 100'000'000) return;
    const SpanThread& thread = span.thread;
    show("span", run.name, span.name, span.begin_ns, span.duration_ns, span.cpu, span.detail, span.state, span.error,
         span.address, span.is_idle, span.is_sum);
    show("thread", thread.pid, thread.tid, thread.comm, thread.stack.addresses.size(), span.waker.value().tid);
  };
  const SpanSummary summary =
      find_spans(one(kSched), {.selection = {}, .symbols = kSymbols, .running = true, .threads = 1}, take);
  show("spans", summary.recorded_ns, summary.may_span_loss, summary.statistics.loss.total);
  use(summary.unmeasured.count({SpanKind::blocked, SpanGap::no_end}));
  show("kinds", SpanKind::blocked, SpanKind::runnable, SpanKind::syscall, SpanKind::lock, SpanKind::block_io,
       SpanKind::irq, SpanKind::probe, SpanKind::running);
  show("gaps", SpanGap::no_begin, SpanGap::no_end, SpanGap::loss, SpanGap::task_change, SpanGap::sampled);
}

void latencies() {
  const LatencyReport report = report_latency(
      one(kSched),
      {.spans = {.symbols = kSymbols}, .kinds = {SpanKind::blocked}, .keys = {LatencyKey::thread}, .longest = 1});
  const LatencyRow& row = report.rows.at(0);
  show("row", row.kind, row.name, row.detail, row.address, row.thread.tid, row.is_idle, row.count, row.total_ns,
       row.summed_ns, row.p50_ns, row.p99_ns, row.max_ns, row.errors.size(), row.histogram.begin()->first);
  const LongSpan& span = report.longest.at(0);
  const LatencyThread& waker = span.waker.value();
  show("longest", span.kind, span.name, span.detail, span.state, span.error, span.address, span.begin_ns,
       span.duration_ns, span.is_idle, span.file);
  show("waker", waker.pid, waker.tid, waker.comm, waker.host, waker.stack.size(), waker.own_frame,
       waker == span.thread);
  show("report", report.addresses.size(), report.blocked_without_waker, report.recorded_ns);
  show("keys", LatencyKey::name, LatencyKey::comm, LatencyKey::stack, LatencyKey::detail, LatencyKey::address);
  write_report(report, {}, kDiscard);
  write_report(report, {}, kDiscard, true);
}

void timelines() {
  const PerfettoSummary trace = write_perfetto(
      Recording::open(kSched), {.selection = {}, .symbols = kSymbols, .all_tracepoints = true, .threads = 1}, kDiscard);
  show("perfetto", trace.samples, trace.spans, trace.syscall_samples, trace.untimed_samples, trace.may_span_loss);

  const Recordings recordings = one(kSched);
  OutputFile file("profile.json.gz", {.replace = false, .sources = {}, .symbols = kSymbols, .recordings = recordings});
  const FirefoxSummary profile = write_firefox(
      recordings,
      {.selection = {}, .symbols = kSymbols, .gzip = true, .max_markers = 1, .max_bytes = 1'000'000, .threads = 1},
      file.output());
  file.finish();
  show("firefox", profile.samples, profile.untimed_samples, profile.marked_spans, profile.unmarked_spans,
       profile.longest_unmarked_ns, profile.may_span_loss);
}

void page() {
  const FlameGraphInput waits = read_flamegraph(one(kSched), {.symbols = kSymbols});
  const FlameGraphInput spin = read_flamegraph(one(kSpin), {.symbols = kSymbols, .functions = {"leaf_mix"}}, true);
  const FlameGraphInput copy{
      .name = "spin", .profile = spin.profile, .findings = spin.findings, .longest = spin.longest, .code = spin.code};
  std::string svg;
  write_flamegraph_svg(copy, {.max_frames = 100, .threads = 1}, [&](std::string_view text) { svg += text; });
  show("page", waits.longest.at(0).thread.comm, waits.code.has_value(), copy.code.value().at(0).function.name,
       svg.substr(0, 4));
}

void packing() {
  const PackSummary summary = pack(Recording::open(kSpin), "packed.data",
                                   {.selection = {},
                                    .symbols = kSymbols,
                                    .code = true,
                                    .map_source_path = [](const std::string& path) { return path; },
                                    .source_directories = {"inputs"},
                                    .for_perf = std::nullopt,
                                    .write = {.replace = true},
                                    .threads = 1});
  show("pack", summary.functions, summary.missing_sources.at(0), summary.late_records, kPackedStackDepth >= 1024);
  use(summary.written, summary.binaries, summary.addresses);
  const Profile profile = build_profile(Recording::open("packed.data"));
  const Report<CostRow> report = report_costs(profile, {.only_named = true});
  show("packed", report.sections.at(0).rows.at(0).label.symbol, report.sections[0].rows[0].self.samples);
}

void compilers() {
  for (const PgoFormat format : {PgoFormat::llvm_profgen, PgoFormat::bolt, PgoFormat::autofdo}) {
    const PgoSummary summary =
        write_pgo_profiles(one("inputs/branches-and-memory.data"), format, "profiles",
                           {.selection = {}, .symbols = kSymbols, .replace = true, .threads = 1});
    const PgoBinary& binary = summary.binaries.at(0);
    show("binary", binary.path, binary.build_id.size(), binary.file, binary.problem.empty(), binary.branches,
         binary.ranges, binary.impossible_ranges, binary.samples);
    show("pgo", summary.samples, summary.unused_samples, summary.branches_elsewhere, summary.samples_elsewhere,
         summary.late_records, summary.statistics.loss.total);
  }
}

void warnings() {
  const ProfileOptions options = profile_options_for({.keys = {ReportKey::cpu}}, {.symbols = kSymbols});
  show("options", options.by_cpu, options.stacks, options.wants_waits(), ProfileOptions{.off_cpu = true}.wants_waits());
  const Profile profile = build_profile(Recording::open("recordings/x86_64-lost.data"), options);
  const auto tells_of_loss = [](const Warnings& warnings) {
    for (const Warning& warning : warnings) {
      use(warning.details);
      if (warning.kind == Warning::Kind::loss) return !warning.message.empty();
    }
    return false;
  };
  show("loss", tells_of_loss(warnings_of(profile, options)), tells_of_loss(warnings_of(profile.statistics, {}, 0)),
       tells_of_loss(warnings_of(SpanSummary())));
  use(warnings_of(AuxtraceKind::intel_pt), warnings_of(Diff()), warnings_of(FirefoxSummary()),
      warnings_of(PerfettoSummary()), warnings_of(PackSummary()), warnings_of(PgoSummary()),
      warnings_of(ScriptSummary()), warnings_of(TableSummary()));
  use(Warning::Kind::other, Warning::Kind::names, Warning::Kind::stacks, Warning::Kind::note);
}

void table() {
  const TableOptions options{
      .table = Table::spans, .batch_rows = 1000, .span_kinds = {SpanKind::blocked}, .plain_names = true};
  const TableSummary summary{};
  show("table", options.table);
  use(summary.unmeasured_spans, summary.may_span_loss, summary.undecoded_trace);
}

int main() {
  use(script_field_names());
  use(SpanOptions(), LatencyOptions(), PerfettoOptions(), FirefoxOptions(), PackOptions(), PgoOptions());
  for (const auto step : {spans, latencies, timelines, page, packing, compilers, warnings, table}) step();
}
