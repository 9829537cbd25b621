#pragma once

#include <cstdint>

#include "perfmill/bytes.hpp"

// The records of Arm's Statistical Profiling Extension, as the Arm Architecture Reference Manual describes them.
namespace perfmill::format::spe {

enum class OperationClass : std::uint8_t { other, load_store, branch, unknown };

/// The bits of the Events packet.
enum EventBit : std::uint32_t {
  kL1Access = 1U << 2,
  kL1Refill = 1U << 3,
  kTlbAccess = 1U << 4,
  kTlbWalk = 1U << 5,
  kNotTaken = 1U << 6,
  kMispredicted = 1U << 7,
  kLastLevelAccess = 1U << 8,
  kLastLevelMiss = 1U << 9,
  kRemoteAccess = 1U << 10,
  kTransactional = 1U << 16,
  kL2Access = 1U << 19,
  kL2Miss = 1U << 20,
  kDataModified = 1U << 21,
  kRecentlyFetched = 1U << 22,
  kDataSnooped = 1U << 23,
};

/// What one record tells of a sampled operation. A number without a packet is 0.
struct Operation {
  std::uint64_t pc = 0;
  std::uint64_t target = 0;
  std::uint64_t previous_target = 0;
  std::uint64_t address = 0;
  std::uint64_t physical_address = 0;
  std::uint64_t timestamp = 0;
  std::uint32_t context = 0;
  std::uint32_t events = 0;
  std::uint16_t latency = 0;
  std::uint16_t source = 0;
  OperationClass type = OperationClass::unknown;
  std::uint8_t subclass = 0;
  bool has_context = false;
  bool has_timestamp = false;
  bool is_whole = false;  ///< If not, it lacks its PC or its end, and only tells that a record was lost.

  bool has(std::uint32_t any_of_events) const { return (events & any_of_events) != 0; }
  bool is_load() const { return type == OperationClass::load_store && (subclass & 1U) == 0; }
  bool is_store() const { return type == OperationClass::load_store && (subclass & 1U) != 0; }
  bool is_vector_arithmetic() const {
    return type == OperationClass::other && ((subclass & 0xfcU) == 4 || (subclass & 9U) == 8);
  }
  bool is_branch() const { return type == OperationClass::branch; }

  // These are for branches. Few cores tell calls and returns from other branches.
  enum class Role : std::uint8_t { untold, call, ret, neither };
  Role role() const { return static_cast<Role>(subclass >> 3U & 3U); }
  bool is_conditional() const { return (subclass & 1U) != 0; }
  bool is_indirect() const { return (subclass & 2U) != 0; }
};

/// Reads the packets of one buffer, which may come in any number of slices.
class PacketReader {
 public:
  /// So many readable bytes must follow a slice.
  static constexpr std::size_t kPadding = 16;

  /// Takes the rest of a record off the front of `slice`, and returns whether it got to its end. If not, no more than a
  /// part of a packet is left. `end_offset` is that of the slice's end in the buffer's stream.
  bool read(Bytes& slice, std::uint64_t end_offset, Operation& operation);
  /// Gives up the record that is under way, and returns whether there was one.
  bool abandon();

 private:
  void take_address(unsigned index, std::uint64_t payload);
  void take(unsigned header, unsigned index, std::uint64_t payload);
  void finish(bool has_end, Operation& operation);

  Operation current_;
  bool has_pc_ = false;
  bool has_packets_ = false;
};

}  // namespace perfmill::format::spe
