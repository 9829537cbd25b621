// Each field's declaration is beside the step that writes it, as the two must agree to the bit.

#include <algorithm>
#include <utility>

#include "export/ctf/names.hpp"
#include "export/ctf/sample_plan.hpp"
#include "export/ctf/tsdl.hpp"

namespace perfmill::ctf {
namespace {

using detail::Slot;
using Step = SamplePlan::Step;
using Action = Step::Action;

void put_registers(Encoder& out, const Registers& registers) {
  out.put(static_cast<std::uint64_t>(registers.abi));
  out.put(registers.mask);
  out.sequence(registers.values.bytes(), 8);
}

void put_branch(Encoder& out, const Branch& branch) {
  out.put(branch.from());
  out.put(branch.to());
  unsigned flags = static_cast<unsigned>(branch.privilege());
  for (const bool flag :
       {branch.not_taken(), branch.aborted(), branch.in_transaction(), branch.predicted(), branch.mispredicted()}) {
    flags = flags << 1U | (flag ? 1U : 0U);
  }
  out.put(static_cast<std::uint8_t>(flags));
  out.put(static_cast<std::uint8_t>(branch.type()));
  out.put(static_cast<std::uint8_t>(branch.speculation()));
  out.put(branch.cycles());
  if (const auto counters = branch.counters()) out.put(*counters);
}

std::string branch_type(bool has_counters) {
  FieldList branch;
  branch.add(integer_type(8, Notation::hex), "from");
  branch.add(integer_type(8, Notation::hex), "to");
  for (const char* flag : {"mispredicted", "predicted", "in_transaction", "aborted", "not_taken"}) {
    branch.add(bits_type(1), flag);
  }
  branch.add(bits_type(3), "privilege");
  branch.add(integer_type(1), "type");
  branch.add(integer_type(1), "speculation");
  branch.add(integer_type(2), "cycles");
  if (has_counters) branch.add(integer_type(8, Notation::hex), "counters");
  return branch.struct_type();
}

Encoder put_dynamic_field(Encoder out, const Sample& sample, const Step& step) {
  const TracepointValue value = *sample.field(*step.field);
  if (step.field->kind == TracepointField::Kind::string) {
    out.text(value.as_string());
  } else if (step.field->kind == TracepointField::Kind::strings) {
    out.length(value.size());
    for (std::size_t index = 0; index < value.size(); ++index) out.text(value.as_string(index));
  } else {
    out.sequence(value.bytes(), step.size);
  }
  return out;
}

class PlanCompiler {
 public:
  PlanCompiler(const detail::Layout& layout, unsigned variant) : layout_(layout), variant_(variant) {}

  SamplePlan compile(EventClasses& classes) && {
    add_perfs_fields();
    if (has(SampleField::raw)) add_payload();
    add_further_fields();
    if ((variant_ & kNamed) != 0) declare_names(layout_.sample_format, fields_);
    plan_.class_id = classes.id_of({layout_.event->index(), fields_.text()});
    return std::move(plan_);
  }

 private:
  bool has(SampleField field) const { return layout_.sample_format.has(field); }

  /// Those that perf's converter writes before the payload, in its order.
  void add_perfs_fields() {
    if (has(SampleField::ip)) add_fixed(Slot::ip, "perf_ip", Notation::hex);
    if (has(SampleField::tid)) {
      fields_.add(integer_type(4, Notation::signed_decimal), "perf_tid");
      fields_.add(integer_type(4, Notation::signed_decimal), "perf_pid");
      copy(Action::copy_record, layout_.in_sample(Slot::tid) + 4U, 4);
      copy(Action::copy_record, layout_.in_sample(Slot::tid), 4);
    }
    if (has(SampleField::id) || has(SampleField::identifier)) add_fixed(Slot::id, "perf_id");
    if (has(SampleField::stream_id)) add_fixed(Slot::stream_id, "perf_stream_id");
    if (has(SampleField::period)) add_fixed(Slot::period, "perf_period");
    if (has(SampleField::weight) || has(SampleField::weight_struct)) {
      add_number("perf_weight", [](const Sample& sample) { return sample.weight()->value; });
    }
    if (has(SampleField::data_src)) {
      add_number("perf_data_src", [](const Sample& sample) { return sample.data_source()->word(); });
    }
    if (has(SampleField::transaction)) {
      add_number("perf_transaction", [](const Sample& sample) { return sample.transaction()->word; });
    }
    if (has(SampleField::callchain)) {
      fields_.add_sequence(integer_type(8, Notation::hex), "perf_callchain");
      plan_.steps.push_back({Action::callchain});
    }
  }

