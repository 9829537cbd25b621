#pragma once

#include <cstddef>

namespace perfmill::io {

/// For memory that is about to be written for the first time: one system call costs less than a fault for each page.
void prefault(void* memory, std::size_t size);

}  // namespace perfmill::io
