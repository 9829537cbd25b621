#include "export/script/attr_text.hpp"

#include <array>

#include "base/escape.hpp"
#include "export/script/values.hpp"

namespace perfmill::script {
namespace {

using Names = std::initializer_list<std::string_view>;

std::string hex(std::uint64_t value) {
  std::string text;
  if (value != 0) base::append_hex(text, value);
  return text;
}

std::string decimal(std::uint64_t value) { return value != 0 ? std::to_string(value) : ""; }

template <class Enum>
std::string constant(std::string_view prefix, Enum value, Names names) {
  const auto index = static_cast<std::size_t>(value);
  return index < names.size() ? std::string(prefix).append(names.begin()[index]) : "";
}

std::string explained(const std::string& number, const std::string& meaning) {
  return (number.empty() ? "0" : number) + (meaning.empty() ? "" : " (" + meaning + ")");
}

std::string type_meaning(const Event& event) {
  const EventType type = event.attr().type();
  if (type == EventType::raw || type > EventType::breakpoint) return std::string(event.pmu_name());
  return constant("PERF_TYPE_", type, {"HARDWARE", "SOFTWARE", "TRACEPOINT", "HW_CACHE", "RAW", "BREAKPOINT"});
}

std::string config_meaning(const Event& event) {
  if (const auto hardware = event.attr().hardware()) {
    return constant(
        "PERF_COUNT_HW_", *hardware,
        {"CPU_CYCLES", "INSTRUCTIONS", "CACHE_REFERENCES", "CACHE_MISSES", "BRANCH_INSTRUCTIONS", "BRANCH_MISSES",
         "BUS_CYCLES", "STALLED_CYCLES_FRONTEND", "STALLED_CYCLES_BACKEND", "REF_CPU_CYCLES"});
  }
  if (const auto software = event.attr().software()) {
    return constant(
        "PERF_COUNT_SW_", *software,
        {"CPU_CLOCK", "TASK_CLOCK", "PAGE_FAULTS", "CONTEXT_SWITCHES", "CPU_MIGRATIONS", "PAGE_FAULTS_MIN",
         "PAGE_FAULTS_MAJ", "ALIGNMENT_FAULTS", "EMULATION_FAULTS", "DUMMY", "BPF_OUTPUT", "CGROUP_SWITCHES"});
  }
  return event.tracepoint() != nullptr ? std::string(event.name()) : "";
}

/// In the order of perf, which is not quite that of the bits.
std::string sample_type(Flags<SampleField> format) {
  using enum SampleField;
  std::string text;
  for (const SampleField field :
       {ip,          tid,       time,         addr,      read,           callchain,      id,           cpu,      period,
        stream_id,   raw,       branch_stack, regs_user, stack_user,     identifier,     regs_intr,    data_src, weight,
        transaction, phys_addr, aux,          cgroup,    data_page_size, code_page_size, weight_struct}) {
    if (format.has(field)) text += (text.empty() ? "" : "|") + upper_case(name_of(field));
  }
  return text;
}

std::string read_format(Flags<ReadField> format) {
  std::string text;
  format.for_each([&](ReadField field) {
    const bool is_time = field == ReadField::time_enabled || field == ReadField::time_running;
    text.append(text.empty() ? "" : "|").append(is_time ? "TOTAL_" : "").append(upper_case(to_string(field)));
  });
  return text;
}

}  // namespace

std::string describe_event(const Event& event) {
  const Attr& attr = event.attr();
  std::string text = "name = " + std::string(event.name()) + ", ";
  const auto add = [&text](std::string_view member, const std::string& value) {
    if (!value.empty()) text.append(", ").append(member).append(" = ").append(value);
  };
  const auto add_flags = [&](std::uint64_t mask) {
    Flags<AttrFlag>(attr.flags().bits() & mask).for_each([&](AttrFlag flag) { add(to_string(flag), "1"); });
  };
  constexpr std::uint64_t kBeforePrecision = static_cast<std::uint64_t>(AttrFlag::mmap_data) - 1;

  std::string ids;
  for (const Descriptor& descriptor : event.descriptors())
    ids += (ids.empty() ? "{ " : ", ") + std::to_string(descriptor.id);
  add("id", ids.empty() ? ids : ids + " }");
  add("type", explained(decimal(static_cast<std::uint64_t>(attr.type())), type_meaning(event)));
  add("size", decimal(attr.bytes().size()));
  add("config", explained(hex(attr.config()), config_meaning(event)));
  add("{ sample_period, sample_freq }", decimal(attr.period().value_or(attr.frequency().value_or(0))));
  add("sample_type", sample_type(attr.sample_format()));
  add("read_format", read_format(attr.read_format()));
  add_flags(kBeforePrecision);
  add("precise_ip", decimal(attr.precision()));
  add_flags(~kBeforePrecision);
  add("{ wakeup_events, wakeup_watermark }", decimal(attr.wakeup_events().value_or(attr.wakeup_bytes().value_or(0))));
  add("bp_type", decimal(attr.breakpoint().value_or(Breakpoint()).operations.bits()));
  add("{ bp_addr, config1 }", hex(attr.config1()));
  add("{ bp_len, config2 }", hex(attr.config2()));
  add("branch_sample_type", upper_case(to_string(attr.branch_filter())));
  add("sample_regs_user", hex(attr.user_register_mask()));
  add("sample_stack_user", decimal(attr.user_stack_size()));
  add("clockid", decimal(static_cast<std::uint32_t>(attr.clock().value_or(Clock::realtime))));
  add("sample_regs_intr", hex(attr.interrupt_register_mask()));
  add("aux_watermark", decimal(attr.aux_watermark()));
  add("sample_max_stack", decimal(attr.max_stack().value_or(0)));
  add("aux_sample_size", decimal(attr.aux_sample_size()));
  add("sig_data", decimal(attr.signal_data()));
  return text;
}

}  // namespace perfmill::script
