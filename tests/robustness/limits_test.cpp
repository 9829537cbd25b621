// The figures are those of docs/limits.md.

#include <gmock/gmock.h>
#include <unistd.h>

#include "robustness/capped.hpp"
#include "support/files.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {
namespace {

using testing::HasSubstr;

constexpr std::uint64_t kGiB = std::uint64_t{1} << 30;
constexpr std::size_t kAttrStrideAt = 16;
constexpr std::size_t kAttrTableSizeAt = 32;
constexpr std::size_t kDataSizeAt = 48;
constexpr std::uint32_t kAuxtraceRecord = 71;

class Limits : public testing::Test {
 protected:
  static RecordingBuilder one_sample(const BuilderOptions& options = {}) {
    RecordingBuilder builder(options);
    builder.event({.ids = {1}}).sample(0, {.time = 1});
    return builder;
  }

  static std::string with_word(std::string bytes, std::size_t offset, std::uint64_t value) {
    return bytes.replace(offset, 8, Encoder().u64(value).data());
  }

  /// The file really is as large as its sizes claim, but takes no room.
  Outcome stats_of_sparse(const std::string& start) const {
    const std::string path = dir_.write("perf.data", start);
    EXPECT_EQ(::truncate(path.c_str(), 64 * kGiB), 0);
    return run_capped({"stats", path});
  }

  static void expect_limit(const Outcome& outcome, const std::string& words, int status = 1) {
    EXPECT_EQ(outcome.status, status);
    EXPECT_EQ(lines_of(outcome.err).size(), 1U) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr(words));
  }

  TempDir dir_;
};

TEST_F(Limits, EventsInAFile) {
  expect_limit(stats_of_sparse(with_word(one_sample().build(), kAttrTableSizeAt, 144 * 100'000'000ULL)),
               "100000000 events, above the limit of 65536");
}

TEST_F(Limits, EventsInAPipe) {
  RecordingBuilder builder({.pipe = true});
  for (int i = 0; i < 65536; ++i) builder.event({});
  EXPECT_EQ(run_capped({"stats", "-"}, builder.build()).status, 0);
  expect_limit(run_capped({"stats", "-"}, builder.event({}).build()), "65537 events, above the limit of 65536");
}

TEST_F(Limits, AttrSize) {
  expect_limit(stats_of_sparse(with_word(with_word(one_sample().build(), kAttrStrideAt, kGiB), kAttrTableSizeAt, kGiB)),
               "bytes in an attr, above the limit of 4096");
}

TEST_F(Limits, Ids) {
  constexpr std::size_t kIdsSizeAt = 104 + 8 + 128 + 8;
  expect_limit(stats_of_sparse(with_word(one_sample().build(), kIdsSizeAt, 32 * kGiB)),
               "4294967296 event ids, above the limit of 8388608");
}

TEST_F(Limits, CpusCostOnlyTheirSection) {
  constexpr unsigned kCpuTopology = 13;
  const std::string bytes = one_sample().feature(kCpuTopology, Encoder().u32(1).str("0-3999999999").u32(0)).build();
  expect_limit(run_capped({"info", "-"}, bytes), "4000000000 CPUs, above the limit of 65536", 3);
}

TEST_F(Limits, ASampleOfAnAbsurdCpuReservesNothing) {
  const std::string bytes = one_sample().sample(0, {.time = 2, .cpu = 4'000'000'000}).build();
  expect_limit(run_capped({"convert", "-", "--to-ctf", dir_ / "trace"}, bytes), "wrote 2 samples", 0);
}

TEST_F(Limits, SectionSize) {
  constexpr unsigned kHostname = 3;
  const std::string bytes = one_sample().feature(kHostname, Encoder().u64(0)).build();
  expect_limit(stats_of_sparse(with_word(bytes, bytes.size() - 16, 32 * kGiB)),
               "bytes of metadata, above the limit of 1073741824");
}

TEST_F(Limits, RecordSize) {
  const std::string bytes = one_sample().raw_record(kAuxtraceRecord, Encoder().u64(2 * kGiB).zeros(32)).build();
  const std::string path = dir_.write("perf.data", with_word(bytes, kDataSizeAt, 56 + 48 + 2 * kGiB));
  ASSERT_EQ(::truncate(path.c_str(), static_cast<off_t>(bytes.size() + 2 * kGiB)), 0);
  expect_limit(run_capped({"stats", path}), "bytes in one record, above the limit of 1073741824");
}

/// A zstd frame whose blocks of 4 bytes each stand for 128 KiB of one byte.
std::string zstd_bomb(std::string_view start, std::size_t blocks) {
  const auto block_header = [](std::uint32_t size, std::uint32_t kind) {
    return Encoder().u32(size << 3 | kind << 1).data().substr(0, 3);
  };
  Encoder out = Encoder().u32(0xfd2fb528).u8(0).u8(0x38);
  out.bytes(block_header(static_cast<std::uint32_t>(start.size()), 0)).bytes(start);
  for (std::size_t i = 0; i < blocks; ++i) out.bytes(block_header(128 << 10, 1)).u8(8);
  return out.data();
}

TEST_F(Limits, AZstdBombAroundARecording) {
  for (const bool is_pipe : {false, true}) {
    expect_limit(run_capped({"stats", "-"}, zstd_bomb(one_sample({.pipe = is_pipe}).build(), 1'000'000)),
                 "the limit of 4096 times its size");
  }
}

/// Of an unknown type, and so passed on.
std::string blank_records(std::size_t count) {
  const std::string record = Encoder().u32(200).u16(0).u16(2048).zeros(2040).data();
  std::string all;
  for (std::size_t i = 0; i < count; ++i) all += record;
  return all;
}

TEST_F(Limits, AZstdBombInsideARecording) {
  const std::string frame = run({"zstd"}, blank_records(8192)).out;
  Encoder frames;
  while (frames.data().size() < 60'000) frames.bytes(frame);
  RecordingBuilder builder = one_sample();
  builder.raw_record(static_cast<std::uint32_t>(Zstd::compressed), frames);
  expect_limit(run_capped({"stats", "-"}, builder.build()), "the limit of 4096 times its size");
}

// gzip cannot expand by more than 1,032 times, so it never meets the limit.
TEST_F(Limits, AGzipBombIsReadInLittleMemory) {
  const std::string member = run({"gzip", "-9"}, blank_records(4000)).out;
  std::string bytes = run({"gzip"}, one_sample({.pipe = true}).build()).out;
  for (int i = 0; i < 100; ++i) bytes += member;
  const Outcome outcome = run_capped({"stats", "--json", "-"}, bytes);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("400000"));
}

}  // namespace
}  // namespace perfmill::test
