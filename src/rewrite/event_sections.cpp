#include "rewrite/event_sections.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "format/features/sections.hpp"
#include "format/tracepoints/placeholder.hpp"
#include "format/writer/sections.hpp"
#include "stream/stored_events.hpp"

namespace perfmill::rewrite {
namespace {

using Formats = std::map<std::uint64_t, std::shared_ptr<const TracepointFormat>>;

using format::lacks_format;

Formats by_id(const TracingData& data) {
  Formats formats;
  for (const auto& format : data.formats) formats[format->id()] = format;
  return formats;
}

/// Whether TRACING_DATA has every event's format. It may not, as a pipe can send tracing data several times.
bool has_all_formats(const Sections& sections, std::span<const Event> events) {
  Formats stored;
  if (const auto section = sections.find(Feature::tracing_data);
      section != sections.end() && !section->second.empty()) {
    const std::optional<TracingData> data = format::parse_tracing_data(section->second);
    if (!data) return true;  // An unknown version, which perf may still read.
    stored = by_id(*data);
  }
  return std::ranges::all_of(events, [&](const Event& event) {
    if (event.tracepoint() == nullptr) return !lacks_format(event);
    const auto format = stored.find(event.tracepoint()->id());
    return format != stored.end() && format->second->text() == event.tracepoint()->text();
  });
}

/// Infers the size of `long` from the fields. If none is a `long` or a pointer, the size does not matter.
unsigned long_size_of(const Formats& formats) {
  for (const auto& [id, format] : formats) {
    for (const TracepointField& field : format->fields()) {
      if (field.is_address && field.kind == TracepointField::Kind::integer && field.size == 4) return 4;
    }
  }
  return 8;
}

TracingData gather_tracing_data(const Recording& recording) {
  TracingData data = recording.metadata().tracing_data.value_or(TracingData{});
  Formats formats = by_id(data);
  for (const Event& event : stream::stored_events(recording)) {
    if (const auto id = event.attr().tracepoint_id()) {
      const TracepointFormat* const known = event.tracepoint();
      formats[*id] = std::make_shared<TracepointFormat>(known != nullptr ? *known : format::placeholder_format(*id));
    }
  }
  data.formats.clear();
  for (const auto& [id, format] : formats) data.formats.push_back(format);
  if (data.long_size == 0) data.long_size = long_size_of(formats);
  if (data.page_size == 0) data.page_size = 4096;  // perf has no use for it, but refuses 0.
  return data;
}

/// A tracepoint with neither format nor name takes its placeholder's name, which is unique.
std::string name_to_store(const Event& event) {
  if (!lacks_format(event) || event.name() != event.attr().generic_name()) return std::string(event.name());
  return format::placeholder_name(event.attr().config());
}

bool are_described(const Recording& recording, std::span<const EventEntry> entries) {
  const std::vector<EventDescription>& descriptions = recording.metadata().event_descriptions;
  return std::ranges::equal(stream::stored_events(recording), descriptions,
                            [&](const Event& event, const EventDescription& stored) {
                              return stored.name == event.name() &&
                                     std::ranges::equal(entries[event.index()].attr.bytes(), event.attr().bytes());
                            });
}

}  // namespace

void complete_event_sections(const Recording& recording, std::span<const EventEntry> entries, Sections& sections,
                             std::vector<std::string>& changes) {
  const std::span<const Event> events = stream::stored_events(recording);
  if (!are_described(recording, entries)) {
    std::vector<std::string> names;
    for (const Event& event : events) names.push_back(name_to_store(event));
    sections[Feature::event_desc] = format::encode_event_descriptions(entries, names, recording.byte_order());
  }
  if (has_all_formats(sections, events)) return;
  sections[Feature::tracing_data] = format::encode_tracing_data(gather_tracing_data(recording), recording.byte_order());
  if (const auto count = std::ranges::count_if(events, lacks_format); count != 0) {
    changes.push_back(fmt::format(
        "wrote placeholders with only the common fields for tracepoints whose formats are gone: {}; their samples "
        "keep their raw bytes",
        count));
  }
}

}  // namespace perfmill::rewrite
