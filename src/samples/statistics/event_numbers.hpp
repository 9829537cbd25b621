#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "perfmill/event.hpp"

namespace perfmill::samples {

/// Pairs of indexes. Names may differ in how the event was sampled, but not in what it counts.
std::vector<std::pair<std::size_t, std::size_t>> pair_event_names(std::span<const std::string> before,
                                                                  std::span<const std::string> after);

/// Numbers the events of one run after another. Those that pair_event_names() pairs share a number.
class EventNumbers {
 public:
  /// By Event::index(), for all events of the present run. A pipe may have declared more at each call.
  const std::vector<std::uint32_t>& of(std::span<const Event> events);
  /// Takes the run's events, whose names are final by now, and gives their numbers.
  std::vector<std::uint32_t> end_run(std::span<const Event> events);

  /// These two are by number, as the first run that has the event tells them.
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<Attr>& attrs() const { return attrs_; }

 private:
  std::vector<std::string> names_;
  std::vector<Attr> attrs_;
  std::size_t earlier_ = 0;  ///< How many the earlier runs have.
  std::vector<std::uint32_t> numbers_;
};

}  // namespace perfmill::samples
