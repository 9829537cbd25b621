#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "format/framing/input.hpp"
#include "format/records/sample_rewrite.hpp"

namespace perfmill::stream {

/// A record, and what keeps it alive.
struct OwnedRecord {
  Record record;
  std::shared_ptr<const void> owner;
};

/// The cookie at the end of its callchain, if the user frames were deferred.
std::optional<std::uint64_t> cookie_of(const Sample& sample);

/// Makes the samples that perf counts from those that are stored.
class SampleDeriver {
 public:
  explicit SampleDeriver(format::Input& input) : input_(input) {}

  /// Appends a sample for each counter that has advanced since the last sample, or else the sample itself.
  void derive(const Sample& sample, const std::shared_ptr<const void>& owner, std::vector<OwnedRecord>& derived);

  void forget_thread(std::int32_t tid);

  /// The sample with `user_frames` in place of the cookie at the end of its callchain.
  OwnedRecord merge(const Sample& sample, Words user_frames);
  /// The sample in memory of its own, so that it holds no batch.
  OwnedRecord detach(const Sample& sample);

 private:
  void derive_from_counters(const Sample& sample, std::vector<OwnedRecord>& derived);
  OwnedRecord edited(const Sample& sample, const format::SampleEdit& edit, const format::Layout& layout);

  format::Input& input_;
  /// By thread, where inherited counters count for each, and by id.
  std::map<std::pair<std::int32_t, std::uint64_t>, std::uint64_t> last_values_;
  std::deque<std::int32_t> exited_;
  std::vector<std::byte> scratch_;
  io::Buffer room_;
};

}  // namespace perfmill::stream
