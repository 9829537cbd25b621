#include "sort_option.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "perfmill/recordings.hpp"
#include "perfmill/tracepoint.hpp"
#include "selection_options.hpp"
#include "words.hpp"

namespace perfmill::cli {
namespace {

struct PerfKeys {
  std::string_view names;
  std::string_view advice;
};

constexpr std::array kKeysOfPerf{
    PerfKeys{"overhead_children latency_children", "--children orders by total share"},
    PerfKeys{"sample", "rows are ordered by their periods, and samples are always shown"},
    PerfKeys{"parent", "--function and -g show a function's callers"},
    PerfKeys{"addr symoff symbol_iaddr", "vaddr is the address as objdump has it, and address the offset in the file"},
    PerfKeys{"overhead_sys overhead_us overhead_guest_sys overhead_guest_us", "dso tells the kernel from programs"},
    PerfKeys{"mispredict cycles abort in_tx ipc_lbr", "--branches shows misses and cycles for each row"},
    PerfKeys{"weight local_weight op cache memory snoop tlb dtlb locked blocked ins_lat local_ins_lat",
             "--memory shows accesses by level, with their latencies"},
    PerfKeys{"symbol_daddr dso_daddr phys_daddr", "data_address is the address that was touched"},
    PerfKeys{"cgroup_id", "cgroup has the path"},
    PerfKeys{"trace_fields", "trace has a tracepoint's text, and each field is a key"},
};

std::vector<std::string> fixed_keys() {
  std::vector<std::string> names = names_of<ReportKey>();
  std::erase(names, name_of(ReportKey::values));
  return names;
}

std::vector<std::string> all_keys() {
  std::vector<std::string> names = fixed_keys();
  names.insert(names.end(), {"file", "host", "time", "socket", "cgroup", "data_address", "cacheline", "trace"});
  return names;
}

/// perf names each end of a branch by itself, while a key here is for both.
std::string key_for_both_ends(const std::string& name, const std::vector<std::string>& names) {
  for (const std::string key : {"dso", "symbol", "srcline", "addr"}) {
    if (name != key + "_from" && name != key + "_to") continue;
    const std::string own = key == "addr" ? "address" : key;
    if (std::ranges::count(names, key + "_from") == 0 || std::ranges::count(names, key + "_to") == 0) {
      throw UsageError("perf's " + name + " alone is not supported: with --branches, " + own + " is for both ends");
    }
    return own;
  }
  return name;
}

std::uint64_t parse_duration(const std::string& text) {
  constexpr std::array<std::pair<std::string_view, std::uint32_t>, 4> kUnits{
      {{"ns", 1}, {"us", 1'000}, {"ms", 1'000'000}, {"s", 1'000'000'000}}};
  const auto* const unit = std::ranges::find_if(kUnits, [&](const auto& each) { return text.ends_with(each.first); });
  const std::string what = "a time such as 10ms, 500us or 1s";
  if (unit == kUnits.end()) throw UsageError("'" + text + "' is not " + what);
  const auto count = parse_number<std::uint32_t>(text.substr(0, text.size() - unit->first.size()), what);
  if (count == 0) throw UsageError("the time is 0");
  return std::uint64_t{count} * unit->second;
}

[[noreturn]] void refuse_key(const std::string& key, std::span<const Event> events) {
  constexpr std::size_t kMostFields = 40;
  const std::vector<std::string> keys = all_keys();
  if (std::ranges::count(keys, key) != 0) {
    const char* const flag = key == "time"           ? "-T"
                             : key == "socket"       ? "--sample-cpu"
                             : key == "cgroup"       ? "--all-cgroups"
                             : key == "data_address" ? "-d"
                                                     : "a tracepoint";
    throw UsageError("--sort: no sample has " + key + "; record with " + flag);
  }
  for (const auto& [names, advice] : kKeysOfPerf) {
    if (std::ranges::count(split(names, ' '), key) == 0) continue;
    throw UsageError("--sort: perf's " + key + " is not supported: " + std::string(advice));
  }
  std::set<std::string> distinct;
  for (const Event& event : events) {
    if (event.tracepoint() == nullptr) continue;
    for (const TracepointField& field : event.tracepoint()->fields()) {
      if (!field.is_common) distinct.insert(field.name);
    }
  }
  std::vector<std::string> fields(distinct.begin(), distinct.end());
  if (fields.size() > kMostFields) {
    fields.resize(kMostFields);
    fields.back() = "and more";
  }
  throw UsageError("--sort: '" + key + "' is none of " + join(keys, ", ") +
                   (fields.empty() ? "" : ", nor of the tracepoints' fields " + join(fields, ", ")));
}

}  // namespace

void SortOption::declare(Options& options, bool offers_cache_lines) {
  std::vector<std::string> keys = all_keys();
  if (!offers_cache_lines) std::erase(keys, "cacheline");
  options.value(
      "-s,--sort", "KEY,...", [this](const std::string& list) { take(list); },
      "A row for each " + join(keys, ", ") + " or field of a tracepoint", keys);
  options.value(
      "--time-quantum", "TIME", [this](const std::string& text) { values_.time_quantum_ns = parse_duration(text); },
      "The step of the key time (default: 100ms)");
}

void SortOption::take(const std::string& list) {
  std::vector<std::string> names;
  add_names(list, names);
  const std::vector<std::string> fixed = fixed_keys();
  for (const std::string& typed : names) {
    // Rows are ordered by these anyway, and `--memory` always has the last.
    has_memory_key_ |= typed == "mem";
    has_cache_line_ |= typed == "cacheline" || typed == "dcacheline";
    if (typed == "cacheline" || typed == "dcacheline") continue;
    if (typed == "overhead" || typed == "period" || typed == "mem") continue;
    const std::string name = typed == "sym" ? "symbol" : typed == "tgid" ? "pid" : key_for_both_ends(typed, names);
    if (std::ranges::count(fixed, name) != 0) {
      keys_.push_back(parse_name<ReportKey>(name));
    } else if (std::ranges::count(values_.sample_keys, name) == 0) {
      keys_.push_back(ReportKey::values);
      values_.sample_keys.push_back(name);
    }
  }
}

void SortOption::check(const Recordings& recordings) const {
  std::vector<std::string> missing = values_.sample_keys;
  for (std::size_t run = 0; run < recordings.runs().size() && !missing.empty(); ++run) {
    const Recording recording = recordings.open_run(run);
    std::erase_if(missing, [&](const std::string& key) {
      return std::ranges::any_of(recording.events(), [&](const Event& event) { return has_sample_key(event, key); });
    });
  }
  if (!missing.empty()) refuse_key(missing.front(), recordings.open_run(0).events());
}

void SortOption::ask_for_values(ProfileOptions& options) const {
  options.sample_keys = values_.sample_keys;
  options.time_quantum_ns = values_.time_quantum_ns;
}

}  // namespace perfmill::cli
