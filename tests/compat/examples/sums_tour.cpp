// Goes through sites, selections, several recordings, trees, comparisons, annotation and cache lines: sums_tour
#include <array>
#include <memory>
#include <string>
#include <vector>

#include "perfmill/annotate.hpp"
#include "perfmill/cache_lines.hpp"
#include "perfmill/call_tree.hpp"
#include "perfmill/ctf.hpp"
#include "perfmill/doctor.hpp"
#include "perfmill/dump.hpp"
#include "perfmill/metadata.hpp"
#include "perfmill/sample_pass.hpp"
#include "show.hpp"

using namespace perfmill;

const std::string kSpin = "recordings/x86_64-callgraph-fp.data";
const std::string kMixed = "recordings/x86_64-mixed.data";
const SymbolOptions kSymbols{.symfs = "symbols/x86_64",
                             .source_lines = true,
                             .max_stack = 127,
                             .on_download =
                                 [](const DownloadProgress& now) {
                                   use(now.binary, now.is_debug_file, now.bytes, now.total_bytes);
                                   return true;
                                 },
                             .complete_packed_names = false};
const Output kPrint = [](std::string_view text) { std::cout << text; };

void sites() {
  NamedSamples samples = Recording::open(kSpin).samples({.symbols = kSymbols});
  for (const NamedSample& sample : samples) {
    const SiteAddress where = sample.site();
    const Site& site = *where.site;
    if (site.symbol != "leaf_static") continue;
    const SiteStack stack = sample.sites();
    show("site", site.binary->name, site.offset, site.linked_address, site.symbol_offset, site.has_dwarf,
         site.cpu_mode == CpuMode::user, site.frames.back().start_line, stack.addresses[1].site->symbol, stack.end);
    const SiteId id = where.id;
    const FunctionId function = site.function_id;
    show("same", id == site.id, sample.site_at(where.address).id == id,
         sample.site_at(where.address, CpuMode::user).site->function_id == function);
    use(sample.thread().process_number);
    break;
  }
  NamedSamples all = Recording::open("recordings/x86_64-group-leader.data").samples();
  show("samples", std::ranges::distance(all.begin(), all.end()));
}

void workers() {
  struct Counter : SampleWorker {
    explicit Counter(std::array<std::size_t, 2>& sums) : sums(sums) {}
    void prepare(const SampleBatch& batch) override { sums[0] += batch.records().size(); }
    void commit(const SampleBatch& batch) override {
      for (const std::uint32_t index : batch.selected()) sums[1] += batch.thread(index).name == "worker-2";
    }
    std::array<std::size_t, 2>& sums;
  };
  std::array<std::size_t, 2> sums{};
  const PassSummary summary = process_samples(Recording::open(kSpin), {.symbols = kSymbols}, 2,
                                              [&] { return std::make_unique<Counter>(sums); });
  show("workers", sums[0], sums[1], summary.late_records, summary.damage.size());
  use(summary.symbols.walked_stacks, BinaryStatus::incomplete, BinaryStatus::unreadable, BinaryStatus::unverified);
  for (const BrokenWalks& walks : summary.symbols.broken_walks) use(walks.name, walks.kind, walks.stacks);
}

void selections() {
  const Recording recording = Recording::open(kMixed);
  Selection selection{.events = {}, .time_ranges = {{.first = 0}}, .time_percentages = {{.first = 0, .last = 10}}};
  selection.add_times("10%/2");
  const PercentRange added = selection.time_percentages.back();
  show("times", selection.narrows_time(), added.first, added.last);

  Reader reader = recording.records({.selection = {.pids = {1}}, .threads = 2});
  for (const Record& record : reader) use(record);
  const Mismatch mismatch = reader.mismatch().value();
  const Mismatch::Filter& filter = mismatch.filters.at(0);
  const Mismatch::Value& value = filter.values.at(0);
  show("mismatch", mismatch.samples, mismatch.sample_times.first, filter.field == Mismatch::Field::pid, filter.matches,
       filter.other_samples, value.text, value.name, value.samples);
  using enum Mismatch::Field;
  use(time, tid, comm, cpu, event, DumpSummary().mismatch, CtfSummary().late_records);
}

