#include "format/records/tool_record_check.hpp"

#include <exception>
#include <limits>

#include "format/limits.hpp"
#include "format/records/cpu_map.hpp"
#include "format/records/tool_layout.hpp"
#include "perfmill/tool_records.hpp"

namespace perfmill::format {
namespace {

/// A record whose size has not been checked yet.
class Unchecked {
 public:
  Unchecked(Bytes bytes, bool swapped) : bytes_(bytes), swapped_(swapped) {}

  bool reaches(std::size_t size) const { return bytes_.size() >= size; }
  bool holds(std::size_t offset, std::uint64_t count, std::size_t item_size = 1) const {
    return reaches(offset) && count <= (bytes_.size() - offset) / item_size;
  }
  bool holds(EntryArray table) const {
    return reaches(table.entry_at(0)) && holds(table.entry_at(0), at<std::uint64_t>(table.count_at), table.entry_size);
  }
  bool holds_cpu_map(std::size_t offset) const {
    if (!reaches(offset)) return false;
    try {
      parse_cpu_map({bytes_.subspan(offset), swapped_});
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }

  /// Call reaches() first: this does not check bounds.
  template <class T>
  T at(std::size_t offset) const {
    return detail::load<T>(bytes_.data() + offset, swapped_);
  }
  /// The header's size, which excludes any payload that follows the record.
  std::uint16_t size_field() const { return at<std::uint16_t>(6); }

 private:
  Bytes bytes_;
  bool swapped_;
};

bool attr_fits(const Unchecked& record) {
  if (!record.reaches(16)) return false;
  const std::size_t size = stored_attr_size(record.at<std::uint32_t>(12));
  return size >= kFirstAttrSize && size <= kAttrSizeLimit.most && record.holds(8, size);
}

bool event_update_fits(const Unchecked& record) {
  if (!record.reaches(24)) return false;
  switch (EventUpdate::Kind{record.at<std::uint64_t>(8)}) {
    case EventUpdate::Kind::scale:
      return record.reaches(32);
    case EventUpdate::Kind::cpus:
      return record.holds_cpu_map(24);
    default:
      return true;
  }
}

bool schedstat_fits(RecordType type, const Unchecked& record) {
  if (!record.reaches(kSchedstatColumnsAt)) return false;
  const auto version = record.at<std::uint16_t>(20);
  if (type == RecordType::schedstat_cpu) return !is_known_schedstat(version) || record.reaches(kSchedstatCpuSize);
  return record.holds(kSchedstatColumnsAt, schedstat_domain_columns(version), 4);
}

bool fits(RecordType type, const Unchecked& record) {
  switch (type) {
    case RecordType::header_attr:
      return attr_fits(record);
    case RecordType::header_event_type:
      return record.reaches(16) && !record.reaches(16 + 64 + 1);  // Stray text often has this type, an `A`.
    case RecordType::auxtrace_info:
      return record.reaches(16);
    case RecordType::header_tracing_data:
    case RecordType::simpleperf_tracing_data:
      return record.reaches(12) &&
             record.holds(tracing_blob_at(type, record.size_field()), record.at<std::uint32_t>(8));
    case RecordType::header_build_id:
      return record.reaches(36);
    case RecordType::id_index:
      return record.holds(kIdIndexTable);
    case RecordType::auxtrace:
      return record.reaches(48) && record.size_field() >= 48 &&
             record.holds(record.size_field(), record.at<std::uint64_t>(8));
    case RecordType::auxtrace_error:
      return record.reaches(40) && record.reaches(auxtrace_message_at(record.at<std::uint32_t>(28)));
    case RecordType::thread_map:
      return record.holds(kThreadMapTable);
    case RecordType::cpu_map:
      return record.holds_cpu_map(8);
    case RecordType::stat_config:
    case RecordType::simpleperf_event_id:
      return record.holds(kPairTable);
    case RecordType::stat:
      return record.reaches(48);
    case RecordType::stat_round:
      return record.reaches(24);
    case RecordType::event_update:
      return event_update_fits(record);
    case RecordType::time_conv:
      return record.reaches(32);
    case RecordType::header_feature:
      return record.reaches(16) && record.at<std::uint64_t>(8) <= std::numeric_limits<std::uint32_t>::max();
    case RecordType::compressed2:
      return record.reaches(16) && record.holds(16, record.at<std::uint64_t>(8));
    case RecordType::bpf_metadata:
      return record.holds(kBpfMetadataTable);
    case RecordType::schedstat_cpu:
    case RecordType::schedstat_domain:
      return schedstat_fits(type, record);
    case RecordType::simpleperf_kernel_symbol:
      return record.reaches(12) && record.holds(12, record.at<std::uint32_t>(8));
    default:
      return true;
  }
}

}  // namespace

bool tool_record_fits(RecordType type, Bytes record, bool swapped) noexcept { return fits(type, {record, swapped}); }

}  // namespace perfmill::format
