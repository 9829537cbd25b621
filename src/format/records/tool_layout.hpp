#pragma once

#include <cstddef>
#include <cstdint>

#include "perfmill/record_type.hpp"

// Layouts of perf's own records, shared by their views and tool_record_fits(). Offsets include the header.
namespace perfmill::format {

/// A 64-bit count, and that many entries.
struct EntryArray {
  std::size_t count_at;
  std::size_t entry_size;

  constexpr std::size_t entry_at(std::size_t index) const { return count_at + 8 + entry_size * index; }
};

inline constexpr EntryArray kIdIndexTable{8, 32};
inline constexpr EntryArray kThreadMapTable{8, 24};
inline constexpr EntryArray kPairTable{8, 16};
inline constexpr EntryArray kBpfMetadataTable{520, 320};

inline constexpr std::uint32_t kFirstAttrSize = 64;

/// The oldest attrs have 0 in their size field.
constexpr std::size_t stored_attr_size(std::uint32_t size_field) {
  return size_field == 0 ? kFirstAttrSize : size_field;
}

/// perf puts the blob behind a record of 12 or 16 bytes; simpleperf puts it inside, in old versions under perf's type.
constexpr std::size_t tracing_blob_at(RecordType type, std::uint16_t size_field) {
  return type == RecordType::header_tracing_data && size_field == 16 ? 16 : 12;
}

constexpr std::size_t auxtrace_message_at(std::uint32_t version) { return version == 0 ? 40 : 48; }

inline constexpr std::size_t kSchedstatColumnsAt = 24;
inline constexpr std::size_t kSchedstatCpuSize = 72;

constexpr bool is_known_schedstat(std::uint16_t version) { return version >= 15 && version <= 17; }

constexpr std::size_t schedstat_domain_columns(std::uint16_t version) {
  if (!is_known_schedstat(version)) return 0;
  return version == 17 ? 45 : 36;
}

}  // namespace perfmill::format
