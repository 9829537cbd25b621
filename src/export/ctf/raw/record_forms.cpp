#include "export/ctf/raw/record_forms.hpp"

#include <vector>

#include "export/ctf/raw/members.hpp"
#include "export/ctf/record_encoder.hpp"
#include "format/records/sample_layout.hpp"

namespace perfmill::ctf::raw {
namespace {

using detail::Slot;
using enum Notation;

struct Field {
  const char* name;
  unsigned size;  ///< Any that is no integer's makes an array of bytes.
  Notation notation = decimal;
};

/// Fixed fields, and then text or bytes up to the trailer.
struct Body {
  std::vector<Field> fields;
  const char* text = nullptr;

  std::size_t fixed_size() const {
    std::size_t size = 0;
    for (const Field& field : fields) size += field.size;
    return size;
  }
  Body followed_by(std::initializer_list<Field> more) const {
    Body body = *this;
    body.fields.insert(body.fields.end(), more);
    return body;
  }
};

const Body& opaque_body() {
  static const Body opaque;
  return opaque;
}

const Body& body_of(const Record& record) {
  using enum RecordType;
  constexpr unsigned kHasBuildId = 1U << 14;
  static const Body thread_fields{{{"pid", 4}, {"tid", 4}}};
  static const Body task_fields{{{"pid", 4}, {"ppid", 4}, {"tid", 4}, {"ptid", 4}, {"time", 8}}};
  static const Body throttle_fields{{{"time", 8}, {"id", 8}, {"stream_id", 8}}};
  static const Body map_fields{{{"pid", 4}, {"tid", 4}, {"start", 8, hex}, {"length", 8, hex}, {"file_offset", 8, hex}},
                               "filename"};
  static const Body map_with_build_id = map_fields.followed_by(
      {{"build_id_size", 1}, {"padding", 3}, {"build_id", 20}, {"protection", 4, hex}, {"map_flags", 4, hex}});
  static const std::map<RecordType, Body> bodies{
      {mmap, map_fields},
      {mmap2, map_fields.followed_by({{"major", 4},
                                      {"minor", 4},
                                      {"inode", 8},
                                      {"generation", 8},
                                      {"protection", 4, hex},
                                      {"map_flags", 4, hex}})},
      {lost, {{{"id", 8}, {"lost", 8}}}},
      {lost_samples, {{{"lost", 8}}}},
      {comm, {thread_fields.fields, "comm"}},
      {exit, task_fields},
      {fork, task_fields},
      {throttle, throttle_fields},
      {unthrottle, throttle_fields},
      {read, thread_fields},
      {itrace_start, thread_fields},
      {namespaces, thread_fields},
      {aux, {{{"aux_offset", 8}, {"aux_size", 8}, {"flags", 8, hex}}}},
      {context_switch_cpu_wide, {{{"other_pid", 4, signed_decimal}, {"other_tid", 4, signed_decimal}}}},
      {ksymbol, {{{"start", 8, hex}, {"length", 4}, {"kind", 2}, {"flags", 2, hex}}, "name"}},
      {bpf_event, {{{"kind", 2}, {"flags", 2, hex}, {"program_id", 4}}}},
      {cgroup, {{{"id", 8}}, "path"}},
      {text_poke, {{{"address", 8, hex}, {"old_size", 2}, {"new_size", 2}}}},
      {aux_output_hw_id, {{{"hardware_id", 8}}}},
      {callchain_deferred, {{{"cookie", 8, hex}, {"callchain_size", 8}}}},
  };
  if (record.type() == mmap2 && (record.misc() & kHasBuildId) != 0) return map_with_build_id;
  const auto known = bodies.find(record.type());
  return known != bodies.end() ? known->second : opaque_body();
}

const detail::Layout* trailer_of(const Record& record) {
  const detail::RecordFrame& frame = frame_of(record);
  return frame.has(detail::RecordFrame::kSample) || frame.has(detail::RecordFrame::kNoTrailer) ? nullptr : frame.layout;
}

void declare_body(const Body& body, bool has_rest, Members& members) {
  for (const Field& field : body.fields) {
    if (std::has_single_bit(field.size)) {
      members.number(field.size, field.name, field.notation);
    } else {
      members.array(Members::byte(), field.name, field.size);
    }
  }
  if (!has_rest) return;
  members.measured(body.text != nullptr ? Members::kCharacter : Members::byte(),
                   body.text != nullptr ? body.text : "bytes", 4);
}

void declare_trailer(const detail::Layout& layout, Members& members) {
  for (unsigned from_end = layout.trailer_size; from_end != 0; from_end -= 8) {
    const auto holds = [&](Slot slot) { return layout.in_trailer(slot) == from_end; };
    if (holds(Slot::tid)) {
      for (const char* name : {"perf_pid", "perf_tid"}) members.number(4, name, signed_decimal);
    } else if (holds(Slot::cpu)) {
      for (const char* name : {"perf_cpu", "perf_cpu_padding"}) members.number(4, name);
    } else if (holds(Slot::time)) {
      members.number(8, "perf_time");
    } else if (holds(Slot::stream_id)) {
      members.number(8, "perf_stream_id");
    } else {
      members.number(8, holds(Slot::id) ? "perf_id" : "perf_identifier");
    }
  }
}

}  // namespace

std::uint32_t RecordForms::measure(const Record& record, Encoder& out) {
  const detail::Layout* const trailer = trailer_of(record);
  const std::size_t size =
      record.bytes().size() - format::kHeaderSize - (trailer != nullptr ? trailer->trailer_size : 0);
  const Body& usual = body_of(record);
  const Body& body = usual.fixed_size() <= size ? usual : opaque_body();
  const std::size_t rest = size - body.fixed_size();
  if (rest != 0) out.length(rest);

  const auto [entry, is_new] = class_ids_.try_emplace({record.type(), &body, trailer, rest != 0});
  if (is_new) {
    Members members(byte_order_);
    members.record_header(false);
    declare_body(body, rest != 0, members);
    if (trailer != nullptr) declare_trailer(*trailer, members);
    entry->second = classes_->id_of({class_name(record.type()), members.text()});
  }
  return entry->second;
}

}  // namespace perfmill::ctf::raw
