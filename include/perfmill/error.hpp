#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace perfmill {

enum class ErrorCode : std::uint8_t {
  io,                ///< The system refused to open, read or write something.
  not_a_recording,   ///< The input is something else; the message says what it seems to be.
  damaged,           ///< So little is intact that nothing can be read, or damage was met in strict mode.
  limit,             ///< The input exceeds one of the documented limits.
  unsupported,       ///< The recording lacks what the request needs.
  exists,            ///< The output is there already, and may not be replaced.
  invalid_argument,  ///< An argument is wrong, or names something that the recording does not have.
  cancelled,         ///< By a `cancel` flag, or by TablePass::cancel().
};

std::string_view name_of(ErrorCode);

/// The one exception that the library throws, for what cannot be done at all. what() is a sentence for the user.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message, std::optional<std::uint64_t> offset = std::nullopt)
      : std::runtime_error(message), code_(code), offset_(offset) {}

  ErrorCode code() const noexcept { return code_; }
  /// Where in the input the trouble is, if it has a place.
  std::optional<std::uint64_t> offset() const noexcept { return offset_; }

 private:
  ErrorCode code_;
  std::optional<std::uint64_t> offset_;
};

}  // namespace perfmill
