#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace perfmill::ctf {

struct EventClass {
  /// A name, or the index of the perf event that it is named after: a stream may tell that name late.
  std::variant<std::size_t, std::string> name;
  std::string fields;  ///< FieldList::text().

  bool operator<(const EventClass& other) const {
    return name != other.name ? name < other.name : fields < other.fields;
  }
};

/// Numbers a trace's event classes densely, in the order in which they are first asked for.
class EventClasses {
 public:
  std::uint32_t id_of(EventClass event_class) {
    const auto [entry, is_new] = ids_.try_emplace(std::move(event_class), static_cast<std::uint32_t>(by_id_.size()));
    if (is_new) by_id_.push_back(&entry->first);
    return entry->second;
  }

  std::size_t size() const { return by_id_.size(); }
  const EventClass& operator[](std::size_t id) const { return *by_id_[id]; }

 private:
  std::map<EventClass, std::uint32_t> ids_;
  std::vector<const EventClass*> by_id_;
};

/// What a record needs beyond the usual fields of its kind. Each combination is an event class of its own.
enum Variant : unsigned {
  kRawPayload = 1U << 0,    ///< Its payload does not fit its format, and is kept as bytes.
  kRecordedTime = 1U << 1,  ///< Its time cannot be its timestamp.
  kRecordedCpu = 1U << 2,   ///< Its CPU number is none that Linux can have.
  kNamed = 1U << 3,         ///< A Namer ends its event.
  kVariantCount = 1U << 4,
};

}  // namespace perfmill::ctf
