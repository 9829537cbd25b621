#pragma once

#include <map>
#include <string>
#include <vector>

#include "format/framing/input.hpp"

namespace perfmill::format {

/// Named facts that tell one boot from another: `kernel build id`, `host` and so on. Unknown ones are left out.
using KernelIdentity = std::map<std::string, std::string>;

/// The build id in ELF notes of this machine's byte order, as in /sys/kernel/notes. Empty if there is none.
Bytes build_id_in_notes(Bytes notes);

/// Reads the recording up to its first sample. In pipe mode, the metadata must have been read before.
KernelIdentity recorded_kernel(Input& input);
KernelIdentity running_kernel();

/// Returns the names of the facts that both identities have. Throws Error (invalid_argument) if one differs.
std::vector<std::string> check_same_boot(const KernelIdentity& own, const KernelIdentity& other,
                                         const std::string& lender);

}  // namespace perfmill::format
