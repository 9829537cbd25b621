#include "rewrite/pack/sightings.hpp"

#include <algorithm>
#include <array>

#include "perfmill/kernel_records.hpp"
#include "samples/sample_pass.hpp"
#include "samples/site_resolver.hpp"

namespace perfmill::rewrite {
namespace {

bool prints_names(const TracepointFormat& format) {
  const auto has = [&format](const char* conversion) {
    return format.print_format().find(conversion) != std::string::npos;
  };
  // The format of ftrace's bprint is in its payload.
  return std::ranges::any_of(std::array{"%ps", "%pS", "%pf", "%pF", "%pB"}, has) || format.system() == "ftrace";
}

}  // namespace

SiteStack AddressFinder::look_up(const SampleBatch& batch, std::size_t index) {
  const Record& record = batch.records()[index];
  if (const auto poke = record.as<TextPoke>()) detail::SamplePass::kernel_site(batch, index, poke->address());
  if (!record.as<Sample>()) return {};

  const NamedSample sample = batch.sample(index);
  const std::uint64_t time = sample.time().value_or(0);
  const SiteStack stack = sample.sites();
  for (const SiteAddress& where : stack.addresses) note(*where.site, time);
  // A stack may start with a caller that has the sample's address.
  const SiteAddress leaf = sample.site();
  note(*leaf.site, time);
  const SiteAddress own = detail::own_site(sample, stack);
  if (own.id >= was_sampled_.size()) was_sampled_.resize(own.id + 1);
  if (!was_sampled_[own.id]) newly_sampled_.push_back(own);
  was_sampled_[own.id] = true;

  for (const Branch branch : sample.branches()) {
    note(*sample.site_at(branch.from()).site, time);
    note(*sample.site_at(branch.to()).site, time);
  }
  look_up_data(sample);
  if (const TracepointFormat* const format = sample.event().tracepoint()) look_up_fields(sample, *format);
  return stack;
}

void AddressFinder::note(const Site& site, std::uint64_t time) {
  if (site.id >= depends_on_time_.size()) depends_on_time_.resize(site.id + 1);
  std::optional<bool>& depends = depends_on_time_[site.id];
  if (!depends) {
    const symbols::Image* const image = samples::row_of(site).image();
    depends = image != nullptr && image->depends_on_time();
  }
  if (!*depends) return;
  timed_.emplace_back(&site, time);
  if (const Site* const after_call = samples::row_of(site).after_call) timed_.emplace_back(after_call, time);
}

/// The heap has no names, and more addresses than all code.
void AddressFinder::look_up_data(const NamedSample& sample) {
  const std::uint64_t address = sample.addr().value_or(0);
  if (address == 0) return;
  for (const CpuMode mode : {CpuMode::user, CpuMode::kernel}) {
    const Mapping* const mapping =
        (mode == CpuMode::user ? sample.thread().user : sample.thread().kernel).find(address);
    if (mapping == nullptr || mapping->binary->kind == BinaryKind::anonymous) continue;
    note(*sample.site_at(address, mode).site, sample.time().value_or(0));
  }
}

void AddressFinder::look_up_fields(const NamedSample& sample, const TracepointFormat& format) {
  const Tracepoint& tracepoint = describe(format);
  for (const TracepointField* const field : tracepoint.address_fields) {
    const std::optional<TracepointValue> value = sample.field(*field);
    if (value && sample.thread().kernel.find(value->as_unsigned()) != nullptr)
      sample.site_at(value->as_unsigned(), CpuMode::kernel);
  }
  if (!tracepoint.printer) return;
  const auto name = [&sample](std::uint64_t address) -> std::optional<printfmt::KernelSymbol> {
    if (sample.site_at(address, CpuMode::kernel).site->binary == nullptr) sample.site_at(address, CpuMode::user);
    return std::nullopt;
  };
  text_.clear();
  tracepoint.printer->print(sample.raw(), name, text_);
}

const AddressFinder::Tracepoint& AddressFinder::describe(const TracepointFormat& format) {
  static const TracingData none;
  const auto [known, is_new] = tracepoints_.try_emplace(&format);
  if (!is_new) return known->second;
  for (const TracepointField& field : format.fields()) {
    if (field.is_address && field.kind == TracepointField::Kind::integer)
      known->second.address_fields.push_back(&field);
  }
  if (prints_names(format)) {
    const std::optional<TracingData>& tracing = metadata_.tracing_data;
    known->second.printer.emplace(format, tracing ? *tracing : none, is_swapped_);
  }
  return known->second;
}

void AddressFinder::commit(Sightings& sightings) {
  for (const auto& [site, time] : timed_) {
    const samples::SiteTable::Row& row = samples::row_of(*site);
    const auto [latest, is_first] =
        sightings.latest.try_emplace({row.loaded, row.offset, row.is_return_address}, row.id);
    if (is_first || std::exchange(latest->second, row.id) != row.id)
      sightings.times.emplace(row.id, is_first ? 0 : time);
  }
  for (const SiteAddress& own : newly_sampled_) sightings.sampled.emplace(own.id, own.address);
  timed_.clear();
  newly_sampled_.clear();
}

}  // namespace perfmill::rewrite
