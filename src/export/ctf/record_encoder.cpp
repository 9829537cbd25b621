#include "export/ctf/record_encoder.hpp"

#include "export/ctf/shape_sink.hpp"
#include "export/fields/record_fields.hpp"

namespace perfmill::ctf {
namespace {

/// Keeps the ways of perf's converter: process ids are unsigned, and the time in a body is `time`.
class BodySink final : public ShapeSink {
 public:
  using ShapeSink::ShapeSink;

  void number(std::string_view name, std::uint64_t value) override {
    ShapeSink::number(name == "body_time" ? "time" : name, value);
  }
  void signed_number(std::string_view name, std::int64_t value) override {
    if (name == "pid" || name == "tid" || name == "ppid" || name == "ptid") {
      number32(name, static_cast<std::uint32_t>(value));
    } else {
      ShapeSink::signed_number(name, value);
    }
  }
};

/// Under the names that samples have for the same.
void describe_header_and_trailer(const Record& record, unsigned variant, ShapeSink& sink) {
  if (const auto tid = record.tid()) sink.signed_number32("perf_tid", *tid);
  if (const auto pid = record.pid()) sink.signed_number32("perf_pid", *pid);
  if (const auto id = record.id()) sink.number("perf_id", *id);
  if (const auto id = record.stream_id()) sink.number("perf_stream_id", *id);
  sink.number32("perf_cpu_mode", static_cast<std::uint32_t>(record.cpu_mode()));
  sink.hex("perf_misc", record.misc());
  if ((variant & kRecordedTime) != 0) sink.number("perf_recorded_time", *record.time());
  if ((variant & kRecordedCpu) != 0) sink.number("perf_recorded_cpu", *record.origin_cpu());
}

}  // namespace

std::string class_name(RecordType type) {
  std::string name(name_of(type));
  if (name.empty()) return "perf_record_" + std::to_string(static_cast<std::uint32_t>(type));
  for (char& letter : name) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return "perf_" + name;
}

std::size_t RecordEncoder::encode(const Record& record, std::uint64_t stamp, unsigned variant, EventBuffer& buffer) {
  const std::size_t begin = buffer.size();
  Encoder header = buffer.room(kEventHeaderSize);
  header.event_header(0, stamp);
  buffer.keep(header);

  BodySink sink(buffer, swapped_);
  exporting::describe_body(record, sink);
  describe_header_and_trailer(record, variant, sink);
  Encoder(buffer.data() + begin, swapped_).event_header(class_for(record.type(), sink.shape()), stamp);
  return buffer.size() - begin;
}

std::uint32_t RecordEncoder::class_for(RecordType type, const std::string& shape) {
  const auto [entry, is_new] = class_by_shape_[type].try_emplace(shape);
  if (is_new) entry->second = classes_->id_of({class_name(type), ShapeSink::declare(shape).text()});
  return entry->second;
}

}  // namespace perfmill::ctf
