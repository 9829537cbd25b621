#include "export/firefox/processed_format.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/escape.hpp"

namespace perfmill::exporting::firefox {
namespace {

/// In the order of Category. The grey one is the profiler's default.
constexpr std::string_view kCategories = R"("categories":[{"name":"Other","color":"grey","subcategories":["Other"]},)"
                                         R"({"name":"User","color":"yellow","subcategories":["Other"]},)"
                                         R"({"name":"Kernel","color":"orange","subcategories":["Other"]},)"
                                         R"({"name":"JIT","color":"green","subcategories":["Other"]},)"
                                         R"({"name":"Blocked","color":"blue","subcategories":["Other"]},)"
                                         R"({"name":"Runnable","color":"purple","subcategories":["Other"]},)"
                                         R"({"name":"Loss","color":"red","subcategories":["Other"]}],)";

constexpr std::string_view kMarkerSchemas =
    R"("markerSchema":[{"name":"Span","display":["marker-chart","marker-table","timeline-overview"],)"
    R"("chartLabel":"{marker.data.name}","tooltipLabel":"{marker.name} {marker.data.name}",)"
    R"("tableLabel":"{marker.data.name} {marker.data.detail} {marker.data.error}","fields":[)"
    R"({"key":"name","label":"Name","format":"unique-string"},)"
    R"({"key":"detail","label":"Detail","format":"unique-string"},)"
    R"({"key":"state","label":"State","format":"unique-string"},)"
    R"({"key":"error","label":"Error","format":"unique-string"},)"
    R"({"key":"waker","label":"Woken by","format":"unique-string"},)"
    R"({"key":"address","label":"Address","format":"string"},)"
    R"({"key":"cpu","label":"CPU","format":"integer"},)"
    R"({"key":"stackOf","label":"Stack of","format":"string"}]},)"
    R"({"name":"Gap","display":["marker-chart","marker-table","timeline-overview"],)"
    R"("chartLabel":"{marker.data.lost}{marker.data.event}","tableLabel":"{marker.data.lost}{marker.data.event}",)"
    R"("fields":[{"key":"lost","label":"Lost records","format":"integer"},)"
    R"({"key":"event","label":"Event","format":"unique-string"},)"
    R"({"key":"cpu","label":"CPU","format":"integer"}]}],)";

void put(std::string& out, std::uint64_t number) { base::append_decimal(out, number); }

void put_index(std::string& out, Index index, std::string_view none = "null") {
  if (index == kNone) {
    out += none;
  } else {
    put(out, index);
  }
}

/// Exact, and without needless zeros.
void put_milliseconds(std::string& out, std::uint64_t nanoseconds) {
  constexpr std::uint64_t kMillion = 1'000'000;
  put(out, nanoseconds / kMillion);
  if (nanoseconds % kMillion == 0) return;
  const std::size_t point = out.size();
  put(out, kMillion + nanoseconds % kMillion);
  out[point] = '.';
  while (out.back() == '0') out.pop_back();
}

void put_member(std::string& out, std::string_view key, Index index) {
  if (index != kNone) put(out.append(",\"").append(key).append("\":"), index);
}

std::string json_string(std::string_view text) {
  std::string out;
  base::append_json_string(out, text);
  return out;
}

std::uint64_t since(std::uint64_t origin, std::uint64_t time) { return time - std::min(origin, time); }

/// An object of arrays, one for each column.
template <class Row>
class Table {
 public:
  Table(Document& document, std::string_view key, std::span<const Row> rows) : document_(document), rows_(rows) {
    document.add(fmt::format(R"("{}":{{"length":{})", key, rows.size()));
  }

  /// `spell(out, row)` is given the row within its array.
  Table& column(std::string_view key, auto spell) {
    document_.add(",");
    document_.add_array(key, rows_.size(),
                        [spell, rows = rows_.data()](std::string& out, std::size_t row) { spell(out, rows[row]); });
    return *this;
  }
  Table& indexes(std::string_view key, auto member, std::string_view none = "null") {
    return column(key, [member, none](std::string& out, const Row& row) { put_index(out, row.*member, none); });
  }
  /// Columns that have this value in every row.
  Table& constant(std::initializer_list<std::string_view> keys, std::string_view value) {
    for (const std::string_view key : keys)
      column(key, [value](std::string& out, const Row& /*row*/) { out += value; });
    return *this;
  }
  void close(std::string_view rest = "},") { document_.add(rest); }

 private:
  Document& document_;
  std::span<const Row> rows_;
};

class Layout {
 public:
  Layout(const Timeline& timeline, Document& document) : timeline_(timeline), code_(timeline.code), out_(document) {}

