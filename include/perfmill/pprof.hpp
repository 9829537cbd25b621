#pragma once

#include "perfmill/output.hpp"

namespace perfmill {

struct Profile;

struct PprofOptions {
  /// 0 chooses by the number of CPUs. The output is the same for any number.
  unsigned threads = 0;
};

/// Writes a gzipped pprof profile with all events that have samples. For files and lines, build the profile with
/// SymbolOptions::source_lines.
void write_pprof(const Profile& profile, const PprofOptions& options, const Output& output);

}  // namespace perfmill
