#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "export/fields/field_writers.hpp"
#include "perfmill/flags.hpp"
#include "perfmill/output.hpp"

namespace perfmill::exporting {

/// A FieldSink for values that may be absent. What is absent or empty is left out.
class Outline {
 public:
  Outline(FieldSink& sink, TextFormat format) : sink_(sink), is_for_people_(format == TextFormat::readable) {}

  FieldSink& sink() const { return sink_; }
  bool is_for_people() const { return is_for_people_; }

  void number(std::string_view name, std::optional<std::uint64_t> value) const { put(sink_, name, value); }
  void signed_number(std::string_view name, std::optional<std::int64_t> value) const { put(sink_, name, value); }
  void hex(std::string_view name, std::optional<std::uint64_t> value) const { put_hex(sink_, name, value); }
  void text(std::string_view name, std::optional<std::string_view> value) const {
    if (value && !value->empty()) sink_.text(name, *value);
  }

  /// Short texts, which a person reads best on one line.
  void words(std::string_view name, const std::vector<std::string>& words) const {
    if (!is_for_people_) return list(name, words, [&](const std::string& word) { sink_.text({}, word); });
    std::string line;
    for (const std::string& word : words) line.append(line.empty() ? "" : " ").append(word);
    text(name, line);
  }

  template <class Enum>
  void flags(std::string_view name, Flags<Enum> flags) const {
    std::vector<std::string> names;
    flags.for_each([&](Enum flag) { names.push_back(to_string(flag)); });
    words(name, names);
  }

  template <class Describe>
  void object(std::string_view name, Describe describe) const {
    sink_.begin_object(name);
    describe();
    sink_.end_object();
  }

  template <class Value, class Describe>
  void object(std::string_view name, const std::optional<Value>& value, Describe describe) const {
    if (value) object(name, [&] { describe(*value); });
  }

  /// A list with an object for each item, whose members describe(item) gives.
  template <class Items, class Describe>
  void objects(std::string_view name, const Items& items, Describe describe) const {
    if (!items.empty()) put_objects(sink_, name, items, describe);
  }

  template <class Items, class Describe>
  void list(std::string_view name, const Items& items, Describe describe) const {
    if (items.empty()) return;
    sink_.begin_list(name);
    for (const auto& item : items) describe(item);
    sink_.end_list();
  }

 private:
  FieldSink& sink_;
  bool is_for_people_;
};

/// For values where 0 means "not in use".
inline std::optional<std::uint64_t> unless_zero(std::uint64_t value) {
  return value != 0 ? std::optional(value) : std::nullopt;
}

/// Spells numbers as they come, with runs shortened: `1-4,9`.
class NumberRuns {
 public:
  void add(std::uint64_t number) {
    if (runs_.empty() || number == 0 || runs_.back().last != number - 1) runs_.push_back({.first = number});
    runs_.back().last = number;
  }

  std::string to_string() const {
    std::string text;
    for (const Run& run : runs_) {
      text.append(text.empty() ? "" : ",").append(std::to_string(run.first));
      if (run.last != run.first) text.append("-").append(std::to_string(run.last));
    }
    return text;
  }

 private:
  struct Run {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
  };

  std::vector<Run> runs_;
};

}  // namespace perfmill::exporting
