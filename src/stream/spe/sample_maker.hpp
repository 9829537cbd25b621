#pragma once

#include <array>

#include "stream/batch_source.hpp"
#include "stream/spe/trace_buffers.hpp"

namespace perfmill::stream {

/// Who ran an operation; -1 for what is not known.
struct Runner {
  std::int32_t pid = -1;
  std::int32_t tid = -1;
};

/// Writes operations as the records that the kernel would have written, had it sampled them.
class SpeSampleMaker {
 public:
  explicit SpeSampleMaker(format::Input& input) : input_(input), setup_(*input.spe) {}

  /// What is made next follows this stored record, and shares its place in the file.
  void follow(const Record& record) { before_ = frame_of(record); }
  /// Before each batch.
  void start();
  bool is_full() const { return room_.size() < kMostBytesOfOperation; }
  /// Appends the operation's samples, or a LOST_SAMPLES record if it is not whole.
  void make(const Decoded& decoded, Runner runner, std::uint32_t cpu, Records& records, Owners& owners);

 private:
  static constexpr std::size_t kMostBytesOfOperation = 1024;

  struct Origin {
    std::uint64_t time;
    Runner runner;
    std::uint32_t cpu;
  };

  detail::RecordFrame write_sample(format::spe::Kind kind, const Decoded& decoded, const Origin& origin);
  detail::RecordFrame write_loss(const Origin& origin);
  std::byte* write_branches(std::byte* at, const format::spe::Operation& operation) const;
  detail::RecordFrame finish(RecordType type, CpuMode mode, std::size_t size, const Origin& origin);
  template <class T>
  std::byte* put(std::byte* at, T value) const {
    detail::store(at, value, swapped_);
    return at + sizeof value;
  }

  format::Input& input_;
  const format::spe::Setup& setup_;
  bool swapped_ = input_.catalog->swapped();
  std::array<const format::Layout*, format::spe::kKindCount> layouts_{};
  detail::RecordFrame before_{};
  std::shared_ptr<const void> owner_;  ///< Of the room, until a batch takes it.
  std::span<std::byte> room_;
};

}  // namespace perfmill::stream