  void add_payload() {
    const bool is_decoded = (variant_ & kRawPayload) == 0;
    if (is_decoded && layout_.tracepoint != nullptr) {
      plan_.payload.any = true;
      for (const TracepointField& field : layout_.tracepoint->fields()) add_tracepoint_field(field);
    } else if (is_decoded && layout_.event->attr().software() == SoftwareEvent::bpf_output) {
      plan_.payload = {.any = true, .size_multiple = 4};
      fields_.add_sequence(integer_type(4, Notation::hex), "raw_data", "raw_len");
      call([](Encoder& out, const Sample& sample) { out.sequence(sample.raw(), 4); });
    } else {
      add_bytes("perf_raw", [](const Sample& sample) { return sample.raw(); });
    }
  }

  void add_tracepoint_field(const TracepointField& field) {
    using Kind = TracepointField::Kind;
    const bool is_text = field.kind == Kind::string || field.kind == Kind::strings;
    const std::uint32_t width = std::max(field.element_size, 1U);
    const Notation number = field.is_signed ? Notation::signed_decimal : Notation::decimal;
    const std::string type =
        is_text ? std::string(kStringType) : integer_type(width, field.is_address ? Notation::hex : number);
    plan_.payload.fixed_bytes += std::max(field.size, 1U);

    if (field.location != TracepointField::Location::fixed || field.kind == Kind::strings) {
      if (field.kind == Kind::string) {
        fields_.add(type, field.name);
      } else {
        fields_.add_sequence(type, field.name);
      }
      plan_.payload.dynamic_fields.push_back(&field);
      plan_.steps.push_back({.size = width, .function = put_dynamic_field, .field = &field});
      return;
    }

    plan_.payload.least_size = std::max(plan_.payload.least_size, std::uint64_t{field.offset} + field.size);
    if (field.kind == Kind::array) {
      fields_.add_array(type, field.name, field.size / width);
      copy(Action::copy_payload, field.offset, field.size / width * width);
    } else if (field.kind == Kind::string) {
      fields_.add(type, field.name);
      plan_.steps.push_back({Action::payload_text, field.offset, field.size});
    } else {
      fields_.add(type, field.name);
      copy(Action::copy_payload, field.offset, width);
    }
  }

  /// Those that perf's converter drops.
  void add_further_fields() {
    if (has(SampleField::addr)) add_fixed(Slot::addr, "perf_addr", Notation::hex);
    if (has(SampleField::read)) add_counters();
    if (has(SampleField::branch_stack)) add_branches();
    add_registers_and_stack();
    add_memory_details();
    if (has(SampleField::cgroup)) add_number("perf_cgroup", [](const Sample& sample) { return *sample.cgroup(); });
    if (has(SampleField::aux)) add_bytes("perf_aux", [](const Sample& sample) { return sample.aux(); });

    fields_.add(bits_type(7), "perf_cpu_mode");
    fields_.add(bits_type(1), "perf_exact_ip");
    plan_.steps.push_back({Action::mode});
    if ((variant_ & kRecordedTime) != 0) {
      add_number("perf_recorded_time", [](const Sample& sample) { return *sample.time(); });
    }
    if ((variant_ & kRecordedCpu) != 0) {
      add_number("perf_recorded_cpu", [](const Sample& sample) { return *sample.record().origin_cpu(); });
    }
  }

  void add_counters() {
    const Flags<ReadField> format = layout_.read_format;
    if (format.has(ReadField::time_enabled)) fields_.add(integer_type(8), "perf_time_enabled");
    if (format.has(ReadField::time_running)) fields_.add(integer_type(8), "perf_time_running");
    FieldList counter;
    counter.add(integer_type(8), "value");
    if (format.has(ReadField::id)) counter.add(integer_type(8), "id");
    if (format.has(ReadField::lost)) counter.add(integer_type(8), "lost");
    fields_.add_sequence(counter.struct_type(), "perf_counters");
    call([](Encoder& out, const Sample& sample) {
      const Counters counters = sample.counters();
      if (const auto enabled = counters.time_enabled()) out.put(*enabled);
      if (const auto running = counters.time_running()) out.put(*running);
      out.length(counters.size());
      for (const CounterValue value : counters) {
        out.put(value.value);
        if (value.id) out.put(*value.id);
        if (value.lost) out.put(*value.lost);
      }
    });
  }

