// A recording that is cut at any length gives exactly the samples that are whole.

#include <gtest/gtest.h>
#include <zstd.h>

#include <memory>

#include "support/reading.hpp"
#include "support/recording_builder.hpp"
#include "support/trickle_source.hpp"

namespace perfmill::test {
namespace {

/// Finds the samples of a whole recording without the library's help, and the length at which each is complete.
class Survey {
 public:
  explicit Survey(std::string_view bytes) : is_big_endian_(bytes[0] == '2') {
    const bool is_pipe = number(bytes, 8, 8) == 16;
    records_begin = is_pipe ? 16 : number(bytes, 40, 8);
    const std::size_t end = is_pipe ? bytes.size() : records_begin + number(bytes, 48, 8);
    for (std::size_t at = records_begin; at < end;) {
      const std::string_view record = bytes.substr(at, number(bytes, at + 6, 2));
      at += record.size();
      take(record, at);
    }
  }

  std::vector<std::string> whole_within(std::size_t length) const {
    std::vector<std::string> whole;
    for (const auto& [end, sample] : samples_) {
      if (end <= length) whole.push_back(sample);
    }
    return whole;
  }

  std::size_t records_begin = 0;

 private:
  std::size_t number(std::string_view bytes, std::size_t at, std::size_t size) const {
    std::size_t value = 0;
    for (std::size_t i = 0; i < size; ++i) {
      value = value << 8 | static_cast<unsigned char>(bytes[at + (is_big_endian_ ? i : size - 1 - i)]);
    }
    return value;
  }

  void take(std::string_view record, std::size_t end) {
    const std::size_t type = number(record, 0, 4);
    if (type == PERF_RECORD_SAMPLE) samples_.emplace_back(end, record);
    if (type == static_cast<std::size_t>(Zstd::compressed)) unpack(record.substr(8), end);
    if (type == static_cast<std::size_t>(Zstd::compressed2)) unpack(record.substr(16, number(record, 8, 8)), end);
  }

  void unpack(std::string_view payload, std::size_t end) {
    std::string block(1 << 16, '\0');
    ZSTD_inBuffer in{payload.data(), payload.size(), 0};
    ZSTD_outBuffer out{block.data(), block.size(), 0};
    while (in.pos < in.size) ASSERT_EQ(ZSTD_isError(ZSTD_decompressStream(stream_.get(), &out, &in)), 0U);
    unpacked_.append(block, 0, out.pos);
    while (unpacked_.size() >= 8 && number(unpacked_, 6, 2) <= unpacked_.size()) {
      const std::string record = unpacked_.substr(0, number(unpacked_, 6, 2));
      unpacked_.erase(0, record.size());
      take(record, end);
    }
  }

  bool is_big_endian_;
  std::vector<std::pair<std::size_t, std::string>> samples_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> stream_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::string unpacked_;
};

std::vector<std::string> sorted_samples(const Recording& recording, Order order) {
  const Pass pass(recording, {.order = order});
  std::vector<std::string> samples;
  for (const Sample& sample : pass.samples) samples.emplace_back(detail::as_text(sample.record().bytes()));
  std::ranges::sort(samples);
  return samples;
}

void expect_whole_samples_at_every_length(const std::string& bytes, bool is_pipe) {
  const Survey survey(bytes);
  ASSERT_FALSE(survey.whole_within(bytes.size()).empty());
  for (std::size_t length = 0; length <= bytes.size(); ++length) {
    const std::string cut = bytes.substr(0, length);
    std::vector<std::string> expected = survey.whole_within(length);
    std::ranges::sort(expected);
    try {
      const Recording recording = is_pipe ? Recording::open_source(trickle(cut, 300)) : open_bytes(cut);
      ASSERT_EQ(sorted_samples(recording, static_cast<Order>(length % 3)), expected) << "cut at " << length;
      // A pipe that is cut between two records looks whole.
      ASSERT_TRUE(is_pipe || recording.is_complete() == (length == bytes.size())) << "cut at " << length;
    } catch (const Error& error) {
      ASSERT_LT(length, survey.records_begin) << error.what();
    }
  }
}

std::string small_recording(const BuilderOptions& options) {
  RecordingBuilder builder(options);
  builder.event({.name = "plain", .ids = {1}});
  builder.event({.name = "stacks", .sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN, .ids = {2}});
  builder.kernel_record(PERF_RECORD_COMM, builder.encoder().u32(7).u32(7).cstr("work"), {.time = 900});
  for (std::uint32_t i = 0; i < 12; ++i) {
    builder.sample(i % 2, {.ip = 0x1000 + i,
                           .pid = 7,
                           .tid = 7,
                           .time = 1000 + (i ^ 2),
                           .cpu = i / 2 % 2,
                           .callchain = std::vector<std::uint64_t>(i % 5, 0x2000 + i)});
    if (i % 4 == 3) builder.finished_round();
  }
  return builder.build();
}

class Cut : public testing::TestWithParam<std::tuple<bool, bool, Zstd>> {};

TEST_P(Cut, GivesTheSamplesThatAreWhole) {
  const auto [is_pipe, is_big_endian, zstd] = GetParam();
  const std::endian order = is_big_endian ? std::endian::big : std::endian::little;
  expect_whole_samples_at_every_length(
      small_recording({.order = order, .pipe = is_pipe, .zstd = zstd, .zstd_piece = 150}), is_pipe);
}

INSTANTIATE_TEST_SUITE_P(Built, Cut,
                         testing::Combine(testing::Bool(), testing::Bool(),
                                          testing::Values(Zstd::none, Zstd::compressed, Zstd::compressed2)));

TEST(CutRecording, GivesTheSamplesThatAreWhole) {
  expect_whole_samples_at_every_length(read_file(recording_path("x86_64-per-thread.data")), false);
}

}  // namespace
}  // namespace perfmill::test
