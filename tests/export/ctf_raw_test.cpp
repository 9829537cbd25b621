#include <gmock/gmock.h>

#include <filesystem>

#include "export/ctf_trace.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

using testing::HasSubstr;
using testing::IsSubsetOf;

std::string dump_without_offsets(const std::string& path) {
  std::string text;
  for (std::string line : lines_of(run_perfmill({"dump", "--json", "--order", "time", "-i", path}).out)) {
    const std::size_t at = line.find(",\"offset\":");
    text += line.erase(at, line.find_first_of(",}", at + 1) - at) + '\n';
  }
  return text;
}

/// Each `name = value` of the samples, with its time; of an array, each element.
std::vector<std::string> values_of(const Trace& trace) {
  std::vector<std::string> values;
  for (const TraceEvent& event : trace.events) {
    const std::string& text = event.fields;
    for (std::size_t at = text.find(" = "); at != std::string::npos; at = text.find(" = ", at + 1)) {
      const std::size_t begin = text.rfind(' ', at - 1);
      const std::string value = text.substr(begin, text.find_first_of(", ", at + 3) - begin);
      values.push_back(std::to_string(event.time) + event.name + value);
    }
  }
  std::ranges::sort(values);
  return values;
}

class CtfRaw : public testing::Test {
 protected:
  CtfSummary store(std::string_view name) {
    return write_ctf(Recording::open(recording_path(name)), trace_, {.replace = true, .raw = true});
  }

  TempDir directory_;
  std::string trace_ = directory_ / "trace";
};

TEST_F(CtfRaw, EveryRecordingComesBack) {
  for (const std::string& name : all_recordings()) {
    const CtfSummary summary = store(name);
    EXPECT_EQ(summary.samples + summary.other_records, lines_of(dump_without_offsets(trace_)).size()) << name;
    EXPECT_TRUE(dump_without_offsets(trace_) == dump_without_offsets(recording_path(name))) << name;
    EXPECT_EQ(Recording::open(trace_).is_complete(), summary.statistics.is_complete) << name;
  }
}

TEST_F(CtfRaw, BabeltraceShowsTheValuesOfTheOrdinaryTrace) {
  for (const char* name : {"x86_64-mixed.data", "s390x-mixed.data", "x86_64-regs.data", "x86_64-sched.data",
                           "armhf-tracepoints.data", "s390x-tracepoints.data", "arm64-callgraph-fp.data"}) {
    store(name);
    std::vector<std::string> absent;
    std::ranges::set_difference(values_of(convert_and_read(name)), values_of(read_trace(trace_)),
                                std::back_inserter(absent));
    EXPECT_THAT(absent, testing::IsEmpty()) << name;
  }
}

TEST_F(CtfRaw, LossIsDiscardedEvents) {
  for (const char* name : {"x86_64-lost.data", "x86_64-lost-at-end.data", "s390x-lost.data"}) {
    store(name);
    EXPECT_EQ(read_trace(trace_).discarded(), convert_and_read(name).discarded()) << name;
  }
}

TEST_F(CtfRaw, Babeltrace1ReadsEveryEvent) {
  for (const char* name : {"x86_64-sched.data", "x86_64-lost.data", "s390x-mixed.data"}) {
    const CtfSummary summary = store(name);
    const Outcome outcome = run({"babeltrace", trace_});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(lines_of(outcome.out).size(), summary.samples + summary.other_records) << name;
  }
}

TEST_F(CtfRaw, TheEventThatHoldsAnIdleCpusLossIsNoRecord) {
  RecordingBuilder builder;
  builder.event({.name = "cycles", .read_format = PERF_FORMAT_ID | kFormatLost, .ids = {7}});
  builder.id_index({{.id = 7, .cpu = 2}}).sample(0, {.time = 100}).finished_round();
  builder.kernel_record(PERF_RECORD_LOST_SAMPLES, builder.encoder().u64(37), {});
  convert(builder, trace_, {.raw = true});
  EXPECT_EQ(read_trace(trace_).discarded(), 37);
  EXPECT_EQ(dump_without_offsets(trace_), dump_without_offsets(directory_.write("in", builder.build())));
  EXPECT_TRUE(Recording::open(trace_).is_complete());
}

TEST_F(CtfRaw, APipeThatRunsBackwardKeepsItsTimesAndItsOrder) {
  RecordingBuilder builder({.pipe = true});
  builder.event({.name = "cycles", .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_CPU, .ids = {7}});
  for (std::uint64_t time = 20; time != 0; --time) builder.sample(0, {.time = time}).finished_round();
  ASSERT_EQ(run_perfmill({"convert", "-i", "-", "--to-ctf", trace_, "--raw"}, builder.build()).status, 0);
  EXPECT_THAT((std::vector<std::uint64_t>{1, 2, 10, 20}), IsSubsetOf(read_trace(trace_).times()));
  EXPECT_EQ(dump_without_offsets(trace_), dump_without_offsets(directory_.write("pipe", builder.build())));
}

TEST_F(CtfRaw, ACutStreamIsSalvaged) {
  store("x86_64-sched.data");
  std::filesystem::resize_file(trace_ + "/perf_stream_0", 1000);
  const Outcome outcome = run_perfmill({"dump", "-i", trace_});
  EXPECT_THAT(outcome.err, HasSubstr("of the trace's 628 records are missing"));
  EXPECT_THAT(outcome.out, HasSubstr("sched_switch"));
}

TEST_F(CtfRaw, WhatCannotBeDoneIsRefused) {
  store("x86_64-sched.data");
  EXPECT_THAT(run_perfmill({"convert", "-i", trace_, "--to-ctf", trace_, "-f"}).err, HasSubstr("inside the input"));
  EXPECT_THAT(run_perfmill({"convert", "-i", trace_, "--to-ctf", directory_ / "x", "--raw", "--symbols"}).err,
              HasSubstr("no --symbols"));
  write_file(trace_ + "/perfmill/header", std::string("PERFMRAW\2\0\0\0", 12));
  EXPECT_THAT(run_perfmill({"dump", "-i", trace_}).err, HasSubstr("version 2"));
  std::filesystem::remove_all(trace_ + "/perfmill");
  EXPECT_THAT(run_perfmill({"dump", "-i", trace_}).err, HasSubstr("--raw"));
}

}  // namespace
}  // namespace perfmill::test