  void add_meta(const FirefoxSummary& summary) {
    const Run& run = timeline_.runs.front();
    const Metadata& metadata = run.metadata;
    std::string text = R"({"meta":{"version":36,"preprocessedProfileVersion":70,"importedFrom":"perfmill",)"
                       R"("symbolicated":true,"symbolicationNotSupported":true,"sourceCodeIsNotOnSearchfox":true,)"
                       R"("usesOnlyOneStackType":true,"processType":0,"stackwalk":1,"pausedRanges":[],)"
                       R"("sampleUnits":{"time":"ms","eventDelay":"ms","threadCPUDelta":"ns"},"interval":)";
    put_milliseconds(text, interval());
    text += R"(,"startTime":)";
    const std::optional<ClockData>& clock = metadata.clock_data;
    put_milliseconds(text, clock && run.first != 0 ? clock->wall_ns + run.first - clock->clock_ns : 0);
    std::uint64_t length = 0;
    for (const Run& each : timeline_.runs) length = std::max(length, each.last - each.first);
    put_milliseconds(text += R"(,"profilingStartTime":0,"profilingEndTime":)", length + interval());
    const auto add_text = [&text](std::string_view key, const std::optional<std::string>& value) {
      if (value) text += fmt::format(R"(,"{}":{})", key, json_string(*value));
    };
    add_text("product", run.name);
    add_text("abi", metadata.arch);
    add_text("CPUName", metadata.cpu_description);
    if (metadata.os_release) add_text("oscpu", "Linux " + *metadata.os_release);
    if (!metadata.command_line.empty()) add_text("arguments", fmt::to_string(fmt::join(metadata.command_line, " ")));
    out_.add(text + ',');
    out_.add(kCategories);
    out_.add(kMarkerSchemas);
    add_remarks(summary);
    out_.add("},");
  }

  void add_libraries() {
    out_.add_array("libs", code_.libraries.size(), [&code = code_](std::string& out, std::size_t row) {
      const CodeTables::Library& library = code.libraries[row];
      out += fmt::format(
          R"({{"arch":"","name":{0},"path":{1},"debugName":{0},"debugPath":{1},"breakpadId":"","codeId":{2}}})",
          json_string(code.strings[library.name]), json_string(code.strings[library.path]),
          library.build_id.empty() ? "null" : json_string(library.build_id));
    });
  }

  void add_shared() {
    using Frame = CodeTables::Frame;
    using Function = CodeTables::Function;
    using Stack = CodeTables::Stack;
    out_.add(R"(,"shared":{)");
    Table<Stack>(out_, "stackTable", code_.stacks)
        .indexes("frame", &Stack::frame)
        .column("prefixOffset",
                [first = code_.stacks.data()](std::string& out, const Stack& row) {
                  put(out, row.caller == kNone ? 0 : static_cast<Index>(&row - first) - row.caller);
                })
        .close();
    Table<Frame>(out_, "frameTable", code_.frames)
        .indexes("func", &Frame::function)
        .indexes("nativeSymbol", &Frame::inlined_into)
        .indexes("inlineDepth", &Frame::inline_depth)
        .column("line", [](std::string& out, const Frame& row) { put_index(out, row.line != 0 ? row.line : kNone); })
        .column("category", [](std::string& out, const Frame& row) { put(out, static_cast<Index>(row.category)); })
        .constant({"address", "lib"}, "-1")
        .constant({"subcategory", "innerWindowID"}, "0")
        .constant({"column", "originalLocation"}, "null")
        .close();
    Table<Function>(out_, "funcTable", code_.functions)
        .indexes("name", &Function::name)
        .indexes("resource", &Function::library, "-1")
        .indexes("source", &Function::source)
        .constant({"isJS", "relevantForJS"}, "false")
        .constant({"lineNumber", "columnNumber", "originalLocation"}, "null")
        .close();
    Table<CodeTables::Library>(out_, "resourceTable", code_.libraries)
        .indexes("name", &CodeTables::Library::name)
        .constant({"type"}, "1")  // A library.
        .constant({"host"}, "null")
        .close();
    Table<Index>(out_, "nativeSymbols", code_.symbols)
        .column("name", [&code = code_](std::string& out, Index row) { put(out, code.functions[row].name); })
        .column("libIndex", [&code = code_](std::string& out, Index row) { put(out, code.functions[row].library); })
        .constant({"address", "functionSize"}, "null")
        .close();
    Table<Index>(out_, "sources", code_.sources)
        .column("filename", put)
        .constant({"startLine", "startColumn"}, "1")
        .constant({"id", "sourceMapURL", "content"}, "null")
        .close();
    out_.add(R"("sourceLocationTable":{"length":0,"source":[],"line":[],"column":[]},)");
    out_.add_array("stringArray", code_.strings.size(), [&code = code_](std::string& out, std::size_t row) {
      base::append_json_string(out, code.strings[row]);
    });
    out_.add("},");
  }

