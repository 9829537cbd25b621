#pragma once

#include <cstdint>

#include "format/records/sample_layout.hpp"
#include "perfmill/record_type.hpp"

namespace perfmill::format {

enum class Fit : std::uint8_t {
  none,   ///< The typed view would read past the end.
  loose,  ///< There are bytes to spare, or the type is unknown.
  exact,
};

/// How a kernel record other than a sample fits `body`, which is the record without its trailer.
/// `layout` is its event's, or null.
Fit kernel_record_fit(RecordType type, Bytes body, const Layout* layout, bool swapped);

}  // namespace perfmill::format
