#pragma once

#include <cstdint>
#include <optional>

#include "format/framing/framing.hpp"
#include "io/window.hpp"
#include "perfmill/damage.hpp"

namespace perfmill::format {

/// Whether the bytes start with a record header of a known type.
bool starts_like_a_record(Bytes bytes, bool swapped);

/// Whether a whole record looks like one that a recorder wrote: a far stricter test than reading needs.
/// `recent_time` is that of a good record nearby, or 0.
bool is_plausible(const Inspection& inspection, const Catalog& catalog, std::uint64_t recent_time);

/// Whether another record ends exactly where this one does, which means that a damaged size has swallowed it.
bool hides_records(const Record& record, const Catalog& catalog);

/// Whether several plausible records in a row start inside the window's first `size` bytes, not counting the first.
bool records_start_within(std::size_t size, io::Window& window, const Catalog& catalog, std::uint64_t recent_time);

/// A range of bytes that are not records.
struct Gap {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  DamageKind kind = DamageKind::garbage;  ///< `truncated` if it is the start of the file's last record.
  std::optional<std::byte> fill;          ///< Set if the gap starts with one repeated byte.
  bool starts_with_a_type = false;        ///< The record type is intact, so the damage began after it.
  /// The gap starts with as many zeros as records have, but is not just one record with a damaged header.
  bool resembles_records = false;
  bool is_only_text = true;
  bool ends_a_line = false;
  bool is_only_fill = true;
  bool reaches_end = false;
};

/// Advances the window to the next run of plausible records, or to its end.
Gap skip_gap(io::Window& window, const Catalog& catalog, std::uint64_t recent_time);

/// Describes the gap and its likely cause, for the user.
std::string explain(const Gap& gap);

}  // namespace perfmill::format