  void add_threads() {
    std::set<Index> events;
    for (const Thread& thread : timeline_.threads) {
      for (const Track& track : thread.tracks) events.insert(track.event);
    }
    std::vector<std::string> pids;
    std::unordered_map<std::int32_t, unsigned> pid_uses;
    for (const Process& process : timeline_.processes) pids.push_back(unique_id(process.pid, pid_uses));

    out_.add(R"("threads":[)");
    for (const Thread& thread : timeline_.threads) add_thread(thread, pids[thread.process], events.size() > 1);
    for (const Run& run : timeline_.runs) {
      // The profiler refuses a profile without threads.
      if (!run.gaps.empty() || !has_tracks_) add_gaps(run);
    }
    out_.add("]}\n");
  }

 private:
  /// The profiler takes equal ids for one thread or process, so later uses get `.1`, `.2` and so on.
  static std::string unique_id(std::int32_t id, std::unordered_map<std::int32_t, unsigned>& uses) {
    const unsigned earlier = uses[id]++;
    return earlier == 0 ? std::to_string(id) : fmt::format("{}.{}", id, earlier);
  }

  std::string in_run(const std::string& name, const Run& run) const {
    return timeline_.runs.size() > 1 ? name + " in " + run.name : name;
  }

  const EventLabel& label_of(Index event) const {
    static const EventLabel off_cpu{"off-cpu", true};
    return event == kOffCpu ? off_cpu : timeline_.events[event];
  }

  /// How wide the profiler draws a sample, in nanoseconds.
  std::uint64_t interval() const {
    constexpr std::uint64_t kWithoutClock = 1'000'000;
    for (const Thread& thread : timeline_.threads) {
      for (const Track& track : thread.tracks) {
        const std::uint64_t period = track.samples.back().weight;
        if (label_of(track.event).is_cpu_time && period != 0) return period;
      }
    }
    return kWithoutClock;
  }

  /// What a reader of the file must know, who has not seen the command's warnings.
  void add_remarks(const FirefoxSummary& summary) {
    std::vector<std::string> entries;
    const auto add = [&](std::string_view label, std::string_view value) {
      entries.push_back(
          fmt::format(R"({{"label":{},"format":"string","value":{}}})", json_string(label), json_string(value)));
    };
    const auto add_count = [&](std::string_view label, std::uint64_t count) {
      if (count != 0) add(label, std::to_string(count));
    };
    for (const Run& run : timeline_.runs) {
      constexpr std::uint64_t kSecond = 1'000'000'000;
      if (run.first != 0) add(in_run("Time 0", run), fmt::format("{}.{:09}", run.first / kSecond, run.first % kSecond));
    }
    add("Samples", std::to_string(summary.samples));
    add_count("Samples without a time", summary.untimed_samples);
    add_count("Lost records", summary.statistics.loss.total);
    add_count("Short spans without a marker", summary.unmarked_spans);
    for (const auto& [what, count] : summary.unmeasured)
      add_count(fmt::format("Unmeasured {} spans ({})", name_of(what.first), name_of(what.second)), count);
    if (!summary.statistics.is_complete) add("State", "unfinished or damaged");
    out_.add(fmt::format(R"("extra":[{{"label":"Recording","entries":[{}]}}])", fmt::join(entries, ",")));
  }

  void open_track(std::string_view name, std::string_view process_name, std::string_view pid, std::string_view tid,
                  bool is_main) {
    out_.add(fmt::format(
        R"({}{{"name":{},"processName":{},"pid":"{}","tid":"{}","isMainThread":{},"processType":"default",)"
        R"("processStartupTime":0,"processShutdownTime":null,"registerTime":0,"unregisterTime":null,)"
        R"("pausedRanges":[],"showMarkersInTimeline":true,)",
        std::exchange(has_tracks_, true) ? "," : "", json_string(name), json_string(process_name), pid, tid, is_main));
  }

  void add_thread(const Thread& thread, const std::string& pid, bool names_events) {
    const Process& process = timeline_.processes[thread.process];
    const std::uint64_t origin = timeline_.runs[process.run].first;
    const std::string name = thread.name.text.empty() ? fmt::format(":{}", thread.tid) : thread.name.text;
    const std::string fallback = thread.tid == process.pid ? name : fmt::format(":{}", process.pid);
    const std::string process_name =
        in_run(process.name.text.empty() ? fallback : process.name.text, timeline_.runs[process.run]);
    if (thread.tracks.empty() && !thread.markers.empty()) {
      open_track(name, process_name, pid, unique_id(thread.tid, tid_uses_), thread.tid == process.pid);
      add_samples({}, {}, origin);
      add_spans(thread.markers, origin);
    }
    for (const Track& track : thread.tracks) {
      const bool is_first = &track == thread.tracks.data();
      const EventLabel& label = label_of(track.event);
      const bool names_event = names_events || track.event == kOffCpu;
      // The profiler shows a main thread under its process's name, which would hide the event.
      open_track(names_event ? fmt::format("{} ({})", name, label.name) : name, process_name, pid,
                 unique_id(thread.tid, tid_uses_), thread.tid == process.pid && !names_event);
      add_samples(track.samples, label, origin);
      add_spans(is_first ? thread.markers : std::span<const SpanMarker>(), origin);
    }
  }

