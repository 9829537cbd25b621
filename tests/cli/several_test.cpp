#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "analysis/profile/profile_pass.hpp"
#include "perfmill/recordings.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/tasks.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using Words = std::vector<std::string>;

/// A recording of one event. Those with one `id` may be pieces of one run.
RecordingBuilder run_on(const std::string& host, std::uint64_t id, const std::string& event = "cycles") {
  RecordingBuilder builder;
  builder.event({.name = event, .read_format = PERF_FORMAT_LOST, .ids = {id}}).feature(3, builder.encoder().str(host));
  return builder;
}

/// Process 7 has these samples, a nanosecond apart, and gets the name unless that is empty.
std::string with_samples(RecordingBuilder builder, const std::string& name, std::uint64_t time, unsigned samples) {
  if (!name.empty()) add_comm(builder, 7, name, time);
  for (unsigned n = 1; n <= samples; ++n) add_sample(builder, 7, time + n);
  return builder.build();
}

Words joined(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// The samples of the first event's rows, by their values of these JSON keys.
std::map<std::string, std::uint64_t> samples_by(const Words& keys, const Words& arguments) {
  const Outcome outcome = run_perfmill(joined({"report", "--json"}, arguments));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  const auto report = nlohmann::json::parse(outcome.out);
  std::map<std::string, std::uint64_t> rows;
  for (const auto& row : report.at("events").at(0).at("rows")) {
    std::string label;
    for (const std::string& key : keys) {
      label += (label.empty() ? "" : " ") + (row.at(key).is_string() ? row[key].get<std::string>() : row[key].dump());
    }
    rows[label] += row.at("self_samples").get<std::uint64_t>();
  }
  return rows;
}

TEST(Several, LaterPiecesKnowTheThreadsOfEarlierOnesInAnyOrder) {
  const TempDir dir;
  Words files{dir.write("a", with_samples(run_on("h", 1), "", 300, 4)),
              dir.write("b", with_samples(run_on("h", 1), "", 200, 2)),
              dir.write("c", with_samples(run_on("h", 1), "app", 100, 1))};
  do {
    EXPECT_THAT(samples_by({"recording", "comm"}, joined({"--sort", "file,comm", "--comm", "app"}, files)),
                ElementsAre(Pair(dir / "c app", 7)));
  } while (std::ranges::next_permutation(files).found);
  // From 101 to 304, so the second half has just the last piece.
  EXPECT_THAT(samples_by({"comm"}, joined({"--sort", "comm", "--time", "50%-100%"}, files)),
              ElementsAre(Pair("app", 4)));
}

TEST(Several, EqualIdsMakeNoRunOnAnotherHostOrAtTheSameTimeOrWithoutTheFlag) {
  const TempDir dir;
  RecordingBuilder plain = run_on("h", 1);
  plain.feature(11, plain.encoder().u32(2).str("perf").str("record"));
  const std::string first = dir.write("first", with_samples(run_on("h", 1), "app", 100, 9));
  for (const std::string& other : {with_samples(run_on("g", 1), "", 200, 1), with_samples(run_on("h", 1), "", 101, 9),
                                   with_samples(plain, "", 200, 1), with_samples(run_on("h", 2), "", 200, 1)}) {
    EXPECT_EQ(Recordings::open(Words{first, dir.write("other", other)}).runs().size(), 2U);
  }
}

TEST(Several, CountersGoOnFromPieceToPiece) {
  const TempDir dir;
  const auto piece = [&](const std::string& name, std::uint64_t count) {
    RecordingBuilder builder;
    builder.event(
        {.name = "cycles", .sample_type = kUsualFields | PERF_SAMPLE_READ, .read_format = PERF_FORMAT_ID, .ids = {1}});
    return dir.write(name, builder.sample(0, {.time = count, .counters = {{count, 1}}}).build());
  };
  EXPECT_EQ(build_profile(Recordings::open(Words{piece("b", 1500), piece("a", 1000)})).events.at(0).period, 1500U);
}

TEST(Several, LossCountsOnceInARunAndAddsUpOverRuns) {
  const TempDir dir;
  const auto losing = [](std::uint64_t id, std::uint64_t time, std::uint64_t count) {
    RecordingBuilder builder = run_on("h", id);
    return builder.kernel_record(PERF_RECORD_LOST, builder.encoder().u64(id).u64(count), {.time = time})
        .finished_round();
  };
  RecordingBuilder last = losing(1, 200, 5);
  last.kernel_record(PERF_RECORD_LOST_SAMPLES, last.encoder().u64(15), {});  // perf's total at exit.
  const Words files{dir.write("a", losing(1, 100, 10).build()), dir.write("b", last.build()),
                    dir.write("c", losing(2, 100, 100).build())};
  const Statistics statistics = collect_statistics(Recordings::open(files));
  EXPECT_EQ(statistics.loss.total, 115U);
  EXPECT_EQ(statistics.events.at(0).lost, 115U);
  EXPECT_THAT(run_perfmill(joined({"doctor"}, files)).out, HasSubstr("Full ring buffers lost 115 of 115 records"));
}

TEST(Several, EventsAreMatchedByWhatTheyCount) {
  const TempDir dir;
  const Words files{dir.write("a", with_samples(run_on("h", 1, "cycles:ppp"), "app", 100, 1)),
                    dir.write("b", with_samples(run_on("h", 2, "faults"), "app", 100, 2)),
                    dir.write("c", with_samples(run_on("h", 3, "cycles/period=9/"), "app", 100, 4))};
  std::map<std::string, std::uint64_t> samples;
  for (const auto& event : build_profile(Recordings::open(files)).events) samples[event.name] = event.samples;
  EXPECT_THAT(samples, ElementsAre(Pair("cycles:ppp", 5), Pair("faults", 2)));

  const Outcome one =
      run_perfmill(joined({"convert", "--to-folded", "-", "--weight", "samples", "--event", "faults"}, files));
  EXPECT_EQ(one.out, "app;[unknown] 2\n");
  EXPECT_THAT(one.err, testing::Not(HasSubstr("matches none")));
  EXPECT_THAT(run_perfmill(joined({"stats", "--event", "x"}, files)).err,
              HasSubstr("the recordings have cycles:ppp, faults"));
  EXPECT_THAT(run_perfmill(joined({"stats", "--pid", "9"}, files)).err, HasSubstr("matches none of 7 samples"));
}

TEST(Several, EqualPidsOfDifferentHostsStayApart) {
  const TempDir dir;
  const Words files{dir.write("a", with_samples(run_on("east", 1), "", 9000, 1)),
                    dir.write("b", with_samples(run_on("west", 1), "", 100, 2)),
                    dir.write("c", with_samples(run_on("west", 2), "", 500, 4))};
  EXPECT_THAT(samples_by({"host", "pid"}, joined({"--sort", "pid"}, files)),
              ElementsAre(Pair("east 7", 1), Pair("west 7", 6)));
  EXPECT_THAT(samples_by({"recording", "file"}, joined({"--sort", "file,srcline"}, files)),
              ElementsAre(Pair(dir / "a null", 1), Pair(dir / "b null", 2), Pair(dir / "c null", 4)));
  EXPECT_EQ(run_perfmill(joined({"convert", "--to-folded", "-", "--weight", "samples"}, files)).out,
            ":7@east;[unknown] 1\n:7@west;[unknown] 6\n");
  const Outcome pprof = run_perfmill(joined({"convert", "--to-pprof", "-"}, files));
  EXPECT_THAT(run({"gzip", "-d"}, pprof.out).out, HasSubstr("\4host"));

  const Profile profile = build_profile(Recordings::open(files), {.time_slices = 4});
  EXPECT_EQ(profile.threads.size(), 2U);
  EXPECT_EQ(profile.time.first, 9001U);
  EXPECT_EQ(profile.time.last, 9001U + 0 + 1 + 3);  // The runs' lengths.
}

TEST(Several, DuplicatesCountOnceAndWhatCannotBeReadIsNamed) {
  const TempDir dir;
  const std::string bytes = with_samples(run_on("h", 1), "app", 100, 3);
  const std::string file = dir.write("a", bytes);
  std::filesystem::create_symlink(file, dir / "link");
  const std::string text = dir.write("text", "This is not a recording.\n");
  const Words files{file, file, dir / "link", dir.write("copy", bytes), dir / "absent", text};
  const Outcome outcome = run_perfmill(joined({"convert", "--to-folded", "-", "--weight", "samples"}, files));
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(outcome.out, "app;[unknown] 3\n");
  for (const char* const part : {"a is named twice", "link is the same file as", "copy is a copy of", "absent", "text"})
    EXPECT_THAT(outcome.err, HasSubstr(dir / part));
  EXPECT_EQ(run_perfmill(joined({"stats", "--strict"}, files)).status, 1);
  EXPECT_EQ(run_perfmill({"stats", dir / "absent", text}).status, 1);
  for (const std::string& input : {file, dir / "copy", text})
    EXPECT_THAT(run_perfmill(joined({"flamegraph", "-f", "-o", input}, files)).err,
                HasSubstr("would overwrite the input"));
}

TEST(Several, DamageIsToldOfThePieceThatHasIt) {
  const TempDir dir;
  RecordingBuilder torn = run_on("h", 1);
  add_sample(torn, 7, 200);
  const Words files{dir.write("b", torn.raw_bytes(std::string(64, '\0')).build()),
                    dir.write("a", with_samples(run_on("h", 1), "app", 100, 3))};
  const Outcome outcome = run_perfmill(joined({"doctor"}, files));
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr(dir / "b: at offset"));
  EXPECT_THAT(outcome.out, HasSubstr(" of " + dir / "b"));
}

