#include <array>
#include <bit>
#include <charconv>

#include "export/fields/field_writers.hpp"
#include "export/fields/record_fields.hpp"
#include "perfmill/sample.hpp"

namespace perfmill::exporting {
namespace {

void describe_fixed_fields(const Sample& sample, FieldSink& sink) {
  put(sink, "time", sample.time());
  put(sink, "pid", sample.pid());
  put(sink, "tid", sample.tid());
  put(sink, "cpu", sample.cpu());
  put_hex(sink, "ip", sample.ip());
  if (sample.is_exact_ip()) put(sink, "exact_ip", true);
  put_hex(sink, "addr", sample.addr());
  put(sink, "id", sample.id());
  put(sink, "stream_id", sample.stream_id());
  put(sink, "period", sample.recorded_period());
}

void describe_element(const TracepointValue& value, std::size_t index, std::string_view name, FieldSink& sink) {
  const TracepointField& field = value.field();
  if (field.kind == TracepointField::Kind::string || field.kind == TracepointField::Kind::strings) {
    sink.text(name, value.as_string(index));
  } else if (field.is_signed) {
    sink.signed_number(name, value.as_signed(index));
  } else if (field.is_address) {
    sink.hex(name, value.as_unsigned(index));
  } else {
    sink.number(name, value.as_unsigned(index));
  }
}

void describe_tracepoint(const Sample& sample, const TracepointFormat& format, FieldSink& sink) {
  sink.begin_object("fields");
  for (const TracepointField& field : format.fields()) {
    const auto value = sample.field(field);
    if (!value) {
      sink.unknown(field.name);
    } else if (field.kind == TracepointField::Kind::integer || field.kind == TracepointField::Kind::string) {
      describe_element(*value, 0, field.name, sink);
    } else {
      sink.begin_list(field.name);
      for (std::size_t index = 0, size = value->size(); index < size; ++index)
        describe_element(*value, index, "", sink);
      sink.end_list();
    }
  }
  sink.end_object();
}

/// Hardware leaves a branch field 0 if it does not report it. Such fields are left out.
void describe_branch(const Branch& branch, FieldSink& sink) {
  sink.hex("from", branch.from());
  sink.hex("to", branch.to());
  sink.begin_list("flags");
  if (branch.mispredicted()) sink.text("", "mispredicted");
  if (branch.predicted()) sink.text("", "predicted");
  if (branch.in_transaction()) sink.text("", "in_transaction");
  if (branch.aborted()) sink.text("", "aborted");
  if (branch.not_taken()) sink.text("", "not_taken");
  sink.end_list();
  if (branch.cycles() != 0) put(sink, "cycles", branch.cycles());
  if (branch.type() != BranchType::unknown) put(sink, "type", branch.type());
  if (branch.speculation() != BranchSpeculation::unknown) put(sink, "speculation", branch.speculation());
  if (branch.privilege() != BranchPrivilege::unknown) put(sink, "privilege", branch.privilege());
  put_hex(sink, "counters", branch.counters());
}

void describe_branches(const BranchStack& branches, FieldSink& sink) {
  if (const auto index = branches.hardware_index()) put(sink, "branch_index", static_cast<std::int64_t>(*index));
  put_objects(sink, "branches", branches, [&](const Branch& branch) { describe_branch(branch, sink); });
}

/// The values are named by their register numbers.
void describe_registers(std::string_view name, const std::optional<Registers>& registers, FieldSink& sink) {
  if (!registers) return;
  sink.begin_object(name);
  put(sink, "abi", registers->abi);
  sink.begin_object("values");
  std::uint64_t mask = registers->mask;
  for (const std::uint64_t value : registers->values) {
    std::array<char, 2> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), std::countr_zero(mask)).ptr;
    sink.hex({digits.data(), end}, value);
    mask &= mask - 1;
  }
  sink.end_object();
  sink.end_object();
}

void describe_user_stack(const UserStack& stack, FieldSink& sink) {
  sink.begin_object("user_stack");
  put(sink, "capacity", stack.capacity);
  put(sink, "bytes", stack.bytes);
  sink.end_object();
}

void describe_weight(const Weight& weight, FieldSink& sink) {
  put(sink, "weight", weight.value);
  put(sink, "instruction_latency", weight.instruction_latency);
  put(sink, "third_weight", weight.third);
}

void describe_data_source(DataSource source, FieldSink& sink) {
  sink.hex("data_src", source.word());
  sink.begin_object("data_source");
  put(sink, "operation", source.operation());
  put(sink, "level", source.level());
  put(sink, "level_number", source.level_number());
  put(sink, "remote", source.is_remote());
  put(sink, "hops", source.hops());
  put(sink, "snoop", source.snoop());
  put(sink, "lock", source.lock());
  put(sink, "tlb", source.tlb());
  put(sink, "block", source.block());
  put(sink, "region", source.region());
  sink.end_object();
}

void describe_transaction(Transaction transaction, FieldSink& sink) {
  sink.hex("transaction", transaction.word);
  put(sink, "transaction_flags", transaction.flags());
  put(sink, "abort_code", transaction.abort_code());
}

}  // namespace

void describe_counters(const Counters& counters, FieldSink& sink) {
  put(sink, "time_enabled", counters.time_enabled());
  put(sink, "time_running", counters.time_running());
  put_objects(sink, "counters", counters, [&](const CounterValue& counter) {
    put(sink, "value", counter.value);
    put(sink, "id", counter.id);
    put(sink, "lost", counter.lost);
  });
}

void describe_sample(const Sample& sample, FieldSink& sink) {
  const Flags<SampleField> format = sample.format();
  describe_fixed_fields(sample, sink);
  if (format.has(SampleField::read)) describe_counters(sample.counters(), sink);
  if (format.has(SampleField::callchain)) put_hex_list(sink, "callchain", sample.callchain());
  if (format.has(SampleField::raw)) {
    if (const TracepointFormat* tracepoint = sample.event().tracepoint())
      describe_tracepoint(sample, *tracepoint, sink);
    put(sink, "raw", sample.raw());
  }
  if (format.has(SampleField::branch_stack)) describe_branches(sample.branches(), sink);
  describe_registers("user_registers", sample.user_registers(), sink);
  describe_registers("interrupt_registers", sample.interrupt_registers(), sink);
  if (const auto stack = sample.user_stack()) describe_user_stack(*stack, sink);
  if (const auto weight = sample.weight()) describe_weight(*weight, sink);
  if (const auto source = sample.data_source()) describe_data_source(*source, sink);
  if (const auto transaction = sample.transaction()) describe_transaction(*transaction, sink);
  put_hex(sink, "phys_addr", sample.phys_addr());
  put(sink, "cgroup", sample.cgroup());
  put(sink, "data_page_size", sample.data_page_size());
  put(sink, "code_page_size", sample.code_page_size());
  if (format.has(SampleField::aux)) put(sink, "aux", sample.aux());
}

}  // namespace perfmill::exporting
