#include <fmt/core.h>
#include <sys/stat.h>

#include "export/script/attr_text.hpp"
#include "export/script/columns.hpp"
#include "perfmill/script.hpp"

namespace perfmill {
namespace script {
namespace {

std::string seconds(std::uint64_t time) { return fmt::format("{}.{:06}", time / kSecond, time % kSecond / 1000); }

class Header {
 public:
  explicit Header(const Recording& recording) : recording_(recording), metadata_(recording.metadata()) {}

  std::string text() && {
    add("========");
    if (struct stat status{}; ::stat(recording_.files().front().c_str(), &status) == 0) {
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
    const std::span<const Event> events = recording_.events();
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
