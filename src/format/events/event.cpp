#include <algorithm>

#include "format/events/event_data.hpp"

namespace perfmill {

std::string_view Event::name() const { return data_->name; }
bool Event::has_recorded_name() const { return data_->has_recorded_name; }
bool Event::is_decoded() const { return data_->is_decoded; }
const Attr& Event::attr() const { return data_->attr; }
std::span<const Descriptor> Event::descriptors() const { return data_->descriptors; }
std::string_view Event::pmu_name() const { return data_->pmu_name; }
std::optional<std::size_t> Event::group_leader() const { return data_->group_leader; }
const TracepointFormat* Event::tracepoint() const { return data_->tracepoint.get(); }
std::string_view Event::unit() const { return data_->unit; }
std::optional<double> Event::scale() const { return data_->scale; }
const CpuSet* Event::cpus() const { return data_->cpus ? &*data_->cpus : nullptr; }

const Descriptor* Event::descriptor(std::uint64_t id) const {
  const auto id_of = [this](std::uint32_t index) { return data_->descriptors[index].id; };
  const auto found = std::ranges::lower_bound(data_->descriptors_by_id, id, {}, id_of);
  return found != data_->descriptors_by_id.end() && id_of(*found) == id ? &data_->descriptors[*found] : nullptr;
}

}  // namespace perfmill