/// Samples the start of perfmill's own file.
std::string sampling_a_binary(std::uint64_t id, std::uint64_t time) {
  RecordingBuilder builder = run_on("host" + std::to_string(id % 3), id);
  const Encoder mmap = builder.encoder().u32(7).u32(7).u64(0x400000).u64(0x1000).u64(0).cstr(program_path("perfmill"));
  builder.kernel_record(PERF_RECORD_MMAP, mmap, {.pid = 7, .tid = 7, .time = time}, PERF_RECORD_MISC_USER);
  return builder.sample(0, {.ip = 0x400000 + time % 0x1000, .pid = 7, .tid = 7, .time = time + 1}).build();
}

TEST(Several, AThousandFilesNeedFewDescriptorsAndOneImage) {
  for (const bool are_pieces : {true, false}) {
    const TempDir dir;
    Words files;
    for (std::uint64_t n = 1; n <= 1000; ++n)
      files.push_back(dir.write(std::to_string(n), sampling_a_binary(are_pieces ? 1 : n, 2 * n)));
    const Outcome outcome = run(joined({"sh", "-c", R"(ulimit -n 256 && exec "$0" "$@")", program_path("perfmill"),
                                        "convert", "--to-pprof", dir / "out"},
                                       files));
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("wrote 1000 samples"));

    const Recordings recordings = Recordings::open(files);
    EXPECT_EQ(recordings.runs().size(), are_pieces ? 1U : 1000U);
    analysis::ProfilePass pass(recordings, {});
    ASSERT_EQ(pass.run().sites.size(), 1000U);
    ASSERT_NE(pass.row(0).image(), nullptr);
    for (Profile::Index site = 0; site < 1000; ++site) ASSERT_EQ(pass.row(site).image(), pass.row(0).image());
  }
}

