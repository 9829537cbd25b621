#pragma once

#include "perfmill/output.hpp"
#include "perfmill/recording.hpp"

namespace perfmill {

/// Describes how a recording is stored, its metadata and its events, as far as they are known: it reads no records.
/// What the recording does not say is left out. Symbol tables, BTF and the kernel's strings appear as counts or sizes;
/// the readable form also shortens what is repeated for each CPU.
void write_info(const Recording& recording, TextFormat format, const Output& output);

}  // namespace perfmill