void opening() {
  show("starts", starts_a_recording("PERFILE2"), starts_a_recording(""), Feature::perfmill_names);
  check_itrace("M");
  const Recording decoded = Recording::open("inputs/arm-spe.data", {.decodes_trace = true, .itrace = "M"});
  const Recording stored = Recording::open("inputs/arm-spe.data", {.decodes_trace = false});
  show("trace", decoded.events().back().name(), decoded.events().back().is_decoded(),
       decoded.undecoded_trace().has_value(), stored.undecoded_trace().has_value());
}

void several() {
  const std::vector<std::string> paths{kMixed, "recordings/arm64-mixed.data", kMixed};
  const Recordings recordings = Recordings::open(paths, {.strict = false});
  recordings.for_each([](const Recording& recording, const Recordings::Run& run) {
    show("run", run.name, run.files.size(), run.host, recording.events().size());
    use(run.damage, run.records_read, run.undecoded_trace);
  });
  for (const Recordings::LeftOut& file : recordings.left_out()) {
    show("left out", file.path, file.is_duplicate, file.reason.empty());
  }
  show("runs", recordings.runs().size(), has_sample_key(recordings.open_run(0).events()[0], "prev_comm"),
       collect_statistics(recordings, {.pids = {1}}).mismatch.has_value());

  const Profile profile = build_profile(recordings, {.selection = {.events = {"sched:sched_switch"}},
                                                     .symbols = kSymbols,
                                                     .threads = 2,
                                                     .by_thread = false,
                                                     .split_unnamed = true,
                                                     .sample_keys = {"file"},
                                                     .time_quantum_ns = 1'000'000,
                                                     .waits_at_callers = false});
  const Report<CostRow> report = report_costs(profile, {.keys = {ReportKey::values}});
  for (const CostRow& row : report.sections.at(0).rows) {
    const KeyValue& value = row.label.values.at(0);
    show("value", report.sample_keys.at(0), std::get<std::string>(value), row.self.samples);
  }
  use(diagnose(recordings, profile), profile.sample_keys, profile.threads[0].values, profile.threads[0].host,
      profile.events[0].is_wall_clock, profile.sites[0].linked_address, profile.sites[0].unnamed_start,
      profile.sites[0].lines[0].start_line);
}

void reports() {
  const Profile profile = build_profile(Recording::open(kSpin), {.symbols = kSymbols});
  const ReportOptions leaf{.keys = {ReportKey::srcfile, ReportKey::vaddr},
                           .threads = 1,
                           .symbols = {"leaf_mix"},
                           .binaries = {"spin"},
                           .only_named = true};
  const Report<CostRow> costs = report_costs(profile, leaf);
  show("vaddr", costs.sections.at(0).rows.at(0).label.vaddr);
  write_report(costs,
               {.format = ReportFormat::csv,
                .limit = 1,
                .threshold = std::nullopt,
                .least_share = 0.1,
                .order = CostOrder::self,
                .full_names = true,
                .full_paths = true,
                .periods = true,
                .headings = true,
                .separator = ""},
               kPrint);

  const CallTrees trees = report_trees(
      profile, {.symbols = {"leaf_mix"}},
      {.mode = TreeMode::graph, .order = TreeOrder::callee, .threshold = 0.25, .samples = CostOrder::self, .limit = 1},
      CostOrder::self);
  const TreeRow& row = trees.sections.at(0).rows.at(0);
  show("tree", trees.options.mode, trees.options.order, row.self.samples, row.is_pruned);
  for (const CallNode& node : row.tree) {
    show("node", node.depth, trees.functions[node.function].symbol, node.cost.samples, node.ending.samples);
  }
  show("modes", TreeMode::fractal, TreeMode::flat, TreeMode::folded, TreeOrder::caller);
  write_report(trees, {}, [](std::string_view) {});

  const std::vector before(
      2, build_profile(Recording::open("recordings/x86_64-callgraph-fp-perf61.data"), {.symbols = kSymbols}));
  const Diff diff = diff_runs(before, {&profile, 1}, {.threads = 1});
  show("diff", diff.runs_before, diff.runs_after, diff.sample_keys.size(), has_regression(diff, 0.05),
       diff.sections.at(0).whole.is_regression(1000));
  write_markdown(diff, {.threshold = 0.05}, [](std::string_view) {});
}

