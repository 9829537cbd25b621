#include "export/perfetto/instants.hpp"

namespace perfmill::perfetto {

void Instants::clear() {
  wire_.clear();
  sequence_.reset();
  for (Names& names : names_) names.of = nullptr;
}

void Instants::add(const Sample& sample, const TracepointFormat& format, const Owner& owner) {
  const Names& names = names_of(sample.event(), format);
  wire_.packet_at(sample.time().value_or(0), kTracepointSequence, Packet::track_event, [&] {
    wire_.number(TrackEvent::type, EventType::instant);
    wire_.number(TrackEvent::track, owner.uuid());
    wire_.number(TrackEvent::category, names.category);
    wire_.number(TrackEvent::name, names.event);
    if (owner.cpu) write_number(names.cpu, *owner.cpu);
    if (!owner.is_thread() && owner.tid > 0) write_number(names.tid, static_cast<std::uint64_t>(owner.tid));
    if (sample.period() != 1) write_number(names.period, sample.period());
    for (const auto& field : names.fields) {
      const std::optional<TracepointValue> value = sample.field(*field.first);
      if (!value || value->size() == 0) continue;
      wire_.message(TrackEvent::annotation, [&] {
        wire_.number(Annotation::name, field.second);
        write_value(*value);
      });
    }
  });
}

const Instants::Names& Instants::names_of(const Event& event, const TracepointFormat& format) {
  if (event.index() >= names_.size()) names_.resize(event.index() + 1);
  Names& names = names_[event.index()];
  if (std::exchange(names.of, &format) == &format) return names;
  Sequence& sequence = sequence_ ? *sequence_ : sequence_.emplace(wire_, kTracepointSequence);
  names.category = sequence.intern(Interned::categories, "tracepoint");
  names.event = sequence.intern(Interned::event_names, event.name());
  names.cpu = sequence.intern(Interned::annotation_names, "perf_cpu");
  names.period = sequence.intern(Interned::annotation_names, "perf_period");
  names.tid = sequence.intern(Interned::annotation_names, "perf_tid");
  names.fields.clear();
  for (const TracepointField& field : format.fields()) {
    if (!field.is_common) names.fields.emplace_back(&field, sequence.intern(Interned::annotation_names, field.name));
  }
  return names;
}

void Instants::write_number(Iid name, std::uint64_t value) {
  wire_.message(TrackEvent::annotation, [&] {
    wire_.number(Annotation::name, name);
    wire_.number(Annotation::unsigned_value, value);
  });
}

void Instants::write_value(const TracepointValue& value) {
  const TracepointField::Kind kind = value.field().kind;
  if (kind == TracepointField::Kind::integer || kind == TracepointField::Kind::string) return write_element(value, 0);
  for (std::size_t index = 0, size = value.size(); index < size; ++index)
    wire_.message(Annotation::element, [&] { write_element(value, index); });
}

void Instants::write_element(const TracepointValue& value, std::size_t index) {
  const TracepointField& field = value.field();
  if (field.kind == TracepointField::Kind::string || field.kind == TracepointField::Kind::strings)
    return wire_.text(Annotation::text, value.as_string(index));
  if (field.is_address) return wire_.number(Annotation::pointer, value.as_unsigned(index));
  wire_.number(field.is_signed ? Annotation::signed_value : Annotation::unsigned_value, value.as_unsigned(index));
}

}  // namespace perfmill::perfetto
