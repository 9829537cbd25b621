#pragma once

#include <map>
#include <string>
#include <vector>

#include "format/framing/input.hpp"

namespace perfmill::format {

/// What tells one boot from another, by name: `kernel build id`, `host` and so on. What is unknown is left out.
using KernelIdentity = std::map<std::string, std::string>;

/// From a series of ELF notes in this machine's byte order, as in /sys/kernel/notes. Empty if there is none.
Bytes build_id_in_notes(Bytes notes);

/// Starts a pass, which ends at the first sample. The metadata of pipe-mode data must have been read.
KernelIdentity recorded_kernel(Input& input);
KernelIdentity running_kernel();

/// The names of the facts that both have. Throws Error (invalid_argument) if one of them differs.
std::vector<std::string> check_same_boot(const KernelIdentity& own, const KernelIdentity& other,
                                         const std::string& lender);

}  // namespace perfmill::format
