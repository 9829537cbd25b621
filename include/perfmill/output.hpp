#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace perfmill {

/// Takes an exporter's output piece by piece, in order and never on two threads at once. It throws to stop it.
using Output = std::function<void(std::string_view)>;

/// `readable` is for people, and its layout may change.
enum class TextFormat : std::uint8_t { readable, json };

/// Text from a recording, made safe for a terminal: control characters and bytes that are not UTF-8 become `\xNN`.
std::string printable(std::string_view text);

}  // namespace perfmill
