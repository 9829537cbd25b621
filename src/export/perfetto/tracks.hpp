#pragma once

#include <optional>
#include <unordered_map>

#include "export/perfetto/wire.hpp"

namespace perfmill::perfetto {

/// Whom an event belongs to: a thread, or a CPU where the thread is idle or unknown.
struct Owner {
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  std::optional<std::uint32_t> cpu{};
  std::string_view name{};
  std::string_view process_name{};

  bool is_thread() const { return pid > 0 && tid > 0; }
  /// Of its own track. It needs no table, so that any worker can tell it. These are odd, and all others even.
  std::uint64_t uuid() const {
    if (is_thread()) return static_cast<std::uint64_t>(pid) << 33 | static_cast<std::uint64_t>(tid) << 1 | 1;
    return (cpu ? std::uint64_t{*cpu} + 1 : 0) << 1 | 1;
  }
};

inline std::string_view text_or_empty(const std::optional<std::string>& text) {
  return text ? *text : std::string_view();
}

/// Describes each track before its first use.
class Tracks {
 public:
  explicit Tracks(Wire& wire) : wire_(wire) {}

  void describe(const Owner& owner, std::uint64_t time) { know(owner, time); }
  /// A track of that name below the owner's, which is free from `begin` to `end`. Slices of one track must nest, and
  /// Perfetto draws tracks of one name as one. `name` must outlive this.
  std::uint64_t lane(const Owner& owner, std::string_view name, std::uint64_t begin, std::uint64_t end);
  /// A new track of the whole trace.
  std::uint64_t add_counter(std::string_view name);

 private:
  struct Lane {
    std::string_view name;
    std::uint64_t uuid = 0;
    std::uint64_t end = 0;
  };
  struct Known {
    std::string name;
    std::uint64_t named_at = 0;
    std::vector<Lane> lanes;
  };

  Known& know(const Owner& owner, std::uint64_t time);
  void write_owner(const Owner& owner, std::uint64_t time);

  Wire& wire_;
  std::unordered_map<std::uint64_t, Known> owners_;
  std::uint64_t last_uuid_ = 0;
};

}  // namespace perfmill::perfetto