  void add_branches() {
    if (layout_.has_branch_index) fields_.add(integer_type(8), "perf_branch_index");
    fields_.add_sequence(branch_type(layout_.has_branch_counters), "perf_branches");
    call([](Encoder& out, const Sample& sample) {
      const BranchStack branches = sample.branches();
      if (const auto index = branches.hardware_index()) out.put(*index);
      out.length(branches.size());
      for (const Branch branch : branches) put_branch(out, branch);
    });
  }

  void add_registers_and_stack() {
    const auto declare = [&](const std::string& name) {
      fields_.add(integer_type(8), name + "_abi");
      fields_.add(integer_type(8, Notation::hex), name + "_mask");
      fields_.add_sequence(integer_type(8, Notation::hex), name);
    };
    if (has(SampleField::regs_user)) {
      declare("perf_regs_user");
      call([](Encoder& out, const Sample& sample) {
        put_registers(out, sample.user_registers().value_or(Registers()));
      });
    }
    if (has(SampleField::regs_intr)) {
      declare("perf_regs_intr");
      call([](Encoder& out, const Sample& sample) {
        put_registers(out, sample.interrupt_registers().value_or(Registers()));
      });
    }
    if (has(SampleField::stack_user)) {
      add_bytes("perf_stack_user",
                [](const Sample& sample) { return sample.user_stack().value_or(UserStack()).bytes; });
    }
  }

  void add_memory_details() {
    if (has(SampleField::weight_struct)) {
      add_number("perf_weight2", [](const Sample& sample) { return sample.weight()->instruction_latency.value_or(0); });
      add_number("perf_weight3", [](const Sample& sample) { return sample.weight()->third.value_or(0); });
    }
    if (has(SampleField::phys_addr)) {
      add_number(
          "perf_phys_addr", [](const Sample& sample) { return *sample.phys_addr(); }, Notation::hex);
    }
    if (has(SampleField::data_page_size)) {
      add_number("perf_data_page_size", [](const Sample& sample) { return *sample.data_page_size(); });
    }
    if (has(SampleField::code_page_size)) {
      add_number("perf_code_page_size", [](const Sample& sample) { return *sample.code_page_size(); });
    }
  }

  void add_fixed(Slot slot, std::string_view name, Notation notation = Notation::decimal) {
    fields_.add(integer_type(8, notation), name);
    copy(Action::copy_record, layout_.in_sample(slot), 8);
  }

  template <class Get>
  void add_number(std::string_view name, Get /*get*/, Notation notation = Notation::decimal) {
    fields_.add(integer_type(sizeof(std::invoke_result_t<Get, const Sample&>), notation), name);
    call([](Encoder& out, const Sample& sample) { out.put(Get()(sample)); });
  }

  template <class Get>
  void add_bytes(std::string_view name, Get /*get*/) {
    fields_.add_sequence(integer_type(1, Notation::hex), name);
    call([](Encoder& out, const Sample& sample) { out.sequence(Get()(sample)); });
  }

  template <class Write>
  void call(Write /*write*/) {
    plan_.steps.push_back({.function = [](Encoder out, const Sample& sample, const Step& /*step*/) {
      Write()(out, sample);
      return out;
    }});
  }

  /// Neighbours become one step.
  void copy(Action action, std::uint32_t offset, std::uint32_t size) {
    Step* last = plan_.steps.empty() ? nullptr : &plan_.steps.back();
    if (last != nullptr && last->action == action && last->offset + last->size == offset) {
      last->size += size;
    } else {
      plan_.steps.push_back({action, offset, size});
    }
  }

  const detail::Layout& layout_;
  unsigned variant_;
  FieldList fields_;
  SamplePlan plan_;
};

}  // namespace

SamplePlan compile_plan(const detail::Layout& layout, unsigned variant, EventClasses& classes) {
  return PlanCompiler(layout, variant).compile(classes);
}

void declare_class(const Event& event, unsigned variant, EventClasses& classes) {
  const Attr& attr = event.attr();
  const detail::Layout without_offsets{.has_branch_index = attr.branch_filter().has(BranchFilter::hw_index),
                                       .has_branch_counters = attr.branch_filter().has(BranchFilter::counters),
                                       .sample_format = attr.sample_format(),
                                       .read_format = attr.read_format(),
                                       .event = event,
                                       .tracepoint = event.tracepoint()};
  compile_plan(without_offsets, variant, classes);
}

}  // namespace perfmill::ctf
