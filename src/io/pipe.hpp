#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "io/file.hpp"
#include "perfmill/source.hpp"

namespace perfmill::io {

/// Input that comes once: a pipe, a socket or a device.
///
/// A recorder that finds its pipe full loses samples. So a thread keeps draining the pipe into a backlog, which carries
/// the reader over its pauses, such as for loading symbols or a slow write.
class Pipe : public ByteSource {
 public:
  Pipe(File file, const std::atomic<bool>* cancel);

  std::size_t read(std::uint64_t offset, std::span<std::byte> into) override;

  /// Waits a moment at most, and says whether read() would now return at once.
  bool await_input();
  /// How many bytes read() has given.
  std::uint64_t position() const { return position_; }

 private:
  static constexpr std::size_t kMostBacklog = 16 << 20;
  static constexpr std::chrono::milliseconds kMoment{50};

  /// Reads once, unless a moment passes without input or without room. False at the end.
  bool drain();
  bool has_input() const { return backlog_size_ != 0 || has_ended_; }

  File file_;
  const std::atomic<bool>* cancel_;
  std::uint64_t position_ = 0;
  std::unique_ptr<std::byte[]> ring_;  // NOLINT(modernize-avoid-c-arrays): a vector would touch all of it.

  std::mutex mutex_;  ///< For the five below.
  std::condition_variable changed_;
  std::size_t backlog_start_ = 0;
  std::size_t backlog_size_ = 0;
  bool has_ended_ = false;
  int error_ = 0;  ///< The errno that ended it.

  std::jthread drainer_;  ///< Last, so that it stops first.
};

}  // namespace perfmill::io
