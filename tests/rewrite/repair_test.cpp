#include "perfmill/repair.hpp"

#include <gmock/gmock.h>

#include <filesystem>

#include "perfmill/metadata.hpp"
#include "perfmill/statistics.hpp"
#include "perfmill/tool_records.hpp"
#include "support/process.hpp"
#include "support/reading.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const RepairOptions kForOldPerf{.for_perf = PerfVersion{6, 1}};

class Repair : public testing::Test {
 protected:
  Recording repaired(const Recording& recording, RepairOptions options = {}) {
    options.write.replace = true;
    summary_ = repair(recording, out_, options);
    return Recording::open(out_);
  }
  Recording repaired(const RecordingBuilder& builder, const RepairOptions& options = {}) {
    const std::string bytes = builder.build();
    return repaired(open_bytes(bytes), options);
  }
  void expect_perf_to_read(std::size_t samples) const {
    const Outcome script = run({"perf", "script", "-G", "-F", "tid", "-i", out_});
    EXPECT_EQ(script.status, 0) << script.err;
    EXPECT_EQ(lines_of(script.out).size(), samples);
    const Outcome report = run({"perf", "report", "--stdio", "-s", "comm", "-g", "none", "-i", out_});
    EXPECT_EQ(report.status, 0) << report.err;
    EXPECT_THAT(report.out, HasSubstr("# Samples: "));
  }

  TempDir dir_;
  std::string out_ = dir_ / "out.data";
  RewriteSummary summary_;
};

TEST_F(Repair, KeepsTheRecordsFeaturesAndLossOfEveryRecording) {
  for (const std::string& name : all_recordings()) {
    if (name == "x86_64-unknown-id.data") continue;
    SCOPED_TRACE(name);
    const Recording original = open_bundled(name);
    const Recording result = repaired(original);
    EXPECT_TRUE(Pass(result).kernel_bytes() == Pass(original).kernel_bytes());
    EXPECT_TRUE(result.is_complete());
    EXPECT_EQ(result.container(), Container::file);
    EXPECT_EQ(result.metadata().build_ids.size(), original.metadata().build_ids.size());
    for (const auto& [feature, body] : original.metadata().sections) {
      if (feature == Feature::compressed || feature == Feature::dir_format || feature == Feature::event_desc) continue;
      EXPECT_TRUE(result.metadata().sections.at(feature) == body) << feature;
    }
    for (const Event& event : original.events()) {
      if (event.has_recorded_name()) {
        EXPECT_EQ(result.events()[event.index()].name(), event.name());
      }
    }
    const Loss before = collect_statistics(original).loss;
    const Loss after = collect_statistics(result).loss;
    EXPECT_EQ(after.total, before.total);
    EXPECT_EQ(after.is_exact, before.is_exact);
    EXPECT_THAT(after.doubt, HasSubstr(before.doubt));
  }
}

TEST_F(Repair, GivesPerfEverySample) {
  const std::string big_endian = read_file(recording_path("s390x-tracepoints.data"));
  const std::string killed = read_file(recording_path("x86_64-killed.data"));
  std::vector<std::string> paths{dir_.write("cut", big_endian.substr(0, big_endian.size() / 2)),
                                 dir_.write("zero-tailed", killed + std::string(5000, '\0'))};
  for (const char* const name :
       {"x86_64-killed-tracepoints.data", "x86_64-killed-zstd.data", "x86_64-killed-pipe.data",
        "x86_64-cut-in-features.data", "x86_64-threads-zstd.data", "x86_64-unknown-id.data", "s390x-pipe.data"}) {
    paths.push_back(recording_path(name));
  }
  for (const std::string& path : paths) {
    SCOPED_TRACE(path);
    const std::size_t samples = Pass(Recording::open(path)).samples.size();
    repaired(Recording::open(path), kForOldPerf);
    EXPECT_EQ(summary_.samples, samples);
    expect_perf_to_read(samples);
  }
}

TEST_F(Repair, CompressesSoThatPerfCanUnpack) {
  const Recording original = open_bundled("x86_64-zstd-big.data");
  repaired(original, {.write = {.compression_level = 1}, .for_perf = PerfVersion{6, 1}});
  expect_perf_to_read(Pass(original).samples.size());
}

TEST_F(Repair, LetsPerfOrderTheFilesOfADirectory) {
  repaired(open_bundled("x86_64-threads.data"), kForOldPerf);
  std::vector<double> times;
  for (const std::string& line : lines_of(run({"perf", "script", "-G", "-F", "time", "-i", out_}).out)) {
    times.push_back(std::stod(line));
  }
  EXPECT_EQ(times.size(), summary_.samples);
  EXPECT_TRUE(std::ranges::is_sorted(times));
}