TEST(Several, ThePiecesThatPerfWritesAreOneRecording) {
  const TempDir dir;
  const Outcome recorded = run({"sh", "-c", R"(exec perf record "$@")", "sh", "-q", "-e", "cpu-clock:u", "-F", "2000",
                                "-m", "2", "--switch-output=8K", "-o", dir / "perf.data", "--", "sh", "-c",
                                "i=0; while [ $i -lt 300000 ]; do i=$((i+1)); done"});
  if (recorded.status != 0) GTEST_SKIP() << "perf cannot record here: " << recorded.err;
  Words files;
  std::uint64_t expected = 0;
  for (const std::string& name : list_directory(dir.path())) {
    files.insert(files.begin(), dir / name);
    expected += lines_of(run({"perf", "script", "-F", "time", "-i", dir / name}).out).size();
  }
  ASSERT_GT(files.size(), 2U);
  const Recordings recordings = Recordings::open(files);
  ASSERT_EQ(recordings.runs().size(), 1U);
  EXPECT_THAT(recordings.runs()[0].files, testing::ElementsAreArray(files.rbegin(), files.rend()));
  const Profile profile = build_profile(recordings);
  EXPECT_EQ(profile.events.at(0).samples, expected);
  for (const Profile::Site& site : profile.sites) EXPECT_TRUE(site.is_kernel || site.binary != Profile::kNone);
  for (const Profile::Thread& thread : profile.threads) EXPECT_EQ(thread.name, "sh");
}

}  // namespace
}  // namespace perfmill::test
