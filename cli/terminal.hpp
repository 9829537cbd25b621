#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace perfmill::cli {

enum class Colour : std::uint8_t { none = 0, red = 31, yellow = 33, cyan = 36 };

/// For standard error. It stays plain unless that is a terminal, and if NO_COLOR is set.
std::string coloured(std::string_view text, Colour colour);

/// Whether standard error is a terminal that can redraw a line.
bool errors_go_to_terminal();

/// Some shells make their pipes of sockets, so those count too.
bool is_pipe(int descriptor);
bool is_pipe(const std::string& path);

/// Empty if it is not set.
std::string environment_variable(const char* name);

}  // namespace perfmill::cli
