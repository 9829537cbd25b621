#pragma once

#include <cstdint>
#include <memory>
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
  bool follows_loss = false;  ///< Records may have been lost to damage just before this chunk.
};

/// What a record takes from those before it: its sequence number, some marks, and a time if it has none.
struct Position {
  static constexpr std::uint16_t kInheritedMarks = RecordFrame::kFollowsLost | RecordFrame::kAfterRounds;

  std::uint64_t sequence = 0;
  std::uint64_t time = 0;
  std::uint16_t marks = 0;

  /// The position just before a record that has been stamped.
  static Position before(const RecordFrame& frame) {
    return {frame.sequence, frame.time, static_cast<std::uint16_t>(frame.marks & kInheritedMarks)};
  }
  /// Writes the position into the record, and advances past the record.
  void stamp(Record& record);
};

/// Where in the recording the bytes to frame come from.
struct Origin {
  std::uint16_t file = 0;
  std::uint64_t offset = 0;  ///< Of the first byte or, if packed, of the wrapper record around it.
  bool is_packed = false;
};

/// The result of checking whether some bytes start with a record.
struct Inspection {
  enum class Status : std::uint8_t { whole, partial, invalid };

  Status status = Status::invalid;
  std::uint64_t size = 0;  ///< Includes a trailing payload. If partial, the bytes needed to go on.
  Fit fit = Fit::none;
  Record record;  ///< Set only if whole, and not yet stamped.
};

/// The size that the record at the start of `bytes` claims, as far as known. `bytes` holds at least a header.
std::uint64_t stated_size(Bytes bytes, bool swapped);

Inspection inspect(Bytes bytes, const Catalog& catalog, Origin origin);

struct Framed {
  std::size_t size = 0;  ///< The bytes that became records.
  /// Why framing stopped: `whole` after a declaration, which must be applied before the next record is framed.
  Inspection::Status status = Inspection::Status::partial;
  std::uint64_t needed = 0;
  bool has_wrappers = false;
  bool has_trace = false;  ///< Some are COMPRESSED or SPLIT records, which hold others.
};

/// Appends the records at the start of `bytes`, each checked against its layout.
Framed frame_records(Bytes bytes, const Catalog& catalog, Origin origin, Position& position,
                     std::vector<Record>& records);

/// Whether a header's `misc` has only defined bits set.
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
