#pragma once

#include <gmock/gmock.h>

#include <sstream>

#include "perfmill/spans.hpp"
#include "support/process.hpp"
#include "support/reading.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {

/// The spans of one kind, with texts of their own.
struct FoundSpans {
  struct One {
    std::string name, detail, error;
    std::uint64_t duration = 0;
    std::int32_t tid = 0;
    std::optional<std::uint64_t> address;
    bool is_idle = false;
  };

  FoundSpans(const Recording& recording, SpanKind kind) {
    const SpanSummary summary = find_spans(Recordings(recording), {}, [&](const Span& span, const Recordings::Run&) {
      if (span.kind != kind) return;
      const One& one = all.emplace_back(One{std::string(span.name), std::string(span.detail), std::string(span.error),
                                            span.duration_ns, span.thread.tid, span.address, span.is_idle});
      lines.push_back(one.name + (one.detail.empty() ? "" : " " + one.detail) + " " + std::to_string(span.begin_ns) +
                      "+" + std::to_string(one.duration) + (one.error.empty() ? "" : " " + one.error));
    });
    for (const auto& [what, count] : summary.unmeasured) {
      if (what.first == kind)
        gaps += (gaps.empty() ? "" : " ") + std::string(name_of(what.second)) + "=" + std::to_string(count);
    }
  }

  std::vector<One> all;
  std::vector<std::string> lines;  ///< As `NAME [DETAIL] BEGIN+DURATION [ERROR]`.
  std::string gaps;                ///< Such as `no_begin=1 loss=2`.
};

/// A recording of tracepoints whose fields are all of 8 bytes.
class MadeTrace {
 public:
  struct Tracepoint {
    std::string system, name;
    std::vector<std::string> fields;  ///< Declarations, such as `long id` or `char name[8]`.
  };
  struct Where {
    std::int32_t tid = 1;
    std::int32_t pid = tid;
    std::uint32_t cpu = 0;
    std::uint64_t period = 1;
    std::uint16_t mode = PERF_RECORD_MISC_KERNEL;
  };

  MadeTrace(const std::string& machine, const std::vector<Tracepoint>& tracepoints) {
    std::vector<TracepointSpec> formats;
    for (const Tracepoint& each : tracepoints) {
      const std::uint64_t id = formats.size() + 1;
      std::string text = "name: " + each.name + "\nID: " + std::to_string(id) +
                         "\nformat:\n\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
                         "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n";
      for (std::size_t field = 0; field < each.fields.size(); ++field)
        text +=
            "\tfield:" + each.fields[field] + ";\toffset:" + std::to_string(8 + 8 * field) + ";\tsize:8;\tsigned:1;\n";
      formats.push_back({each.system, text + "\nprint fmt: \"\"\n"});
      builder_.event({.name = each.system + ":" + each.name,
                      .type = PERF_TYPE_TRACEPOINT,
                      .config = id,
                      .period = 1,
                      .sample_type = kUsualFields | PERF_SAMPLE_RAW,
                      .ids = {id}});
    }
    constexpr unsigned kArchFeature = 6;
    builder_.tracing_data(formats).feature(kArchFeature, builder_.encoder().str(machine));
  }

  /// The value of a `char[8]`.
  static std::int64_t text(std::string_view letters) {
    std::int64_t word = 0;
    for (std::size_t at = 0; at < letters.size(); ++at) word |= std::int64_t{letters[at]} << (8 * at);
    return word;
  }

  MadeTrace& in(const Where& where) {
    where_ = where;
    return *this;
  }
  MadeTrace& hit(std::uint64_t time, std::size_t event, const std::vector<std::int64_t>& values) {
    Encoder raw = builder_.encoder().u32(event + 1).u32(id(where_.tid));
    for (const std::int64_t value : values) raw.u64(static_cast<std::uint64_t>(value));
    builder_.sample(event, {.pid = where_.pid,
                            .tid = where_.tid,
                            .time = time,
                            .cpu = where_.cpu,
                            .period = where_.period,
                            .raw = std::string(raw.data()),
                            .misc = where_.mode});
    return *this;
  }
  MadeTrace& vdso(std::uint64_t time, std::uint64_t address) {
    return add(time, PERF_RECORD_MMAP, ids().u64(address).u64(0x1000).u64(0).cstr("[vdso]"), PERF_RECORD_MISC_USER);
  }
  MadeTrace& exec(std::uint64_t time) {
    return add(time, PERF_RECORD_COMM, ids().cstr("new"), PERF_RECORD_MISC_COMM_EXEC);
  }
  MadeTrace& task(std::uint64_t time, std::uint32_t type) {
    return add(time, type, builder_.encoder().u32(id(where_.pid)).u32(1).u32(id(where_.tid)).u32(1).u64(time));
  }
  MadeTrace& lose(std::uint64_t time) { return add(time, PERF_RECORD_LOST, builder_.encoder().u64(1).u64(5)); }

  std::string bytes() const { return builder_.build(); }
  FoundSpans spans(SpanKind kind) const {
    const std::string bytes = builder_.build();
    return {open_bytes(bytes), kind};
  }

 private:
  static std::uint32_t id(std::int32_t tid) { return static_cast<std::uint32_t>(tid); }
  Encoder ids() const { return builder_.encoder().u32(id(where_.pid)).u32(id(where_.tid)); }
  MadeTrace& add(std::uint64_t time, std::uint32_t type, const Encoder& body, std::uint16_t misc = 0) {
    builder_.kernel_record(type, body, {.pid = where_.pid, .tid = where_.tid, .time = time, .cpu = where_.cpu}, misc);
    return *this;
  }

  RecordingBuilder builder_;
  Where where_;
};

/// False where perf is missing, or may not use these tracepoints.
inline bool perf_can_record(const TempDir& directory, const std::string& events) {
  return run({"sh", "-c", R"(perf record -N -B -o "$0" -e "$1" true)", directory / "trial.data", events}).status == 0;
}

inline std::vector<std::string> words_in(const std::string& line) {
  std::istringstream stream(line);
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

}  // namespace perfmill::test
