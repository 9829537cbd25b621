#include "analysis/profile/sample_keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "perfmill/detail/time.hpp"
#include "perfmill/kernel_records.hpp"
#include "perfmill/metadata.hpp"
#include "samples/sample_pass.hpp"

namespace perfmill {
namespace {

/// For `fd`, `sys_enter_read.fd` or `syscalls:sys_enter_read.fd`; null if the event has none.
const TracepointField* field_for_key(const Event& event, std::string_view key) {
  const TracepointFormat* const format = event.tracepoint();
  if (format == nullptr) return nullptr;
  const std::size_t dot = key.rfind('.');
  if (dot == std::string_view::npos) return format->find(key);
  const std::string_view wanted = key.substr(0, dot);
  const bool is_meant = wanted == format->name() || wanted == format->system() + ':' + format->name();
  return is_meant ? format->find(key.substr(dot + 1)) : nullptr;
}

bool is_about_run(std::string_view key) { return key == "file" || key == "host"; }

}  // namespace

bool has_sample_key(const Event& event, std::string_view key) {
  const auto has = [&event](SampleField field) { return event.attr().sample_format().has(field); };
  if (is_about_run(key)) return true;
  if (key == "time") return has(SampleField::time);
  if (key == "socket") return has(SampleField::cpu);
  if (key == "cgroup") return has(SampleField::cgroup);
  if (key == "data_address") return has(SampleField::addr);
  return key == "trace" ? event.tracepoint() != nullptr : field_for_key(event, key) != nullptr;
}

namespace analysis {

void SampleKeys::follow(const SampleBatch& batch) {
  for (const Record& record : batch.records()) {
    if (const auto cgroup = record.as<Cgroup>()) cgroups_[cgroup->id()] = cgroup->path();
  }
}

const std::vector<KeyValue>& SampleKeys::values_of(const SampleBatch& batch, std::size_t index) {
  values_.clear();
  for (const std::string& key : options_.sample_keys) values_.push_back(value_of(key, batch, index));
  return values_;
}

std::vector<KeyValue> SampleKeys::values_of_run() const {
  std::vector<KeyValue> values;
  if (std::ranges::none_of(options_.sample_keys, is_about_run)) return values;
  for (const std::string& key : options_.sample_keys)
    values.push_back(is_about_run(key) ? value_of_run(key) : KeyValue());
  return values;
}

KeyValue SampleKeys::value_of_run(const std::string& key) const {
  const std::string& text = key == "file" ? run_.name : run_.host;
  return text.empty() ? KeyValue() : KeyValue(text);
}

KeyValue SampleKeys::value_of(const std::string& key, const SampleBatch& batch, std::size_t index) {
  const Sample sample(batch.records()[index]);
  if (is_about_run(key)) return value_of_run(key);
  if (key == "trace") return trace_of(batch, index);
  if (key == "socket") return socket_of(sample);
  if (key == "time") {
    const std::optional<std::uint64_t> time = sample.time();
    if (!time || !detail::is_clock_time(*time)) return {};
    return *time - *time % std::max<std::uint64_t>(options_.time_quantum_ns, 1);
  }
  if (key == "cgroup") {
    const std::optional<std::uint64_t> id = sample.cgroup();
    if (!id) return {};
    const auto known = cgroups_.find(*id);
    return known != cgroups_.end() ? KeyValue(known->second) : KeyValue(*id);
  }
  if (key == "data_address") {
    const std::optional<std::uint64_t> address = sample.addr();
    // A record of a hardware trace that has no address gets 0, as in perf.
    if (address == 0U && sample.event().is_decoded()) return {};
    return address ? KeyValue(fmt::format("{:#x}", *address)) : KeyValue();
  }
  const TracepointField* const field = field_for_key(sample.event(), key);
  return field != nullptr ? field_of(sample, *field) : KeyValue();
}

KeyValue SampleKeys::field_of(const Sample& sample, const TracepointField& field) {
  const std::optional<TracepointValue> value = sample.field(field);
  if (!value) return {};
  if (field.kind == TracepointField::Kind::string) return std::string(value->as_string());
  if (field.kind == TracepointField::Kind::integer) {
    if (field.is_address) return fmt::format("{:#x}", value->as_unsigned());
    return field.is_signed ? KeyValue(value->as_signed()) : KeyValue(value->as_unsigned());
  }
  std::string text;
  printer_of(*sample.event().tracepoint()).print_field(field, sample.raw(), text);
  return text;
}

KeyValue SampleKeys::trace_of(const SampleBatch& batch, std::size_t index) {
  const Sample sample(batch.records()[index]);
  if (sample.event().tracepoint() == nullptr) return {};
  const auto name = [&](std::uint64_t address) -> std::optional<printfmt::KernelSymbol> {
    const Site& site = detail::SamplePass::kernel_site(batch, index, address);
    if (site.cpu_mode != CpuMode::kernel || site.symbol.empty()) return std::nullopt;
    return printfmt::KernelSymbol{site.symbol, site.symbol_offset};
  };
  std::string text;
  printer_of(*sample.event().tracepoint()).print(sample.raw(), name, text);
  return text;
}

KeyValue SampleKeys::socket_of(const Sample& sample) {
  const std::optional<CpuTopology>& topology = metadata().cpu_topology;
  const std::optional<std::uint32_t> cpu = sample.record().origin_cpu();
  if (!topology || !cpu || *cpu >= topology->places.size()) return {};
  const std::optional<std::uint32_t> package = topology->places[*cpu].package;
  return package ? KeyValue(std::uint64_t{*package}) : KeyValue();
}

const printfmt::Printer& SampleKeys::printer_of(const TracepointFormat& format) {
  static const TracingData none;
  const TracingData& tracing = metadata().tracing_data ? *metadata().tracing_data : none;
  return printers_.try_emplace(&format, format, tracing, recording_.byte_order() != std::endian::native).first->second;
}

/// A pipe has told its metadata only by the first sample.
const Metadata& SampleKeys::metadata() {
  if (!metadata_) metadata_ = recording_.metadata();
  return *metadata_;
}

}  // namespace analysis
}  // namespace perfmill