TEST_F(Repair, StandsInForFormatsButInventsNothingElse) {
  const Recording result = repaired(open_bundled("x86_64-killed-tracepoints.data"));
  EXPECT_THAT(summary_.changes, ElementsAre(HasSubstr("placeholders")));
  std::vector<Feature> features;
  for (const auto& section : result.metadata().sections) features.push_back(section.first);
  EXPECT_THAT(features, ElementsAre(Feature::tracing_data, Feature::event_desc, Feature::perfmill_provenance));
  const TracepointFormat& format = *result.metadata().tracing_data->formats.at(0);
  EXPECT_EQ(format.fields().size(), 4U);
  EXPECT_TRUE(std::ranges::all_of(format.fields(), &TracepointField::is_common));
}

TEST_F(Repair, KeepsTheFormatsThatAreThereBesideAPlaceholder) {
  const std::string text =
      "name: tick\nID: 5\nformat:\n\tfield:int n;\toffset:8;\tsize:4;\tsigned:1;\n\nprint fmt: \"\"\n";
  RecordingBuilder builder({.order = std::endian::big, .pipe = true});
  builder.event({.type = PERF_TYPE_TRACEPOINT, .config = 5, .ids = {1}});
  builder.event({.type = PERF_TYPE_TRACEPOINT, .config = 6, .ids = {2}}).tracing_data({{"timer", text}});
  const Recording result = repaired(builder);
  EXPECT_EQ(result.events()[0].name(), "timer:tick");
  EXPECT_EQ(result.events()[0].tracepoint()->text(), text);
  EXPECT_EQ(result.events()[1].name(), "unknown:tracepoint_6");
}

TEST_F(Repair, LeavesOutRecordsOfUnknownIdsAndSaysSo) {
  RecordingBuilder builder;
  builder.event({.ids = {1}}).event({.ids = {2}}).sample(0, {.time = 1}).sample(0, {.time = 2, .id = 9});
  builder.kernel_record(PERF_RECORD_LOST, builder.encoder().u64(9).u64(4), {.time = 3, .id = 9}).sample(1, {.time = 4});
  const Recording result = repaired(builder);
  EXPECT_THAT(summary_.changes, ElementsAre(HasSubstr("LOST records of no known"), HasSubstr("SAMPLE records of no")));
  EXPECT_THAT(collect_statistics(result).loss.doubt, HasSubstr("left out"));
  expect_perf_to_read(2);
}

TEST_F(Repair, PadsTheCpuMapOfAnOldPerf) {
  RecordingBuilder builder({.pipe = true});
  builder.event({.ids = {1}}).raw_record(74, builder.encoder().u16(0).u16(1).u16(3)).sample(0, {.time = 1});
  EXPECT_EQ(Pass(repaired(builder)).records.at(0).bytes().size(), 16U);
  expect_perf_to_read(1);
}

TEST_F(Repair, LeavesOutSectionsOverWhichPerfRefusesAFile) {
  RecordingBuilder builder;
  builder.event({.ids = {1}}).feature(7, builder.encoder().u32(0).u32(4)).feature(8, builder.encoder());
  repaired(builder.sample(0, {.time = 1}));
  EXPECT_THAT(summary_.changes, ElementsAre(HasSubstr("NRCPUS, CPUDESC")));
  expect_perf_to_read(1);
}

TEST_F(Repair, WarnsIfPerfCannotTellTheEventsApart) {
  repaired(open_bundled("x86_64-no-identifier.data"));
  EXPECT_THAT(summary_.changes, ElementsAre(HasSubstr("perf will refuse")));
}

