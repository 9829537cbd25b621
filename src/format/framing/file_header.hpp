#pragma once

#include <bitset>
#include <cstdint>
#include <optional>

#include "format/events/catalog.hpp"
#include "format/salvage/damage_log.hpp"
#include "perfmill/source.hpp"

namespace perfmill::format {

inline constexpr std::size_t kPipeHeaderSize = 16;
inline constexpr std::size_t kFileHeaderSize = 104;

/// What the first 16 bytes of a recording say.
struct Signature {
  bool swapped = false;
  bool is_pipe = false;
};

/// The damage that a second magic shows. What follows is skipped, as its events, ids and clock are its own.
inline constexpr const char* kAnotherRecording =
    "another recording follows, as from `cat a.data b.data`, and only the first is read";

bool starts_with_magic(Bytes bytes);
/// Empty if the bytes are not the start of a recording.
std::optional<Signature> read_signature(Bytes start);

struct DataSection {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

/// Reads the header, events and features of a file-mode recording. Throws Error (damaged) if the events are unreadable.
DataSection read_file_header(ByteSource& source, Catalog& catalog, DamageLog& damage);

}  // namespace perfmill::format