  void add_samples(std::span<const Track::Sample> samples, const EventLabel& label, std::uint64_t origin) {
    using Row = Track::Sample;
    Table<Row> table(out_, "samples", samples);
    table.indexes("stack", &Row::stack);
    table.column("timeDeltas", [first = samples.data(), origin](std::string& out, const Row& row) {
      put_milliseconds(out, since(&row == first ? origin : std::max(origin, (&row - 1)->time), row.time));
    });
    const auto put_weight = [](std::string& out, const Row& row) { put(out, row.weight); };
    if (!label.counts_nanoseconds) return table.column("weight", put_weight).close(R"(,"weightType":"samples"},)");
    table.column("weight", [](std::string& out, const Row& row) { put_milliseconds(out, row.weight); });
    // Without this column, the profiler draws a thread as busy all the way from one sample to the next.
    label.is_cpu_time ? table.column("threadCPUDelta", put_weight) : table.constant({"threadCPUDelta"}, "0");
    table.close(R"(,"weightType":"tracing-ms"},)");
  }

  void add_spans(std::span<const SpanMarker> markers, std::uint64_t origin) {
    using Row = SpanMarker;
    Table<Row>(out_, "markers", markers)
        .indexes("name", &Row::kind_name)
        .column("startTime",
                [origin](std::string& out, const Row& row) { put_milliseconds(out, since(origin, row.begin)); })
        .column("endTime", [origin](std::string& out,
                                    const Row& row) { put_milliseconds(out, since(origin, row.begin + row.duration)); })
        .constant({"phase"}, "1")  // An interval.
        .column("category", [](std::string& out, const Row& row) { put(out, static_cast<Index>(row.category)); })
        .column("data", put_span)
        .close("}}");
  }

  static void put_span(std::string& out, const SpanMarker& span) {
    out += R"({"type":"Span")";
    put_member(out, "name", span.name);
    put_member(out, "detail", span.detail);
    put_member(out, "state", span.state);
    put_member(out, "error", span.error);
    put_member(out, "waker", span.waker);
    put_member(out, "cpu", span.cpu);
    if (span.address) out += fmt::format(R"(,"address":"{:#x}")", *span.address);
    if (span.has_waker_stack) out += R"(,"stackOf":"the waker")";
    if (span.stack != kNone) {
      put(out += R"(,"cause":{"stack":)", span.stack);
      out += '}';
    }
    out += '}';
  }

  /// Nothing tells which thread a lost record was of, so each run has a track for them.
  void add_gaps(const Run& run) {
    using Row = GapMarker;
    const std::string id = fmt::format("loss.{}", &run - timeline_.runs.data());
    const std::string name = in_run(run.gaps.empty() ? "No samples" : "Loss", run);
    const std::uint64_t origin = run.first;
    open_track(name, name, id, id, true);
    add_samples({}, {}, origin);
    Table<Row>(out_, "markers", run.gaps)
        .indexes("name", &Row::name)
        .column("startTime",
                [origin](std::string& out, const Row& row) {
                  put_milliseconds(out, since(origin, row.begin.value_or(row.end)));
                })
        .column("endTime",
                [origin](std::string& out, const Row& row) { put_milliseconds(out, since(origin, row.end)); })
        .column("phase", [](std::string& out, const Row& row) { out += row.begin ? '1' : '0'; })
        .column("category", [](std::string& out, const Row& /*row*/) { put(out, static_cast<Index>(Category::loss)); })
        .column("data",
                [](std::string& out, const Row& row) {
                  out += R"({"type":"Gap")";
                  if (row.event == kNone) put(out += R"(,"lost":)", row.lost);
                  put_member(out, "event", row.event);
                  put_member(out, "cpu", row.cpu.value_or(kNone));
                  out += '}';
                })
        .close("}}");
  }

  const Timeline& timeline_;
  const CodeTables& code_;
  Document& out_;
  std::unordered_map<std::int32_t, unsigned> tid_uses_;
  bool has_tracks_ = false;
};

}  // namespace

Document lay_out(const Timeline& timeline, const FirefoxSummary& summary) {
  Document document;
  Layout layout(timeline, document);
  layout.add_meta(summary);
  layout.add_libraries();
  layout.add_shared();
  layout.add_threads();
  return document;
}

}  // namespace perfmill::exporting::firefox
