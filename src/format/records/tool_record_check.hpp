#pragma once

#include "perfmill/bytes.hpp"
#include "perfmill/record_type.hpp"

namespace perfmill::format {

/// Whether one of perf's or simpleperf's own records is long enough for its typed view. True for unknown types.
/// `record` includes the header and any payload that follows the record.
bool tool_record_fits(RecordType type, Bytes record, bool swapped) noexcept;

}  // namespace perfmill::format
