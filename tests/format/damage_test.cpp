#include <gmock/gmock.h>

#include "perfmill/metadata.hpp"
#include "support/process.hpp"
#include "support/reading.hpp"
#include "support/recording_builder.hpp"
#include "support/trickle_source.hpp"

namespace perfmill::test {
namespace {

using testing::HasSubstr;

std::string bundled(std::string_view name) { return read_file(recording_path(name)); }

std::uint64_t word_at(const std::string& bytes, std::size_t offset) {
  return detail::load<std::uint64_t>(&bytes_of(bytes)[offset], open_bytes(bytes).byte_order() != std::endian::native);
}

std::uint64_t data_end(const std::string& bytes) { return word_at(bytes, 40) + word_at(bytes, 48); }

/// What perf leaves when it is killed after its last record: no data size, and no feature sections.
std::string killed(const std::string& bytes) { return bytes.substr(0, data_end(bytes)).replace(48, 8, 8, '\0'); }

Damage only_damage(const Recording& recording) {
  const Pass first(recording, {.order = Order::time});
  EXPECT_EQ(recording.damage().size(), 1U);
  return recording.damage().empty() ? Damage() : recording.damage().front();
}

TEST(Damaged, KilledRecordingsGiveEveryRecord) {
  for (const std::string name : {"x86_64-mixed.data", "s390x-mixed.data", "s390x-zstd.data", "x86_64-zstd-big.data"}) {
    const std::string bytes = killed(bundled(name));
    EXPECT_EQ(Pass(open_bytes(bytes)).kernel_bytes(), Pass(open_bundled(name)).kernel_bytes()) << name;
    EXPECT_EQ(only_damage(open_bytes(bytes)).kind, DamageKind::unfinished) << name;
  }
}

TEST(Damaged, AKilledDirectoryGivesEveryRecord) {
  for (const std::string name : {"s390x-threads.data", "x86_64-threads-zstd.data"}) {
    const TempDir dir;
    for (const std::string& file : list_directory(recording_path(name))) {
      const std::string bytes = bundled(name + "/" + file);
      dir.write(file, file == "data" ? killed(bytes) : bytes);
    }
    EXPECT_EQ(Pass(Recording::open(dir.path())).kernel_bytes(), Pass(open_bundled(name)).kernel_bytes()) << name;
    EXPECT_EQ(only_damage(Recording::open(dir.path())).kind, DamageKind::unfinished) << name;
  }
}

TEST(Damaged, NamesComeFromTheAttrsAndPayloadsStay) {
  const Recording recording = open_bundled("x86_64-killed-tracepoints.data");
  EXPECT_EQ(recording.events()[2].name(), "cpu-clock");
  EXPECT_FALSE(recording.events()[2].has_recorded_name());
  const Pass pass(recording);
  const auto is_switch = [](const Sample& sample) { return sample.event().index() == 0; };
  EXPECT_EQ(std::ranges::find_if(pass.samples, is_switch)->raw().size(), 68U);
}

TEST(Damaged, AFileThatGrowsIsReadAsFarAsItWasWhenOpened) {
  const TempDir dir;
  const std::string whole = bundled("x86_64-killed.data");
  const std::string start = whole.substr(0, 30'000);
  const Recording recording = Recording::open(dir.write("perf.data", start));
  dir.write("perf.data", whole);
  EXPECT_EQ(Pass(recording, {.order = Order::time}).records.size(), Pass(open_bytes(start)).records.size());
}

TEST(Damaged, ZerosAfterTheLastRecordCostNothing) {
  for (const std::string name : {"x86_64-killed.data", "x86_64-killed-zstd.data", "x86_64-killed-tracepoints.data",
                                 "x86_64-killed-pipe.data", "s390x-pipe.data"}) {
    const std::string bytes = bundled(name) + std::string(5000, '\0');
    const Recording recording = open_bytes(bytes);
    EXPECT_EQ(Pass(recording).kernel_bytes(), Pass(open_bundled(name)).kernel_bytes()) << name;
    const Damage& last = recording.damage().back();
    EXPECT_EQ(std::tuple(last.kind, last.offset, last.skipped),
              std::tuple(DamageKind::zeroed, bytes.size() - 5000, 5000U));
  }
}

TEST(Damaged, TextAfterAPipeIsNamedAsSuch) {
  const Damage damage = only_damage(open_bundled("x86_64-pipe-then-stderr.data"));
  EXPECT_EQ(std::tuple(damage.kind, damage.offset, damage.skipped), std::tuple(DamageKind::text, 54072U, 48U));
}

TEST(Damaged, AWorkloadThatPrintsAfterEveryRecordCostsNone) {
  for (const Zstd zstd : {Zstd::none, Zstd::compressed2}) {
    RecordingBuilder builder({.pipe = true, .zstd = zstd});
    builder.event({});
    for (std::uint64_t time = 1; time <= 3000; ++time) {
      builder.sample(0, {.time = time}).raw_bytes("\tDone: größe " + std::to_string(time) + "\n");
    }
    const Recording recording = Recording::open_source(trickle(builder.build()));
    EXPECT_EQ(Pass(recording).samples.size(), 3000U);
    EXPECT_EQ(recording.damage().front().kind, DamageKind::text);
  }
}

TEST(Damaged, OneBadSectionLeavesTheOthers) {
  std::string bytes = bundled("x86_64-callgraph-fp.data");
  const std::uint64_t hostname = word_at(bytes, data_end(bytes));
  for (const char fill : {'\xff', '\0'}) {
    bytes.replace(hostname, 68, 68, fill);
    const Recording recording = open_bytes(bytes);
    EXPECT_THAT(only_damage(recording).message, HasSubstr("HOSTNAME"));
    EXPECT_FALSE(recording.metadata().hostname);
    EXPECT_EQ(recording.metadata().arch, "x86_64");
  }
}

TEST(Damaged, TheBlankSectionsOfPerfStatAreNone) {
  for (const std::string name : {"x86_64-stat.data", "x86_64-stat-perf61.data"}) {
    EXPECT_TRUE(open_bundled(name).is_complete()) << name;
  }
}

TEST(Damaged, AWipedTableOfSectionsGetsOneMessage) {
  std::string bytes = bundled("x86_64-callgraph-fp.data");
  std::fill(bytes.begin() + static_cast<std::ptrdiff_t>(data_end(bytes)), bytes.end(), '\0');
  EXPECT_EQ(only_damage(open_bytes(bytes)).kind, DamageKind::feature);
}

TEST(Damaged, ABrokenCompressedStreamGivesItsStartAndSaysThatTheRestIsBeyondReach) {
  const std::vector<std::string> original = Pass(open_bundled("x86_64-zstd-big.data")).kernel_bytes();
  for (std::size_t at = 40'000; at < 100'000; at += 4096) {
    const std::string bytes = bundled("x86_64-zstd-big.data").replace(at, 32768, 32768, '\0');
    const Recording recording = open_bytes(bytes);
    const Pass pass(recording);
    EXPECT_GT(pass.samples.size(), 1000U) << at;
    std::size_t next = 0;
    for (const std::string& record : pass.kernel_bytes()) {
      while (next < original.size() && original[next] != record) ++next;
      ASSERT_LT(next++, original.size()) << "a record was invented by damage at " << at;
    }
    const auto says_so = [](const Damage& damage) { return damage.message.ends_with("beyond reach"); };
    EXPECT_TRUE(std::ranges::any_of(recording.damage(), says_so)) << at;
  }
}

TEST(Damaged, ABlockThatBreaksTheStreamGivesNoRecord) {
  const std::string whole = bundled("x86_64-zstd-big.data");
  const std::vector<std::string> original = Pass(open_bytes(whole)).kernel_bytes();
  int broken_at_once = 0;
  for (std::size_t at = 40'000; at < 100'000; at += 499) {
    std::string bytes = whole;
    bytes[at] = static_cast<char>(~bytes[at]);
    const Recording recording = open_bytes(bytes);
    const std::vector<std::string> found = Pass(recording).kernel_bytes();
    // Nothing shows damage in a block that still unpacks to records.
    if (recording.is_complete() || recording.damage().front().offset > at) continue;
    ++broken_at_once;
    EXPECT_TRUE(std::equal(found.begin(), found.end() - 8, original.begin())) << at;
  }
  EXPECT_GT(broken_at_once, 20);
}

TEST(Damaged, AKilledDirectoryMissesItsLastFile) {
  const TempDir dir;
  std::vector<std::string> files = list_directory(recording_path("x86_64-threads.data"));
  files.pop_back();
  for (const std::string& file : files) {
    const std::string bytes = bundled("x86_64-threads.data/" + file);
    dir.write(file, file == "data" ? killed(bytes) : bytes);
  }
  EXPECT_EQ(Recording::open(dir.path()).damage().back().kind, DamageKind::missing_file);
}

TEST(Damaged, AWipedTableOfEventsIsTakenFromItsCopyOrRefused) {
  for (const std::string name : {"x86_64-mixed.data", "s390x-mixed.data"}) {
    const std::string whole = bundled(name);
    const std::uint64_t size = word_at(whole, 40) - 104;
    const std::string bytes = std::string(whole).replace(104, size, size, '\0');
    const Recording recording = open_bytes(bytes);
    EXPECT_THAT(only_damage(recording).message, HasSubstr("table of events"));
    const auto events_of = [](const Pass& pass) {
      std::vector<std::size_t> events;
      for (const Sample& sample : pass.samples) events.push_back(sample.event().index());
      return events;
    };
    EXPECT_EQ(events_of(Pass(recording)), events_of(Pass(open_bytes(whole))));
    const std::string without_copy = killed(whole).replace(104, size, size, '\0');
    EXPECT_THROW(open_bytes(without_copy), Error);
  }
}

TEST(Damaged, ADataSizeThatIsTooSmallCostsNothing) {
  for (const std::string name : {"x86_64-mixed.data", "x86_64-mixed-perf61.data"}) {
    const std::string bytes = bundled(name).replace(48, 8, Encoder().u64(5003).data());
    const Recording recording = open_bytes(bytes);
    EXPECT_EQ(Pass(recording).kernel_bytes(), Pass(open_bundled(name)).kernel_bytes());
    EXPECT_EQ(only_damage(recording).offset, 48U);
    EXPECT_EQ(recording.metadata().arch, "x86_64");
  }
}

TEST(Damaged, TextBeforeAPipeCostsNothing) {
  const std::string banner = "Welcome to the build host!\n";
  const Recording recording = Recording::open_source(trickle(banner + bundled("s390x-pipe.data")));
  EXPECT_EQ(Pass(recording).kernel_bytes(), Pass(open_bundled("s390x-pipe.data")).kernel_bytes());
  EXPECT_EQ(recording.damage().front().skipped, banner.size());
}

TEST(Damaged, OneCauseGetsOneMessage) {
  RecordingBuilder builder({.pipe = true});
  builder.event({});
  for (std::uint64_t time = 1; time <= 50; ++time) builder.raw_bytes("a line of text\n").sample(0, {.time = time});
  EXPECT_THAT(lines_of(run_perfmill({"stats", "-"}, builder.build()).err),
              testing::Contains(HasSubstr("so too in 49 later places; skipped 750 bytes")));
}

/// A pipe recording whose event may be declared after some of its samples.
class LateDeclaration : public testing::Test {
 protected:
  void add_samples(int count) {
    for (int i = 0; i < count; ++i) {
      builder.raw_record(9, builder.encoder().bytes(encode_sample(std::endian::little, event_, {.time = ++time_})));
    }
  }
  void declare() { builder.late_event(event_); }

  RecordingBuilder builder{{.pipe = true}};

 private:
  EventSpec event_{.ids = {1}};
  std::uint64_t time_ = 0;
};

TEST_F(LateDeclaration, WhatOnlyItShowsToBeNoSampleIsListedAsDamage) {
  add_samples(5);
  const std::uint64_t short_sample_at = builder.build().size();
  builder.raw_record(9, builder.encoder().u64(1));
  add_samples(5);
  declare();
  add_samples(5);
  const std::uint64_t text_at = builder.build().size();
  builder.raw_bytes("a line of the workload\n");
  add_samples(5);

  const std::string bytes = builder.build();
  const Recording recording = open_bytes(bytes);
  for (int pass = 0; pass < 2; ++pass) {
    EXPECT_EQ(Pass(recording, {.order = Order::time}).samples.size(), 20U);
    EXPECT_THAT(recording.damage(), testing::UnorderedElementsAre(testing::Field(&Damage::offset, short_sample_at),
                                                                  testing::Field(&Damage::offset, text_at)));
  }
}

TEST_F(LateDeclaration, DamageThatASecondPassFindsSmallerIsListedOnce) {
  add_samples(20);
  builder.raw_bytes("a line of the workload\n");
  add_samples(5);
  declare();
  builder.finished_round().finished_round();
  add_samples(5);

  const std::string bytes = builder.build();
  const Recording recording = open_bytes(bytes);
  for (int pass = 0; pass < 2; ++pass) {
    EXPECT_EQ(Pass(recording, {.order = Order::time}).samples.size(), 30U);
    EXPECT_EQ(recording.damage().size(), 1U);
  }
}

TEST(Damaged, StrictMakesItAnError) {
  for (const std::string name : {"x86_64-killed.data", "x86_64-cut-in-features.data", "x86_64-pipe-then-stderr.data"}) {
    const Outcome outcome = run_perfmill({"stats", "--strict", recording_path(name)});
    EXPECT_EQ(std::tuple(outcome.status, outcome.out), std::tuple(1, std::string())) << name;
    EXPECT_THAT(outcome.err, HasSubstr("at offset"));
  }
  EXPECT_EQ(run_perfmill({"stats", "--strict", recording_path("x86_64-lost.data")}).status, 0);
}

}  // namespace
}  // namespace perfmill::test
