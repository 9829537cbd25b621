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
  std::string system;               ///< Such as `sched`.
  std::string name;                 ///< Empty if it cannot be told.
  std::optional<std::uint64_t> id;  ///< As in Attr::tracepoint_id(); empty if it cannot be told.
  std::string reason;               ///< Why, as a message for people.
};

/// What the recorder copied from tracefs, which it does if it records a tracepoint.
struct TracingData {
  /// Never null. A copy of a pointer keeps its format alive after the Recording.
  std::vector<std::shared_ptr<const TracepointFormat>> formats;
  std::vector<UnreadableFormat> unreadable_formats;
  unsigned long_size = 0;       ///< Bytes in the kernel's `long`, which may be wider than the recorder's.
  std::uint32_t page_size = 0;  ///< In bytes.
  /// The kernel's constant strings by address, without their quotes and with escapes such as `\n` as written.
  std::map<std::uint64_t, std::string> printk_formats;
  std::map<std::int32_t, std::string> thread_names;  ///< Threads' names by their id; old recordings have none.
  std::string kallsyms;                              ///< The text of /proc/kallsyms; only old recordings have it.
};

}  // namespace perfmill
