#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

#include "export/script/plan.hpp"
#include "export/text/text.hpp"

namespace perfmill::script {

inline constexpr std::uint64_t kSecond = 1'000'000'000;

using exporting::Text;

/// Who was running, where and when. perf shows what is not recorded as -1.
struct Origin {
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  std::int32_t cpu = -1;
  std::uint64_t time = 0;

  bool operator==(const Origin&) const = default;

  static Origin of(const Record& record) {
    return {record.pid().value_or(-1), record.tid().value_or(-1), static_cast<std::int32_t>(record.cpu().value_or(~0U)),
            record.time().value_or(0)};
  }
};

/// The columns that every line starts with, from the thread's name to the time.
class Columns {
 public:
  /// Relative times count from `time_base`, which they also update; so they need their lines in order.
  Columns(const ScriptOptions& options, const std::optional<ClockData>& clock, std::uint64_t& time_base)
      : options_(options), clock_(clock), time_base_(time_base) {}

  void add(const Plan& plan, const Record& record, const Origin& origin, const ThreadState& thread, Text& out);

 private:
  void add_anew(const Plan& plan, const Record& record, const Origin& origin, const ThreadState& thread, Text& out);
  void add_time(std::uint64_t time, Text& out);
  void add_time_of_day(std::uint64_t time, Text& out);
  void add_fraction(std::uint64_t time, Text& out) const;

  const ScriptOptions& options_;
  std::optional<ClockData> clock_;
  std::uint64_t& time_base_;
  std::optional<std::uint64_t> dated_second_;
  std::string date_;
  /// All that the last decoded sample's columns were made from.
  std::optional<std::tuple<Fields, std::size_t, bool, Origin, std::int32_t, std::optional<std::string>>> last_key_;
  std::string last_text_;
};

/// `seconds` since 1970 in the local time zone, by a strftime() format.
std::string local_time(std::int64_t seconds, const char* format);

}  // namespace perfmill::script
