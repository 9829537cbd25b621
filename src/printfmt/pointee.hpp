#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "printfmt/types.hpp"

// The kernel's extensions of %p that print what the pointer points to.
namespace perfmill::printfmt {

/// How many of the characters after a `%p` make such an extension; 0 if they make none.
std::size_t pointee_extension_size(std::string_view after_p);

/// `count` is the conversion's width, which %ph and %pb take for a length. False if `bytes` are too few.
bool print_pointee(std::string_view extension, Bytes bytes, std::optional<std::size_t> count, Machine machine,
                   std::string& out);

}  // namespace perfmill::printfmt