TEST_F(Repair, MergesDeferredCallchainsForAnOldPerf) {
  constexpr std::uint64_t kKernel = -128ULL;
  constexpr std::uint64_t kUser = -512ULL;
  constexpr std::uint64_t kDeferred = -640ULL;
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    RecordingBuilder builder({.order = order, .attr_size = 144});
    builder.event({.name = "cycles",
                   .sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN,
                   .flags = kAttrSampleIdAll | kAttrDeferCallchain,
                   .ids = {1}});
    builder.kernel_record(22, builder.encoder().u64(77).u64(2).u64(0x20).u64(0x30), {.tid = 5, .time = 2});
    builder.sample(0, {.tid = 5, .time = 1, .callchain = {kKernel, 0x10, kDeferred, 77}});
    builder.sample(0, {.tid = 5, .time = 3, .callchain = {kKernel, 0x11, kDeferred, 78}});
    const Recording result = repaired(builder, kForOldPerf);
    const Pass pass(result);
    ASSERT_EQ(pass.records.size(), 2U);
    EXPECT_THAT(to_vector(pass.samples[0].callchain()), ElementsAre(kKernel, 0x10, kUser, 0x20, 0x30));
    EXPECT_THAT(to_vector(pass.samples[1].callchain()), ElementsAre(kKernel, 0x11));
    EXPECT_EQ(result.events()[0].attr().flags().bits(), kAttrSampleIdAll);
    EXPECT_EQ(result.metadata().event_descriptions[0].attr.size(), 128U);
  }
}

TEST_F(Repair, NamesWhatAnOldPerfMustDoWithout) {
  RecordingBuilder builder;
  builder.event({.ids = {1}}).feature(34, builder.encoder().u32(64)).sample(0, {.time = 1});
  builder.raw_record(99, builder.encoder().u64(0)).sample(0, {.time = 2}).finished_round();
  repaired(builder, kForOldPerf);
  EXPECT_THAT(summary_.changes, ElementsAre(HasSubstr("unknown(99) records"), HasSubstr("CLN_SIZE")));
  expect_perf_to_read(2);
}

TEST_F(Repair, RefusesWhatAnOldPerfWouldMisread) {
  const auto expect_refusal = [&](const std::string& bytes, const std::string& cause) {
    EXPECT_THAT([&] { repaired(open_bytes(bytes), kForOldPerf); }, ThrowsMessage<Error>(HasSubstr(cause)));
    EXPECT_TRUE(list_directory(dir_.path()).empty());
  };
  expect_refusal(RecordingBuilder().event({.branch_sample_type = kBranchCounters}).build(), "branch setting");
  expect_refusal(RecordingBuilder().event({.sample_type = std::uint64_t{1} << 30}).build(), "sample field");
  expect_refusal(read_file(recording_path("x86_64-off-cpu.data")), "payload");

  std::string with_config3 = RecordingBuilder({.pipe = true, .attr_size = 136}).event({}).build();
  with_config3[16 + 8 + 128] = 1;
  expect_refusal(with_config3, "beyond byte 128");

  RecordingBuilder threads;
  threads.event({.sample_type = kUsualFields | PERF_SAMPLE_READ, .flags = kAttrSampleIdAll | kAttrInherit});
  threads.sample(0, {.tid = 1, .counters = {{5}}}).sample(0, {.tid = 2, .counters = {{3}}});
  expect_refusal(threads.build(), "each thread");
}

TEST_F(Repair, TellsOfDamageButSucceedsAndTheDoubtLasts) {
  const Outcome first = run_perfmill({"repair", "-i", recording_path("x86_64-killed.data"), "-o", "-"});
  EXPECT_EQ(first.status, 0);
  EXPECT_THAT(first.err, HasSubstr("never finished"));
  EXPECT_EQ(run_perfmill({"repair", "-i", "-", "-o", out_}, first.out).status, 0);
  EXPECT_TRUE(read_file(out_) == first.out);
  const Statistics statistics = collect_statistics(Recording::open(out_));
  EXPECT_TRUE(statistics.is_complete);
  EXPECT_THAT(statistics.loss.doubt, HasSubstr("unfinished"));
  EXPECT_THAT(lines_of(run_perfmill({"info", out_}).out), Contains(HasSubstr("never finished")));
}

TEST_F(Repair, NeverWritesToItsInput) {
  namespace fs = std::filesystem;
  const std::string bytes = read_file(recording_path("x86_64-killed.data"));
  const std::string in = dir_.write("in", bytes);
  fs::create_hard_link(in, dir_ / "hard");
  fs::create_symlink(in, dir_ / "soft");
  fs::copy(recording_path("x86_64-threads.data"), dir_ / "threads");
  for (const char* const arguments :
       {"in -o in", "in -o hard", "in -o soft", "- -o in <in", "in -o - >>in", "threads -o threads/data.9"}) {
    const Outcome outcome = run({"sh", "-c", std::string("cd \"$1\" && \"$0\" repair -f -i ") + arguments,
                                 program_path("perfmill"), dir_.path()});
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr("the input")) << arguments;
  }
  EXPECT_TRUE(read_file(in) == bytes);
}

}  // namespace
}  // namespace perfmill::test
