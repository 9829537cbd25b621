#include <algorithm>

#include "definitions.hpp"
#include "perfmill/cache_lines.hpp"
#include "perfmill/call_tree.hpp"
#include "perfmill/flamegraph.hpp"

namespace perfmill::python {
namespace {

/// A result that no longer needs its recording.
struct Result {
  /// An empty format is Markdown.
  std::function<void(std::optional<ReportFormat>, std::size_t limit, const Output&)> write;
  Warnings warnings;
};

template <class Report>
Result result_of(Report report, Warnings warnings, const ReportStyle& style = {}) {
  const auto write = [style, kept = std::make_shared<const Report>(std::move(report))](
                         std::optional<ReportFormat> format, std::size_t limit, const Output& output) {
    ReportStyle chosen = style;
    chosen.format = format.value_or(ReportFormat::readable);
    chosen.limit = limit;
    if constexpr (std::is_same_v<Report, Diff>) {
      if (!format) return write_markdown(*kept, chosen, output);
    }
    write_report(*kept, chosen, output);
  };
  return {write, std::move(warnings)};
}

/// For what has only two forms, and no limit.
Result result_of_texts(const std::function<void(TextFormat, const Output&)>& write, Warnings warnings) {
  std::string readable;
  std::string json;
  write(TextFormat::readable, appending_to(readable));
  write(TextFormat::json, appending_to(json));
  const auto repeat = [readable, json](std::optional<ReportFormat> format, std::size_t /*limit*/,
                                       const Output& output) {
    if (format == ReportFormat::csv) throw Error(ErrorCode::invalid_argument, "this result has no form in CSV");
    output(format == ReportFormat::json ? json : readable);
  };
  return {repeat, std::move(warnings)};
}

nb::object text_of_result(const Result& result, nb::handle form, nb::handle limit) {
  const std::string name = text_of(form);
  const std::optional<ReportFormat> format = name == "json"   ? ReportFormat::json
                                             : name == "csv"  ? ReportFormat::csv
                                             : name == "text" ? std::optional(ReportFormat::readable)
                                                              : std::nullopt;
  const auto rows = number_of<std::size_t>(limit);
  std::string text;
  without_gil([&] { result.write(format, rows, appending_to(text)); });
  return to_python(text);
}

Result make(const Handle& handle, const std::function<Result(const Recordings&)>& work) {
  Result result;
  handle.use_all([&](const Recordings& recordings) { result = work(recordings); });
  return result;
}

/// The rows that are asked for, and the profile that they need.
struct Query {
  explicit Query(const nb::dict& given)
      : rows{.inline_frames = nb::cast<bool>(given["inline"]),
             .symbols = list_of(given["functions"], text_of),
             .binaries = list_of(given["binaries"], text_of)},
        profile(pass_options_of<ProfileOptions>(given)) {
    for (const std::string& key : list_of(given["sort"], text_of)) add_key(key);
    rows.threads = profile.threads;
    profile.split_unnamed = nb::cast<bool>(given["split_unnamed"]);
    if (given.contains("time_quantum_ns")) profile.time_quantum_ns = number_of<std::uint64_t>(given["time_quantum_ns"]);
    profile = profile_options_for(rows, profile);
  }

  void add_key(const std::string& name) {
    for (std::uint8_t number = 0; ReportKey{number} != ReportKey::values; ++number) {
      if (name_of(ReportKey{number}) == name) return rows.keys.push_back(ReportKey{number});
    }
    rows.keys.push_back(ReportKey::values);
    profile.sample_keys.push_back(name);
  }

  Profile build(const Recordings& recordings) const {
    for (const std::string& key : profile.sample_keys) {
      const auto has_key = [&](const Event& event) { return has_sample_key(event, key); };
      std::size_t run = 0;
      while (run < recordings.runs().size() && std::ranges::none_of(recordings.open_run(run).events(), has_key)) ++run;
      if (run == recordings.runs().size())
        throw Error(ErrorCode::invalid_argument,
                    "no sample has '" + key + "' to sort by; help() of report() lists the keys");
    }
    return build_profile(recordings, profile);
  }

  /// `report(profile)` gives the tables.
  Result answer(const Handle& handle, const auto& report, const ReportStyle& style = {}) const {
    return make(handle, [&](const Recordings& recordings) {
      const Profile built = build(recordings);
      return result_of(report(built), warnings_of(built, profile), style);
    });
  }

