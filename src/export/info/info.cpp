#include "perfmill/info.hpp"

#include "export/fields/json_sink.hpp"
#include "export/fields/text_sink.hpp"
#include "export/info/parts.hpp"
#include "stream/stored_events.hpp"

namespace perfmill {
namespace {

using exporting::Outline;

void describe_features(const Outline& out, const Metadata& metadata) {
  if (out.is_for_people()) {
    std::vector<std::string> names;
    names.reserve(metadata.sections.size());
    for (const auto& section : metadata.sections) names.push_back(to_string(section.first));
    return out.words("features", names);
  }
  out.objects("features", metadata.sections, [&](const auto& section) {
    out.number("id", static_cast<std::uint32_t>(section.first));
    out.text("name", name_of(section.first));
    out.number("size", section.second.size());
  });
}

void describe_container(const Outline& out, const Recording& recording) {
  std::vector<std::string> paths(recording.files().begin(), recording.files().end());
  std::erase(paths, "");
  out.list("files", paths, [&](const std::string& path) { out.text({}, path); });
  out.text("container", name_of(recording.container()));
  out.text("packing", name_of(recording.packing()));
  out.text("byte_order", recording.byte_order() == std::endian::big ? "big" : "little");
  describe_features(out, recording.metadata());
  out.objects("damage", recording.damage(), [&](const Damage& damage) {
    out.text("kind", to_string(damage.kind));
    out.number("file", damage.file);
    out.number("offset", damage.offset);
    out.number("skipped", damage.skipped);
    out.text("message", damage.message);
  });
}

void describe(const Outline& out, const Recording& recording) {
  out.object({}, [&] {
    describe_container(out, recording);
    describe_machine(out, recording.metadata());
    describe_run(out, recording.metadata());
    out.sink().begin_list("events");
    for (const Event& event : stream::stored_events(recording)) out.object({}, [&] { describe_event(out, event); });
    out.sink().end_list();
    describe_code(out, recording.metadata());
  });
}

}  // namespace

void write_info(const Recording& recording, TextFormat format, const Output& output) {
  std::string text;
  if (format == TextFormat::json) {
    exporting::JsonSink sink(text, exporting::JsonSink::Style::indented);
    describe({sink, format}, recording);
  } else {
    exporting::TextSink sink(text);
    describe({sink, format}, recording);
  }
  output(text);
}

}  // namespace perfmill
