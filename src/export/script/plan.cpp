#include "export/script/plan.hpp"

#include <algorithm>

namespace perfmill::script {
namespace {

struct Source {
  Field field;
  SampleField recorded_as;
  std::string_view option;  ///< Of `perf record`.
};

constexpr auto kSources = std::to_array<Source>({
    {Field::ip, SampleField::ip, ""},
    {Field::pid, SampleField::tid, ""},
    {Field::tid, SampleField::tid, ""},
    {Field::time, SampleField::time, "-T"},
    {Field::cpu, SampleField::cpu, "--sample-cpu"},
    {Field::addr, SampleField::addr, "-d"},
    {Field::data_src, SampleField::data_src, "-d"},
    {Field::weight, SampleField::weight, "-W"},
    {Field::ins_lat, SampleField::weight_struct, "-W"},
    {Field::retire_lat, SampleField::weight_struct, "-W"},
    {Field::cgroup, SampleField::cgroup, "--all-cgroups"},
    {Field::iregs, SampleField::regs_intr, "--intr-regs"},
    {Field::uregs, SampleField::regs_user, "--user-regs"},
    {Field::phys_addr, SampleField::phys_addr, "--phys-data"},
    {Field::data_page_size, SampleField::data_page_size, "--data-page-size"},
    {Field::code_page_size, SampleField::code_page_size, "--code-page-size"},
});

bool records(const Event& event, SampleField field) { return event.attr().sample_format().has(field); }
bool has_callchain(const Event& event) { return records(event, SampleField::callchain); }
bool is_dummy(const Event& event) { return event.attr().software() == SoftwareEvent::dummy; }
bool is_off_cpu(const Event& event) {
  return event.attr().software() == SoftwareEvent::bpf_output && event.name() == "offcpu-time";
}

EventClass class_of(const Event& event) {
  const EventType type = event.attr().type();
  if (type <= EventType::breakpoint) return static_cast<EventClass>(type);
  const std::string_view pmu = event.pmu_name();
  const bool is_core = pmu == "cpu" || pmu.starts_with("cpu_") || pmu.starts_with("armv");
  return is_core ? EventClass::raw : EventClass::other;
}

Fields without_unrecorded(Fields fields, Fields demanded, const Event& event) {
  Flags<SampleField> format = event.attr().sample_format();
  if (format.has(SampleField::weight_struct)) format = format.with(SampleField::weight);
  for (const Source& source : kSources) {
    if (!fields.has(source.field) || format.has(source.recorded_as)) continue;
    if (demanded.has(source.field)) {
      const std::string hint = source.option.empty() ? "" : " (see `perf record " + std::string(source.option) + "`)";
      throw Error(ErrorCode::unsupported, "cannot show the field '" + std::string(name_of(source.field)) +
                                              "': the event " + std::string(event.name()) + " does not record it" +
                                              hint);
    }
    fields = fields - Fields{source.field};
  }
  return fields;
}

}  // namespace

Planner::Planner(const Recording& recording, const ScriptOptions& options)
    : recording_(recording), options_(options), choices_(choose_fields(options.fields)) {
  if (may_show({Field::tod}) && !recording.metadata().clock_data) {
    throw Error(ErrorCode::unsupported,
                "cannot show the field 'tod': the recording does not tell the time of day (see `perf record -k`)");
  }
  for (const Event& event : recording.events()) {
    name_width_ = std::max(name_width_, event.name().size());
    if (!is_dummy(event)) fields_of_class(event);
  }
}

bool Planner::may_show(Fields fields) const {
  return std::ranges::any_of(choices_, [fields](const Choice& choice) { return choice.fields.has_any(fields); });
}

bool Planner::may_show_stacks() const {
  const std::span<const Event> events = recording_.events();
  return options_.callchains && (std::ranges::any_of(events, has_callchain) || std::ranges::any_of(events, is_off_cpu));
}

/// What the first event of a class records settles the fields of all of them.
Fields Planner::fields_of_class(const Event& event) {
  const EventClass type = class_of(event);
  const Choice& choice = choices_[static_cast<std::size_t>(type)];
  std::optional<Fields>& settled = settled_[static_cast<std::size_t>(type)];
  if (settled) return *settled;
  if (is_dummy(event)) return choice.fields;
  // The fields that are asked for may be meant for the decoded events, so a stored one may lack them.
  const bool is_excused = !event.is_decoded() && recording_.events().back().is_decoded();
  const Fields fields = with_stack_fields(choice, type);
  settled = is_excused ? without_unrecorded(fields, {}, event) + (fields & choice.demanded)
                       : without_unrecorded(fields, choice.demanded, event);
  return *settled;
}

Fields Planner::with_stack_fields(const Choice& choice, EventClass type) const {
  const auto has_stacks = [type](const Event& event) { return class_of(event) == type && has_callchain(event); };
  if (!options_.callchains || std::ranges::none_of(recording_.events(), has_stacks)) return choice.fields;
  if (recording_.container() == Container::pipe) {
    return choice.fields.empty() ? choice.fields : choice.fields + (Fields{Field::ip, Field::sym} - choice.refused);
  }
  return choice.is_default ? choice.fields + Fields{Field::ip, Field::sym, Field::symoff, Field::dso} : choice.fields;
}

const Plan& Planner::add(const Event& event) {
  const Attr& attr = event.attr();
  const std::optional<SoftwareEvent> software = attr.software();
  Plan& plan = plans_.emplace_back(Plan{.event = event, .fields = fields_of_class(event)});
  if (software != SoftwareEvent::bpf_output || is_off_cpu(event)) plan.fields = plan.fields - Fields{Field::bpf_output};

  plan.label.assign(name_width_ - std::min(name_width_, event.name().size()), ' ');
  plan.label.append(options_.escape ? printable(event.name()) : std::string(event.name())).append(": ");
  plan.comm_width = plan.fields.has(Field::ip) && options_.callchains && has_callchain(event) ? 0 : 16;
  plan.has_no_period = event.is_decoded() && !attr.period();
  plan.has_trailers = attr.flags().has(AttrFlag::sample_id_all);
  plan.has_wall_clock = attr.clock().has_value();
  plan.is_branch_trace = attr.hardware() == HardwareEvent::branches && attr.period() == 1U;
  plan.names_addr = plan.is_branch_trace || software == SoftwareEvent::page_faults ||
                    software == SoftwareEvent::minor_faults || software == SoftwareEvent::major_faults;
  if (plan.is_branch_trace && records(event, SampleField::addr) && choices_.front().is_default) {
    plan.fields = plan.fields + Fields{Field::addr};
  }
  if (plan.fields.has(Field::trace)) compile_print_format(plan);
  plan.is_unprintable = plan.fields.has(Field::trace) && (!plan.printer || !plan.printer->failure().empty());

  by_index_.resize(std::max(by_index_.size(), event.index() + 1));
  return *(by_index_[event.index()] = &plan);
}

void Planner::compile_print_format(Plan& plan) {
  const TracepointFormat* const format = plan.event.tracepoint();
  if (format == nullptr) return;
  if (!tracing_) {
    tracing_ = std::make_unique<const TracingData>(recording_.metadata().tracing_data.value_or(TracingData()));
  }
  plan.printer.emplace(*format, *tracing_, recording_.byte_order() != std::endian::native);
}

}  // namespace perfmill::script