  ReportOptions rows;
  ProfileOptions profile;
};

/// The recording is not at fault if the selection left nothing of it.
[[noreturn]] void refuse_for_lack(const Statistics& statistics, const std::string& lack) {
  if (statistics.mismatch) throw Error(ErrorCode::invalid_argument, "no sample matches the selection");
  throw Error(ErrorCode::unsupported, lack);
}

CostOrder cost_order_of(const nb::dict& given) {
  return nb::cast<bool>(given["children"]) ? CostOrder::total : CostOrder::self;
}

Result costs(const Handle& handle, const nb::dict& given) {
  Query query(given);
  const CostOrder order = cost_order_of(given);
  if (totals_suffice(query.rows) && !query.profile.wants_waits()) {
    query.profile.stacks = false;
    query.profile.totals = true;
  }
  return query.answer(handle, [&](const Profile& profile) { return report_costs(profile, query.rows, order); },
                      {.order = order});
}

Result trees(const Handle& handle, const nb::dict& given) {
  Query query(given);
  query.profile.stacks = true;
  const CostOrder order = cost_order_of(given);
  const TreeOptions tree{.mode = named<TreeMode>(given["mode"]),
                         .order = named<TreeOrder>(given["order"]),
                         .threshold = number_of<double>(given["threshold"]),
                         .limit = number_of<std::size_t>(given["limit"])};
  const auto report = [&](const Profile& profile) {
    const auto has_stack = [](const Profile::Stack& stack) { return stack.end != StackEnd::not_recorded; };
    if (!profile.stacks.empty() && std::ranges::none_of(profile.stacks, has_stack))
      throw Error(ErrorCode::unsupported, "no sample has a stack; record with -g or --call-graph dwarf");
    return report_trees(profile, query.rows, tree, order);
  };
  return query.answer(handle, report, {.order = order});
}

Result calls(const Handle& handle, const nb::dict& given) {
  const Query query(given);
  const std::string function = text_of(given["function"]);
  return query.answer(handle, [&](const Profile& profile) { return report_calls(profile, function, query.rows); });
}

Result branches(const Handle& handle, const nb::dict& given) {
  Query query(given);
  query.profile.stacks = false;
  query.profile.branches = true;
  return query.answer(handle, [&](const Profile& profile) {
    if (profile.branches.empty()) refuse_for_lack(profile.statistics, "no sample has branches; record with -b");
    return report_branches(profile, query.rows);
  });
}

/// Arm SPE's other events would only repeat some of the accesses.
void prefer_memory_event(const Recordings& recordings, Selection& selection) {
  const Recording first = recordings.open_run(0);
  const bool is_decoded = std::ranges::any_of(first.events(), &Event::is_decoded);
  if (selection.events.empty() && is_decoded && first.find_event("memory")) selection.events = {"memory"};
}

Result memory(const Handle& handle, const nb::dict& given) {
  Query query(given);
  query.profile.stacks = false;
  query.profile.accesses = true;
  handle.use_all([&](const Recordings& recordings) { prefer_memory_event(recordings, query.profile.selection); });
  return query.answer(handle, [&](const Profile& profile) {
    const auto tells_something = [](const Profile::Access& access) {
      return access.latency || access.source.operation().bits() > static_cast<unsigned>(MemoryOperation::not_available);
    };
    if (std::ranges::none_of(profile.accesses, tells_something))
      refuse_for_lack(profile.statistics, "no sample has a data source; record with `perf mem record`");
    return report_memory(profile, query.rows);
  });
}

Result cache_lines(const Handle& handle, const nb::dict& given) {
  auto options = pass_options_of<SharedLineOptions>(given);
  options.temp_directory = text_of(given["temp_directory"]);
  return make(handle, [&](const Recordings& recordings) {
    prefer_memory_event(recordings, options.selection);
    SharedLines lines = find_shared_lines(recordings, options);
    if (lines.accesses == 0) {
      refuse_for_lack(lines.statistics,
                      "no sample is a load or store with an address; record with `perf mem record --sample-cpu`");
    }
    Warnings warnings = warnings_of(lines.statistics, lines.symbols, lines.late_records);
    return result_of(std::move(lines), std::move(warnings));
  });
}

Result latency(const Handle& handle, const nb::dict& given) {
  const LatencyOptions options{.spans = pass_options_of<SpanOptions>(given),
                               .kinds = list_of(given["kinds"], named<SpanKind>),
                               .keys = list_of(given["sort"], named<LatencyKey>),
                               .longest = number_of<std::size_t>(given["longest"])};
  return make(handle, [&](const Recordings& recordings) {
    LatencyReport report = report_latency(recordings, options);
    Warnings warnings = warnings_of(report);
    if (report.rows.empty() && report.unmeasured.empty() && options.spans.selection.is_everything()) {
      warnings.push_back(
          {"there are no such spans: either none occurred, or the recording has neither --switch-events "
           "nor the tracepoints that begin and end them"});
    }
    return result_of(std::move(report), std::move(warnings));
  });
}

Result annotate(const Handle& handle, const nb::dict& given) {
  auto options = source_options_of<AnnotateOptions>(given);
  options.functions = list_of(given["functions"], text_of);
  options.binaries = list_of(given["binaries"], text_of);
  options.intel_syntax = nb::cast<bool>(given["intel_syntax"]);
  AnnotationStyle style{.limit = number_of<std::size_t>(given["limit"]), .skips_missing = options.functions.empty()};
  return make(handle, [&](const Recordings& recordings) {
    Annotator annotator(recordings, options);
    const auto write = [&](TextFormat format, const Output& output) {
      style.format = format;
      write_annotations(annotator, style, output);
    };
    return result_of_texts(write, warnings_of(annotator.profile(), {}));
  });
}

Result doctor(const Handle& handle, const nb::dict& given) {
  auto options = pass_options_of<ProfileOptions>(given);
  options.symbols.inline_frames = false;
  const std::vector<FindingKind> ignored = list_of(given["ignore"], named<FindingKind>);
  return make(handle, [&](const Recordings& recordings) {
    const Profile profile = build_profile(recordings, options);
    std::vector<Finding> findings = diagnose(recordings, profile);
    std::erase_if(findings, [&](const Finding& finding) { return std::ranges::count(ignored, finding.kind) != 0; });
    // The findings tell of all else.
    return result_of_texts([&](TextFormat format, const Output& output) { write_findings(findings, format, output); },
                           warnings_of({.mismatch = profile.statistics.mismatch}, {}, profile.late_records));
  });
}

/// One run of a diff. Each is read by itself, so that no thread waits for two recordings at once.
struct Side {
  Profile profile;
  Warnings warnings;
};

Side side_of(const Handle& handle, const nb::dict& given) {
  const Query query(given);
  Side side;
  handle.use_all([&](const Recordings& recordings) { side.profile = query.build(recordings); });
  side.warnings = warnings_of(side.profile, query.profile);
  return side;
}

/// Takes the sides' profiles.
Result diff(const nb::list& before, const nb::list& after, const nb::dict& given) {
  const auto take = [](nb::handle side) { return std::move(nb::cast<Side&>(side).profile); };
  const std::vector<Profile> earlier = list_of<Profile>(before, take);
  const std::vector<Profile> later = list_of<Profile>(after, take);
  const Query query(given);
  const ReportStyle style{.threshold = number_of<double>(given["threshold"])};
  Diff result;
  without_gil([&] { result = diff_runs(earlier, later, query.rows); });
  Warnings warnings = warnings_of(result);
  return result_of(std::move(result), std::move(warnings), style);
}

FlameGraphInput flamegraph(const Handle& handle, const nb::dict& given) {
  const auto options = source_options_of<AnnotateOptions>(given);
  const bool with_code = nb::cast<bool>(given["code"]);
  FlameGraphInput input;
  handle.use_all([&](const Recordings& recordings) { input = read_flamegraph(recordings, options, with_code); });
  input.name = text_of(given["name"]);
  return input;
}

nb::object draw(const FlameGraphInput& input, const FlameGraphInput* baseline, const nb::dict& given) {
  const FlameGraphOptions options{.baseline = baseline,
                                  .max_frames = number_of<std::uint32_t>(given["max_frames"]),
                                  .threads = number_of<std::uint8_t>(given["threads"])};
  const auto write = nb::cast<bool>(given["svg"]) ? write_flamegraph_svg : write_flamegraph;
  std::string text;
  without_gil([&] { write(input, options, appending_to(text)); });
  return to_python(text);
}

}  // namespace

void define_reports(nb::module_& module) {
  nb::class_<Result>(module, "Result").def("text", text_of_result).def("warnings", [](const Result& result) {
    return to_python(result.warnings);
  });
  nb::class_<Side>(module, "Side")
      .def("is_empty", [](const Side& side) { return side.profile.entries.empty(); })
      .def("warnings", [](const Side& side) { return to_python(side.warnings); });
  nb::class_<FlameGraphInput>(module, "Graph")
      .def("draw", draw, nb::arg().none(), nb::arg())
      .def("warnings", [](const FlameGraphInput& input) {
        return to_python(warnings_of(input.profile.statistics, input.profile.symbols, input.profile.late_records));
      });
  module.def("costs", costs).def("trees", trees).def("calls", calls).def("branches", branches).def("memory", memory);
  module.def("cache_lines", cache_lines).def("latency", latency).def("annotate", annotate).def("doctor", doctor);
  module.def("side", side_of).def("diff", diff).def("flamegraph", flamegraph);
}

}  // namespace perfmill::python
