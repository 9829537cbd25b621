#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace perfmill {

enum class DamageKind : std::uint8_t {
  unfinished,    ///< The recorder never closed the file: it was killed, ran out of disk, or is still running.
  truncated,     ///< The input ends before the recording does.
  zeroed,        ///< Zeros stand where records should be.
  text,          ///< Text stands where records should be.
  garbage,       ///< Other bytes stand where records should be.
  compression,   ///< A compressed stream is broken, so its rest is beyond reach.
  feature,       ///< A metadata section cannot be read.
  missing_file,  ///< A file of a directory is not there.
};

std::string_view name_of(DamageKind);

/// A part of the input that could not be read, and was read past.
struct Damage {
  DamageKind kind = DamageKind::garbage;
  std::uint32_t file = 0;     ///< An index into Recording::files().
  std::uint64_t offset = 0;   ///< Where it starts in that file.
  std::uint64_t skipped = 0;  ///< Bytes that are there but were of no use.
  std::string message;        ///< What happened and the likely cause, as a sentence.
};

}  // namespace perfmill
