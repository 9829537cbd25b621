#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "format/events/catalog.hpp"
#include "format/records/kernel_record_check.hpp"
#include "perfmill/record.hpp"

namespace perfmill::format {

using detail::RecordFrame;

/// Consecutive records in one buffer.
struct Chunk {
  std::vector<Record> records;
  std::shared_ptr<const void> owner;
  bool follows_loss = false;  ///< Records may have been lost to damage just before it.
};

/// What a record inherits from those before it.
struct Position {
  static constexpr std::uint16_t kInheritedMarks = RecordFrame::kFollowsLost | RecordFrame::kAfterRounds;

  std::uint64_t sequence = 0;
  std::uint64_t time = 0;
  std::uint16_t marks = 0;

  /// One that would stamp the record as it is stamped.
  static Position before(const RecordFrame& frame) {
    return {frame.sequence, frame.time, static_cast<std::uint16_t>(frame.marks & kInheritedMarks)};
  }
  /// Gives the record its inheritance, and moves past it.
  void stamp(Record& record);
};

/// Where the bytes that are framed come from.
struct Origin {
  std::uint16_t file = 0;
  std::uint64_t offset = 0;  ///< Of the first byte or, if packed, of the record that they came out of.
  bool is_packed = false;
};

/// What stands at the start of some bytes.
struct Inspection {
  enum class Status : std::uint8_t { whole, partial, invalid };

  Status status = Status::invalid;
  std::uint64_t size = 0;  ///< With the payload that follows some types. If partial, what is needed to tell more.
  Fit fit = Fit::none;
  Record record;  ///< If whole; not yet stamped.
};

/// The size that the record at the start of `bytes` claims, as far as they tell. They hold at least its header.
std::uint64_t stated_size(Bytes bytes, bool swapped);

Inspection inspect(Bytes bytes, const Catalog& catalog, Origin origin);

struct Framed {
  std::size_t size = 0;  ///< The bytes that became records.
  /// Why it stopped: `whole` if the last record is a declaration, which must be applied before the next is framed.
  Inspection::Status status = Inspection::Status::partial;
  std::uint64_t needed = 0;
  bool has_wrappers = false;  ///< Some of the records hold others.
};

/// Appends the records at the start of `bytes`, each checked against its layout.
Framed frame_records(Bytes bytes, const Catalog& catalog, Origin origin, Position& position,
                     std::vector<Record>& records);

/// Whether only those bits of a header's `misc` are set that have a meaning.
constexpr bool is_sane_misc(std::uint16_t misc) {
  return (misc & 0x0ff8U) == 0 && static_cast<CpuMode>(misc & 7U) <= CpuMode::guest_user;
}

constexpr bool is_compressed(RecordType type) {
  return type == RecordType::compressed || type == RecordType::compressed2;
}

constexpr bool is_wrapper(RecordType type) {
  return is_compressed(type) || type == RecordType::simpleperf_split || type == RecordType::simpleperf_split_end;
}

}  // namespace perfmill::format
