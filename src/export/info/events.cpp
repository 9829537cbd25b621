#include <fmt/format.h>

#include "export/info/parts.hpp"

namespace perfmill::exporting {
namespace {

void describe_typed_form(const Outline& out, const Attr& attr) {
  if (const auto hardware = attr.hardware()) out.text("hardware", to_string(*hardware));
  if (const auto software = attr.software()) out.text("software", to_string(*software));
  out.number("tracepoint_id", attr.tracepoint_id());
  out.hex("raw", attr.raw());
  out.object("cache", attr.cache(), [&](const auto& cache) {
    out.text("cache", to_string(cache.cache));
    out.text("operation", to_string(cache.operation));
    out.text("result", to_string(cache.result));
  });
  out.object("breakpoint", attr.breakpoint(), [&](const auto& breakpoint) {
    out.flags("operations", breakpoint.operations);
    out.hex("address", breakpoint.address);
    out.number("length", breakpoint.length);
  });
}

void describe_generic_form(const Outline& out, const Event& event) {
  const Attr& attr = event.attr();
  out.object("attr", [&] {
    out.number("type", static_cast<std::uint32_t>(attr.type()));
    out.hex("config", attr.config());
    out.hex("config1", unless_zero(attr.config1()));
    out.hex("config2", unless_zero(attr.config2()));
    out.hex("config3", unless_zero(attr.config3()));
    out.hex("config4", unless_zero(attr.config4()));
    out.number("size", attr.bytes().size());
  });
  out.object("pmu", [&] {
    out.number("type", attr.pmu_type());
    out.text("name", event.pmu_name());
  });
}

void describe_sampling(const Outline& out, const Attr& attr) {
  out.number("period", attr.period());
  out.number("frequency", attr.frequency());
  out.number("precision", attr.precision());
  out.flags("flags", attr.flags());
  out.flags("sample_format", attr.sample_format());
  out.flags("read_format", attr.read_format());
  out.flags("branch_filter", attr.branch_filter());
  out.hex("user_register_mask", unless_zero(attr.user_register_mask()));
  out.hex("interrupt_register_mask", unless_zero(attr.interrupt_register_mask()));
  out.number("user_stack_size", unless_zero(attr.user_stack_size()));
  out.number("max_stack", attr.max_stack());
  out.number("wakeup_events", attr.wakeup_events());
  out.number("wakeup_bytes", attr.wakeup_bytes());
  if (const auto clock = attr.clock()) out.text("clock", to_string(*clock));
  out.number("aux_watermark", unless_zero(attr.aux_watermark()));
  out.number("aux_sample_size", unless_zero(attr.aux_sample_size()));
  out.flags("aux_action", attr.aux_action());
  out.hex("signal_data", unless_zero(attr.signal_data()));
}

void describe_descriptors(const Outline& out, const Event& event) {
  if (out.is_for_people()) {
    NumberRuns ids;
    for (const Descriptor& descriptor : event.descriptors()) ids.add(descriptor.id);
    return out.text("ids", ids.to_string());
  }
  out.objects("descriptors", event.descriptors(), [&](const Descriptor& descriptor) {
    out.number("id", descriptor.id);
    out.number("buffer", descriptor.buffer);
    out.number("cpu", descriptor.cpu);
    out.signed_number("tid", descriptor.tid);
  });
}

void describe_field(const Outline& out, const TracepointField& field) {
  if (out.is_for_people()) {
    return out.text({}, fmt::format("{}: {} (offset {}, size {})", field.name, field.type, field.offset, field.size));
  }
  out.object({}, [&] {
    out.text("name", field.name);
    out.text("type", field.type);
    out.text("kind", name_of(field.kind));
    out.text("location", name_of(field.location));
    out.number("offset", field.offset);
    out.number("size", field.size);
    out.number("element_size", field.element_size);
    out.sink().boolean("signed", field.is_signed);
    out.sink().boolean("common", field.is_common);
  });
}

void describe_tracepoint(const Outline& out, const TracepointFormat& format) {
  out.object("tracepoint", [&] {
    out.text("system", format.system());
    out.text("name", format.name());
    out.list("fields", format.fields(), [&](const TracepointField& field) { describe_field(out, field); });
    // It often runs to thousands of characters.
    if (!out.is_for_people()) out.text("print_format", format.print_format());
  });
}

}  // namespace

void describe_event(const Outline& out, const Event& event) {
  out.text("name", event.name());
  out.number("index", event.index());
  if (!event.has_recorded_name()) out.sink().boolean("name_is_derived", true);
  describe_typed_form(out, event.attr());
  describe_generic_form(out, event);
  describe_sampling(out, event.attr());
  out.number("group_leader", event.group_leader());
  out.text("unit", event.unit());
  if (const auto scale = event.scale()) out.sink().real("scale", *scale);
  if (const CpuSet* cpus = event.cpus()) out.text("cpus", cpus->to_string());
  describe_descriptors(out, event);
  if (const TracepointFormat* format = event.tracepoint()) describe_tracepoint(out, *format);
}

}  // namespace perfmill::exporting
