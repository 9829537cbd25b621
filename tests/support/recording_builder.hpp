#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/abi.hpp"
#include "support/encoder.hpp"

namespace perfmill::test {

/// By record type.
enum class Zstd : std::uint32_t { none = 0, compressed = 81, compressed2 = 83 };

struct BuilderOptions {
  std::endian order = std::endian::little;
  bool pipe = false;
  Zstd zstd = Zstd::none;
  std::size_t zstd_piece = 1001;  ///< How many bytes of kernel records go into each compressed one, cut anywhere.
  std::uint32_t attr_size = 128;
};

struct IdIndexSpec {
  std::uint64_t id = 0;
  std::uint64_t buffer = 0;
  std::int64_t cpu = -1;
  std::int64_t tid = -1;
};

struct TracepointSpec {
  std::string system;
  std::string format;  ///< The text of its `format` file, whose ID is the event's config.
};

/// Makes the bytes of a perf.data, without the library's help. Events are known by their index.
///
///     RecordingBuilder builder({.order = std::endian::big});
///     builder.event({.name = "cycles", .ids = {7}}).sample(0, {.ip = 0x1000, .time = 5}).finished_round();
///     builder.kernel_record(PERF_RECORD_LOST, builder.encoder().u64(7).u64(100), {.time = 6, .cpu = 1});
///     const std::string bytes = builder.build();
class RecordingBuilder {
 public:
  explicit RecordingBuilder(const BuilderOptions& options = {}) : options_(options) {}

  /// For a body in the recording's byte order.
  Encoder encoder() const { return Encoder(options_.order); }

  RecordingBuilder& event(const EventSpec& event);
  RecordingBuilder& feature(unsigned id, const Encoder& body);
  RecordingBuilder& tracing_data(const std::vector<TracepointSpec>& tracepoints);

  RecordingBuilder& sample(std::size_t event, const SampleSpec& sample);
  /// The body is padded to a multiple of 8 bytes, and the trailer follows.
  RecordingBuilder& kernel_record(std::uint32_t type, Encoder body, const TrailerSpec& trailer, std::uint16_t misc = 0);
  /// A header and the body as it is. Neither this nor the ones below are ever compressed.
  RecordingBuilder& raw_record(std::uint32_t type, const Encoder& body, std::uint16_t misc = 0);
  /// Bytes without a header: the payload of an AUXTRACE record, or damage.
  RecordingBuilder& raw_bytes(std::string_view bytes);
  RecordingBuilder& finished_round();
  /// Declares an event here, not at the start. sample() does not know of it.
  RecordingBuilder& late_event(const EventSpec& event);
  RecordingBuilder& id_index(const std::vector<IdIndexSpec>& entries);

  std::string build() const;
  /// The records alone, as in a `data.N` of a directory.
  std::string build_records() const;

 private:
  /// Consecutive records that either all are compressed, or all are not.
  struct Stretch {
    bool is_compressed;
    std::string bytes;
  };

  RecordingBuilder& append(bool from_kernel, std::string_view bytes);
  std::string framed(std::uint32_t type, std::string_view body, std::uint16_t misc = 0) const;
  std::string framed_zstd(std::string_view packed) const;
  std::string framed_attr(const EventSpec& event) const;
  std::map<unsigned, std::string> all_features() const;
  std::string build_file() const;
  std::string build_pipe() const;

  BuilderOptions options_;
  std::vector<EventSpec> events_;
  std::map<unsigned, std::string> features_;
  std::vector<Stretch> stretches_;
};

}  // namespace perfmill::test
