#pragma once

#include "perfmill/bytes.hpp"
#include "perfmill/metadata.hpp"

namespace perfmill::format {

/// Stores the section in `metadata.sections`, and parses it if its type is known. Sections may come in any order, and a
/// repeated one replaces the earlier, except that tracing data and build ids accumulate. A malformed body throws Error
/// (damaged) and leaves `metadata` unchanged.
void add_feature(Metadata& metadata, Feature feature, Bytes body, bool swapped);

/// Like add_feature(), for the single entry in a HEADER_BUILD_ID record.
void add_build_id(Metadata& metadata, Bytes record, bool swapped);

}  // namespace perfmill::format
