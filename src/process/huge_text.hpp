#pragma once

#include <optional>

#include "process/tasks.hpp"

// A program may copy its code to anonymous huge pages at the same addresses. No record tells of an munmap, so only the
// mappings' places tell such a copy from JIT code that lies where a library once was.
namespace perfmill::process {

/// Whether the anonymous mapping takes the place of a file's code with a copy of that code.
bool is_copy_of_text(const Process& process, const Mapping& anonymous);

/// In the mappings that perf read from /proc, such a copy is a hole in the file's code. These give the hole as a
/// mapping of the file: one that `anonymous` is, and one that lies just before `text`.
std::optional<Mapping> hole_after_text(const AddressSpace& space, const Mapping& anonymous);
std::optional<Mapping> hole_before_text(const AddressSpace& space, const Mapping& text);

}  // namespace perfmill::process
