#pragma once

#include <deque>
#include <map>
#include <vector>

#include "format/spe/setup.hpp"
#include "io/file.hpp"

namespace perfmill::stream {

/// An operation, with all that can be told of its samples without regard to other records.
struct Decoded {
  format::spe::Operation operation;
  std::uint64_t time = 0;
  std::uint64_t data_source = 0;
  unsigned kinds = 0;  ///< The bits of the events that get a sample.
};

/// The trace of one CPU or thread, as a queue of operations.
class TraceBuffer {
 public:
  std::uint32_t number = 0;
  std::optional<std::uint32_t> cpu;
  std::optional<std::int32_t> tid;

  const Decoded& front() const { return current_[taken_]; }

 private:
  friend class TraceBuffers;

  /// The payload of one AUXTRACE record.
  struct Piece {
    ByteSource* source = nullptr;  ///< Null for the temporary file.
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::uint64_t aux_offset = 0;
    std::uint64_t time = 0;  ///< Of the record before it.
  };

  std::deque<Piece> pieces_;  ///< What is not yet decoded.
  format::spe::PacketReader reader_;
  format::spe::Core core_;
  std::optional<std::uint64_t> last_time_;
  std::uint64_t passed_over_ = 0;
  std::vector<Decoded> current_;
  std::size_t taken_ = 0;
  std::vector<Decoded> next_;
};

/// Decodes all buffers a slice at a time, side by side, and holds at most two slices of each.
class TraceBuffers {
 public:
  TraceBuffers(format::Input& input, unsigned threads, std::size_t memory_budget)
      : input_(input), setup_(*input.spe), threads_(threads), budget_(memory_budget) {}

  /// Notes where the payload is in the input, or else copies it to a temporary file.
  void add(const Auxtrace& trace, bool can_be_reread);
  /// Once all are added. Gives those that are not empty.
  std::vector<TraceBuffer*> start();
  /// Moves on to the next operation; false if there is none.
  bool pop(TraceBuffer& buffer) { return ++buffer.taken_ < buffer.current_.size() || take_slice(buffer); }

 private:
  bool take_slice(TraceBuffer& buffer);
  void decode_slice(TraceBuffer& buffer, std::vector<std::byte>& bytes) const;
  void keep(const format::spe::Operation& operation, TraceBuffer& buffer) const;

  format::Input& input_;
  const format::spe::Setup& setup_;
  unsigned threads_;
  std::size_t budget_;
  std::size_t slice_size_ = 0;
  std::map<std::uint32_t, TraceBuffer> buffers_;
  std::vector<TraceBuffer*> hungry_;  ///< Those whose next slice is yet to be decoded.
  io::File copies_;
  std::uint64_t copied_ = 0;
};

}  // namespace perfmill::stream