void annotation() {
  Annotator annotator(Recording::open(kSpin),
                      {.selection = {},
                       .symbols = kSymbols,
                       .functions = {"leaf_static"},
                       .binaries = {"spin"},
                       .map_source_path = [](const auto&) { return "symbols/sources/spin.c.txt"; },
                       .source_directories = {"inputs"},
                       .intel_syntax = true,
                       .threads = 1});
  const SampledFunction& function = annotator.functions().at(0);
  show("function", annotator.profile().events[function.event].name, function.name, function.binary, function.samples,
       function.period);
  const Annotation code = annotator.annotate(0);
  show("code", code.function.name, code.start, code.code.size(), code.remarks.size());
  const Annotation::File& file = code.files.at(0);
  show("file", file.path, file.read_from);
  use(file.is_newer);
  for (const Annotation::Line& line : code.lines) {
    if (line.samples == 0) continue;
    show("line", line.file, line.line, line.text, line.samples, line.period, line.total_samples, line.total_period);
  }
  for (const Annotation::Instruction& each : code.instructions) {
    if (!each.target) continue;
    const Annotation::Target& target = *each.target;
    const Annotation::Origin& origin = code.origins[each.origin];
    const Annotation::Index line = origin.line;
    show("jump", each.address, each.size, each.text.substr(0, 1), each.samples, each.period, target.address,
         target.name, target.offset, code.lines[line].line, origin.inlined_function, origin.caller == Profile::kNone);
  }

  Annotator all(Recordings(Recording::open(kSpin)), {.symbols = kSymbols});
  std::string json;
  write_annotations(all,
                    {.format = TextFormat::json,
                     .limit = 1,
                     .least_share = 0.1,
                     .skips_missing = true,
                     .source = true,
                     .instructions = true,
                     .folds = true,
                     .bytes = false,
                     .full_paths = false,
                     .full_names = false,
                     .sample_counts = false,
                     .periods = false,
                     .shares_of_event = false,
                     .shares_of_samples = false},
                    [&](std::string_view text) { json += text; });
  show("annotated", json.find("leaf_mix") != json.npos, json.find("leaf_static") != json.npos);
}

void cache_lines() {
  const SharedLines shared =
      find_shared_lines(Recordings(Recording::open("inputs/arm-spe.data")),
                        {.selection = {}, .symbols = kSymbols, .limit = 0, .threads = 1, .temp_directory = "."});
  const SharedLine& line = shared.lines.at(0);
  const AccessCounts& counts = line.counts;
  const SharedLine::Access& access = line.accesses.at(0);
  show("shared", shared.accesses, shared.late_records, line.address, line.pid, line.file, line.is_false_sharing);
  show("counts", counts.loads, counts.stores, counts.contended, counts.timed, counts.latency, counts.cpus.to_string(),
       counts.tids.at(0));
  show("access", access.offset, access.code.dso, access.counts.loads);
  write_report(shared, {}, [](std::string_view) {});
}

int main() {
  use(TreeOptions(), AnnotateOptions(), AnnotationStyle());
  use(KeyValue(std::monostate()), KeyValue(std::int64_t{-1}), KeyValue(std::uint64_t{1}));
  for (const auto step : {sites, workers, selections, opening, several, reports, annotation, cache_lines}) step();
}
