#pragma once

#include "perfmill/bytes.hpp"
#include "perfmill/metadata.hpp"

namespace perfmill::format {

/// Keeps the section's bytes in `metadata.sections`, and fills in its typed form if it has one. If the body is
/// malformed it throws Error (damaged), and `metadata` is as it was. Sections may come in any order.
/// One that comes again replaces the earlier, except that tracing data and build ids add up.
void add_feature(Metadata& metadata, Feature feature, Bytes body, bool swapped);

/// The same for the one entry that a HEADER_BUILD_ID record is.
void add_build_id(Metadata& metadata, Bytes record, bool swapped);

}  // namespace perfmill::format
