// measure() must write exactly what declare() hoists, in the same order.

#include "export/ctf/raw/sample_form.hpp"

#include "format/records/sample_layout.hpp"

namespace perfmill::ctf::raw {
namespace {

using detail::Slot;

void put_length(Encoder& out, std::uint64_t length) { out.put(static_cast<std::uint16_t>(length)); }

void declare_registers(const std::string& name, Members& members) {
  members.hoist(8, name + "_mask", Notation::hex);
  members.number(8, name + "_abi");
  members.measured(integer_type(8, Notation::hex), name);
}

void measure_registers(std::uint64_t mask, std::uint64_t field_size, Encoder& out) {
  out.put(field_size > 8 ? mask : 0);
  put_length(out, field_size / 8 - 1);
}

/// The kernel tells how much of the room it filled only after the bytes, and only if there is room.
void declare_stack(Members& members) {
  members.number(8, "perf_stack_user_capacity");
  members.measured(Members::byte(), "perf_stack_user");
  members.measured(Members::byte(), "perf_stack_unused");
  members.measured(integer_type(8), "perf_stack_filled");
}

void measure_stack(const UserStack& stack, Encoder& out) {
  put_length(out, stack.bytes.size());
  put_length(out, stack.capacity - stack.bytes.size());
  put_length(out, stack.capacity != 0 ? 1 : 0);
}

}  // namespace

SampleForm::SampleForm(const detail::Layout& layout, std::endian byte_order, EventClasses& classes)
    : layout_(layout),
      byte_order_(byte_order),
      classes_(classes),
      payload_(layout.tracepoint != nullptr ? PayloadForm::of(*layout.tracepoint) : std::nullopt),
      is_bpf_output_(layout.event->attr().software() == SoftwareEvent::bpf_output) {}

std::uint32_t SampleForm::measure(const Record& sample, Encoder& out) {
  const bool swapped = frame_of(sample).swapped();
  unsigned oddities = 0;
  Bytes rest = sample.bytes().subspan(layout_.fixed_size);
  for (const Slot slot : std::span(layout_.walk).first(layout_.walk_length)) {
    const std::uint64_t size = format::field_size(layout_, slot, rest, swapped);
    if (slot == Slot::raw) {
      const Encoder before = out;
      if (!measure_payload(rest.subspan(4, size - 4), swapped, out)) {
        out = before;
        oddities |= kOpaquePayload;
      }
    } else if (slot == Slot::regs_user || slot == Slot::regs_intr) {
      measure_registers(slot == Slot::regs_user ? layout_.user_register_mask : layout_.interrupt_register_mask, size,
                        out);
    } else if (slot == Slot::stack_user) {
      measure_stack(Sample(sample).user_stack().value_or(UserStack()), out);
    }
    rest = rest.subspan(size);
  }
  if (!rest.empty()) {
    put_length(out, rest.size());
    oddities |= kHasRest;
  }
  std::optional<std::uint32_t>& id = class_ids_[oddities];
  if (!id) [[unlikely]] {
    id = classes_.id_of({layout_.event->index(), declare(oddities)});
  }
  return *id;
}

bool SampleForm::measure_payload(Bytes payload, bool swapped, Encoder& out) const {
  if (payload_) return payload_->measure(payload, swapped, out);
  if (!is_bpf_output_ || payload.size() % 4 != 0) return false;
  put_length(out, payload.size() / 4);
  return true;
}

std::string SampleForm::declare(unsigned oddities) const {
  Members members(byte_order_);
  members.record_header(true);
  for (std::size_t number = 0; number < detail::kSlotCount; ++number) {
    if (const auto slot = static_cast<Slot>(number); format::stores(layout_, slot))
      declare_slot(slot, oddities, members);
  }
  if ((oddities & kHasRest) != 0) members.measured(Members::byte(), "perf_rest");
  return members.text();
}

void SampleForm::declare_slot(Slot slot, unsigned oddities, Members& members) const {
  const auto word = [&](const char* name, Notation notation = Notation::decimal) { members.number(8, name, notation); };
  switch (slot) {
    case Slot::identifier:
      return word(format::stores(layout_, Slot::id) ? "perf_identifier" : "perf_id");
    case Slot::ip:
      return word("perf_ip", Notation::hex);
    case Slot::tid:
      for (const char* name : {"perf_pid", "perf_tid"}) members.number(4, name, Notation::signed_decimal);
      return;
    case Slot::time:
      return word("perf_time");
    case Slot::addr:
      return word("perf_addr", Notation::hex);
    case Slot::id:
      return word("perf_id");
    case Slot::stream_id:
      return word("perf_stream_id");
    case Slot::cpu:
      for (const char* name : {"perf_cpu", "perf_cpu_padding"}) members.number(4, name);
      return;
    case Slot::period:
      return word("perf_period");
    case Slot::read:
      return declare_counters(members);
    case Slot::callchain:
      return members.sequence(integer_type(8, Notation::hex), "perf_callchain",
                              members.number(8, "perf_callchain_size"));
    case Slot::raw:
      return declare_payload(oddities, members);
    case Slot::branch_stack:
      return declare_branches(members);
    case Slot::regs_user:
      return declare_registers("perf_regs_user", members);
    case Slot::stack_user:
      return declare_stack(members);
    case Slot::weight:
      if (!layout_.sample_format.has(SampleField::weight_struct)) return word("perf_weight");
      return members.split({{"perf_weight", 32}, {"perf_weight2", 16}, {"perf_weight3", 16}});
    case Slot::data_src:
      return word("perf_data_src");
    case Slot::transaction:
      return word("perf_transaction");
    case Slot::regs_intr:
      return declare_registers("perf_regs_intr", members);
    case Slot::phys_addr:
      return word("perf_phys_addr", Notation::hex);
    case Slot::cgroup:
      return word("perf_cgroup");
    case Slot::data_page_size:
      return word("perf_data_page_size");
    case Slot::code_page_size:
      return word("perf_code_page_size");
    case Slot::aux:
      return members.sequence(Members::byte(), "perf_aux", members.number(8, "perf_aux_size"));
  }
}

void SampleForm::declare_payload(unsigned oddities, Members& members) const {
  const Members::Length size = members.number(4, "perf_raw_size");
  if ((oddities & kOpaquePayload) != 0) {
    members.sequence(Members::byte(), "perf_raw", size);
  } else if (payload_) {
    payload_->declare(members);
  } else {
    members.sequence(integer_type(4, Notation::hex), "raw_data", members.hoist(2, "raw_len"));
  }
}

void SampleForm::declare_counters(Members& members) const {
  const Flags<ReadField> format = layout_.read_format;
  const bool is_group = format.has(ReadField::group);
  const Members::Length count = members.number(8, is_group ? "perf_counters_size" : "perf_counter_value");
  if (format.has(ReadField::time_enabled)) members.number(8, "perf_time_enabled");
  if (format.has(ReadField::time_running)) members.number(8, "perf_time_running");
  FieldList counter;
  counter.add(integer_type(8), "value");
  for (const auto& [field, name] : {std::pair(ReadField::id, "id"), std::pair(ReadField::lost, "lost")}) {
    if (!format.has(field)) continue;
    counter.add(integer_type(8), name);
    if (!is_group) members.number(8, std::string("perf_counter_") + name);
  }
  if (is_group) members.sequence(counter.struct_type(), "perf_counters", count);
}

void SampleForm::declare_branches(Members& members) const {
  FieldList branch;
  branch.add(integer_type(8, Notation::hex), "from");
  branch.add(integer_type(8, Notation::hex), "to");
  constexpr auto kFlags = std::to_array<Members::Part>({{"mispredicted", 1},
                                                        {"predicted", 1},
                                                        {"in_transaction", 1},
                                                        {"aborted", 1},
                                                        {"cycles", 16},
                                                        {"type", 4},
                                                        {"speculation", 2},
                                                        {"new_type", 4},
                                                        {"privilege", 3},
                                                        {"not_taken", 1},
                                                        {"reserved", 30}});
  for (const Members::Part& flag : kFlags) branch.add(Members::bitfield(flag.bits), flag.name);

  const Members::Length count = members.number(8, "perf_branches_size");
  if (layout_.has_branch_index) members.number(8, "perf_branch_index");
  members.sequence(branch.struct_type(), "perf_branches", count);
  if (layout_.has_branch_counters) members.sequence(integer_type(8, Notation::hex), "perf_branch_counters", count);
}

}  // namespace perfmill::ctf::raw
