#include <fmt/core.h>
#include <sys/stat.h>

#include <string>

#include "base/escape.hpp"
#include "export/script/columns.hpp"
#include "export/script/values.hpp"
#include "perfmill/event.hpp"
#include "perfmill/script.hpp"
#include "stream/stored_events.hpp"
#include "symbols/packed/packed_names.hpp"

namespace perfmill {
namespace script {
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

/// The event's name, ids and attr, as in perf's header.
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

std::string seconds(std::uint64_t time) { return fmt::format("{}.{:06}", time / kSecond, time % kSecond / 1000); }

class Header {
 public:
  explicit Header(const Recording& recording) : recording_(recording), metadata_(recording.metadata()) {}

  std::string text() && {
    add("========");
    if (struct stat status{}; ::stat(recording_.files().front().c_str(), &status) == 0) {
      const auto packed = symbols::PackedNames::of(metadata_);
      status.st_mtime = symbols::time_of_recording(recording_, packed.get()).value_or(status.st_mtime);
      add("captured on    : " + local_time(status.st_mtime, "%a %b %e %T %Y"));
    }
    add_machine();
    add_events();
    add_run();
    add_clock();
    add_architecture();
    add_missing_features();
    add("========");
    return std::move(text_) + "#\n";
  }

 private:
  /// A line break in a value would end the comment.
  void add(const std::string& line) { text_ += "# " + printable(line) + "\n"; }

  template <class Value>
  void add(fmt::format_string<const Value&> format, const std::optional<Value>& value) {
    if (value) add(fmt::format(format, *value));
  }

  void add_machine() {
    add<std::string>("hostname : {}", metadata_.hostname);
    add<std::string>("os release : {}", metadata_.os_release);
    add<std::string>("perf version : {}", metadata_.perf_version);
    add<std::string>("arch : {}", metadata_.arch);
    add<std::uint32_t>("nrcpus online : {}", metadata_.cpus_online);
    add<std::uint32_t>("nrcpus avail : {}", metadata_.cpus_available);
    add<std::string>("cpudesc : {}", metadata_.cpu_description);
    add<std::string>("cpuid : {}", metadata_.cpuid);
    add<std::uint64_t>("total memory : {} kB", metadata_.total_memory_kib);
    std::string command;
    for (const std::string& word : metadata_.command_line) command += word + " ";
    if (!command.empty()) add("cmdline : " + command);
  }

  void add_events() {
    const std::span<const Event> events = stream::stored_events(recording_);
    for (const Event& event : events) add("event : " + describe_event(event));
    if (metadata_.has(Feature::branch_stack)) add("contains samples with branch stack");
    std::string pmus;
    for (const auto& [type, name] : metadata_.pmu_names)
      pmus += fmt::format("{}{} = {}", pmus.empty() ? "" : ", ", name, type);
    if (!pmus.empty()) add("pmu mappings: " + pmus);
    for (const EventGroup& group : metadata_.groups) {
      std::string members;
      for (std::size_t index = group.leader; index < events.size() && index - group.leader < group.size; ++index) {
        members.append(members.empty() ? "" : ",").append(events[index].name());
      }
      add("group: " + (group.name == "{anon_group}" ? "" : group.name) + "{" + members + "}");
    }
  }

  void add_run() {
    if (metadata_.has(Feature::auxtrace)) add("contains AUX area data (e.g. instruction trace)");
    if (metadata_.has(Feature::stat)) add("contains stat data");
    if (const auto times = metadata_.sample_times) {
      add("time of first sample : " + seconds(times->first_ns));
      add("time of last sample : " + seconds(times->last_ns));
      add(fmt::format("sample duration : {:10.3f} ms", static_cast<double>(times->last_ns - times->first_ns) / 1e6));
    }
    if (const std::uint64_t resolution = metadata_.clock_resolution_ns.value_or(0); resolution != 0) {
      add(fmt::format("clockid frequency: {:g} MHz", 1000.0 / static_cast<double>(resolution)));
    }
    if (const auto packing = metadata_.compression) {
      const bool is_zstd = packing->method == CompressionMethod::zstd;
      add(fmt::format("compressed : {}, level = {}, ratio = {}", is_zstd ? "Zstd" : "Unknown", packing->level,
                      packing->ratio));
    }
    add_capabilities("cpu", metadata_.cpu_pmu_capabilities);
  }

  void add_capabilities(const std::string& pmu, const PmuCapabilities& capabilities) {
    std::string list;
    for (const auto& [name, value] : capabilities)
      list += fmt::format("{}{}={}", list.empty() ? "" : ", ", name, value);
    if (!list.empty()) add(pmu + " pmu capabilities: " + list);
  }

  void add_clock() {
    const auto clock = metadata_.clock_data;
    if (!clock) return;
    const std::string name = to_string(clock->clock);
    const std::string date = local_time(static_cast<std::int64_t>(clock->wall_ns / kSecond), "%F %T");
    add(fmt::format("clockid: {} ({})", name, static_cast<int>(clock->clock)));
    add(fmt::format("reference time: {}.{:06} = {} (TOD) = {}.{:09} ({})", date, clock->wall_ns % kSecond / 1000,
                    seconds(clock->wall_ns), clock->clock_ns / kSecond, clock->clock_ns % kSecond, name));
  }

  void add_architecture() {
    for (const auto& [pmu, capabilities] : metadata_.pmu_capabilities) add_capabilities(pmu, capabilities);
    if (const auto elf = metadata_.elf_machine) {
      add(fmt::format("e_machine : {}", elf->machine));
      add(fmt::format("  e_flags : {}", elf->flags));
    }
    add<std::uint32_t>("cacheline size: {}", metadata_.cache_line_size);
  }

  void add_missing_features() {
    if (recording_.container() == Container::pipe) return;
    std::string names;
    for (auto number = static_cast<std::uint32_t>(Feature::tracing_data); Feature{number} <= Feature::cln_size;
         ++number) {
      if (!metadata_.has(Feature{number})) names.append(name_of(Feature{number})).append(" ");
    }
    add("missing features: " + names);
  }

  const Recording& recording_;
  const Metadata& metadata_;
  std::string text_;
};

}  // namespace
}  // namespace script

void write_script_header(const Recording& recording, const Output& output) { output(script::Header(recording).text()); }

}  // namespace perfmill
