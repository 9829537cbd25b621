#pragma once

#include <cstdint>
#include <optional>

#include "format/framing/framing.hpp"
#include "io/window.hpp"
#include "perfmill/damage.hpp"

namespace perfmill::format {

/// Whether there is a header of a known type.
bool starts_like_a_record(Bytes bytes, bool swapped);

/// Whether a whole record looks like one that a recorder wrote: a far stricter test than reading needs.
/// `recent_time` is that of a good record nearby, or 0.
bool is_plausible(const Inspection& inspection, const Catalog& catalog, std::uint64_t recent_time);

/// Whether another record ends where this one does: then a damaged size has made this one swallow it.
bool hides_records(const Record& record, const Catalog& catalog);

/// Whether several plausible records in a row start inside the window's first `size` bytes, not counting the first.
bool records_start_within(std::size_t size, io::Window& window, const Catalog& catalog, std::uint64_t recent_time);

/// Bytes that are no records.
struct Gap {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  DamageKind kind = DamageKind::garbage;  ///< `truncated` if they are the start of the file's last record.
  std::optional<std::byte> fill;          ///< The value that its first bytes all have.
  bool starts_with_a_type = false;        ///< So the damage began after its first bytes.
  /// Its first bytes are as full of zeros as records are, and not those of one record whose header alone is damaged.
  bool resembles_records = false;
  bool is_only_text = true;
  bool ends_a_line = false;
  bool is_only_fill = true;
  bool reaches_end = false;
};

/// Moves the window on to the next place where several plausible records stand in a row, or to its end.
Gap skip_gap(io::Window& window, const Catalog& catalog, std::uint64_t recent_time);

/// What happened, and the likely cause.
std::string explain(const Gap& gap);

}  // namespace perfmill::format
