#pragma once

#include <span>

#include "command.hpp"

namespace perfmill::cli {

/// The command that was chosen, with its options and the session's filled in; null if help was asked for and given.
Command* parse_command_line(std::span<const char* const> arguments, const Commands& commands, Session& session);

}  // namespace perfmill::cli
