#pragma once

#include "symbols/image.hpp"

// perf lists build ids by path, when it ends. So the id that a binary has from that list may be another file's.
namespace perfmill::symbols {

bool is_listed_build_id(const Binary& binary, Bytes build_id, const Metadata& metadata);

/// Why the binary's file may not be the build that is listed for its path, as `suspect` or `unverified`; empty if
/// nothing suggests so. `listed` is a file of that build, if one was found.
std::optional<Shortfall> doubt_listed_build_id(const Binary& binary, const ElfFile* listed,
                                               const Environment& environment);

}  // namespace perfmill::symbols
