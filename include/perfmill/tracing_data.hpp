#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "perfmill/tracepoint.hpp"

namespace perfmill {

/// A format file that could not be parsed. Its event's samples have their raw bytes, but no fields.
struct UnreadableFormat {
  std::string system;
  std::string name;  ///< Empty if it cannot be told.
  std::optional<std::uint64_t> id;
  std::string reason;
};

/// What the recorder copied from tracefs.
struct TracingData {
  std::vector<std::shared_ptr<const TracepointFormat>> formats;
  std::vector<UnreadableFormat> unreadable_formats;
  unsigned long_size = 0;  ///< The kernel's, which may be wider than the recorder's.
  std::uint32_t page_size = 0;
  /// The kernel's constant strings by address, without their quotes and with escapes such as `\n` as written.
  std::map<std::uint64_t, std::string> printk_formats;
  std::map<std::int32_t, std::string> saved_commands;  ///< By thread id.
  std::string kallsyms;                                ///< The text of /proc/kallsyms; only old recordings have it.
};

}  // namespace perfmill
