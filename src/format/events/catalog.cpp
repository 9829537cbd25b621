#include "format/events/catalog.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "format/features/features.hpp"
#include "format/limits.hpp"
#include "format/tracepoints/placeholder.hpp"
#include "perfmill/tool_records.hpp"

namespace perfmill::format {
namespace {

/// simpleperf lists its events as lines of `name,type,config`.
std::vector<std::string> simpleperf_event_names(const Metadata& metadata) {
  std::vector<std::string> names;
  const auto found = metadata.simpleperf_info.find("event_type_info");
  if (found == metadata.simpleperf_info.end()) return names;
  for (std::string_view rest = found->second; !rest.empty() && names.size() < kEventLimit.most;) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    names.emplace_back(line.substr(0, line.find(',')));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  }
  return names;
}

bool describes_events(Feature feature) {
  return feature == Feature::event_desc || feature == Feature::group_desc || feature == Feature::pmu_mappings ||
         feature == Feature::simpleperf_meta_info;
}

}  // namespace

void Catalog::add_event(Attr attr, Words ids, std::uint64_t offset) {
  kEventLimit.check(drafts_.size() + 1);
  kAttrSizeLimit.check(attr.bytes().size());
  if (drafts_.size() == 1) attribution_.end_sole_event_at(offset);
  if (attr.tracepoint_id()) tracepoints_[attr.config()].events.push_back(drafts_.size());
  drafts_.push_back({.data = {.attr = std::move(attr)}});
  edit(drafts_.size() - 1);
  for (const std::uint64_t id : ids) add_id(drafts_.size() - 1, id);
  if (drafts_.size() <= groups_end_) all_changed_ = true;
}

void Catalog::add_id(std::size_t event, std::uint64_t id) {
  kIdLimit.check(++id_count_);
  std::vector<Descriptor>& descriptors = drafts_[event].data.descriptors;
  attribution_.ids().insert({id, static_cast<std::uint32_t>(event), static_cast<std::uint32_t>(descriptors.size())});
  descriptors.push_back({.id = id});
}

detail::EventData& Catalog::edit(std::size_t event) {
  if (!std::exchange(drafts_[event].changed, true)) changed_.push_back(event);
  return drafts_[event].data;
}

void Catalog::add_feature(Feature feature, Bytes body) {
  charge(body.size());
  format::add_feature(metadata_, feature, body, swapped_);
  if (describes_events(feature)) all_changed_ = true;
  if (feature == Feature::tracing_data) index_new_formats();
  if (feature != Feature::group_desc) return;
  for (const EventGroup& group : metadata_.groups) {
    groups_end_ = std::max(groups_end_, std::uint64_t{group.leader} + group.size);
  }
}

void Catalog::index_new_formats() {
  if (!metadata_.tracing_data) return;
  for (const auto& format : std::span(metadata_.tracing_data->formats).subspan(formats_indexed_)) {
    edit_tracepoint(format->id()).format = format;
    ++formats_indexed_;
  }
}

Catalog::Tracepoint& Catalog::edit_tracepoint(std::uint64_t id) {
  changed_tracepoints_.insert(id);
  return tracepoints_[id];
}

void Catalog::add_tracepoint_name(std::uint64_t config, std::string_view name) {
  charge(name.size());
  edit_tracepoint(config).name = name;
}

void Catalog::borrow_name(std::size_t event, std::string_view name) {
  drafts_[event].borrowed_name = name;
  edit(event);
}

void Catalog::borrow_format(std::shared_ptr<const TracepointFormat> format) {
  Tracepoint& tracepoint = edit_tracepoint(format->id());
  if (!tracepoint.format || tracepoint.format->is_placeholder()) tracepoint.format = std::move(format);
}

bool Catalog::is_declaration(RecordType type) {
  using enum RecordType;
  return (type >= header_attr && type <= header_build_id) || type == id_index || type == event_update ||
         type == header_feature || type == simpleperf_event_id || type == simpleperf_tracing_data;
}

bool Catalog::bears_on_layouts(const Record& declaration) {
  if (const auto feature = declaration.as<HeaderFeature>()) return feature->feature() == Feature::group_desc;
  return declaration.type() == RecordType::header_attr || declaration.type() == RecordType::simpleperf_event_id;
}

void Catalog::apply(const Record& declaration) {
  if (const auto attr = declaration.as<HeaderAttr>()) {
    add_event(attr->attr(), attr->ids(), declaration.offset());
  } else if (const auto name = declaration.as<HeaderEventType>()) {
    add_tracepoint_name(name->config(), name->name());
  } else if (const auto tracing = declaration.as<HeaderTracingData>()) {
    add_feature(Feature::tracing_data, tracing->payload());
  } else if (const auto feature = declaration.as<HeaderFeature>()) {
    if (!feature->is_end_marker()) add_feature(feature->feature(), feature->payload());
  } else if (const auto added = declaration.as<SimpleperfEventId>()) {
    for (std::size_t i = 0; i < added->size(); ++i) {
      const auto [event, id] = (*added)[i];
      if (event >= drafts_.size() || attribution_.ids().find(id) != nullptr) continue;
      add_id(event, id);
      drafts_[event].has_added_ids = true;
    }
  } else if (declaration.type() == RecordType::header_build_id) {
    charge(declaration.bytes().size());
    add_build_id(metadata_, declaration.bytes(), swapped_);
  } else {
    apply_id_index(declaration);
    apply_event_update(declaration);
  }
}

void Catalog::apply_id_index(const Record& record) {
  const auto index = record.as<IdIndex>();
  for (std::size_t i = 0; index && i < index->size(); ++i) {
    const IdIndex::Entry entry = (*index)[i];
    if (const IdMap::Entry* const known = attribution_.ids().find(entry.id)) {
      edit(known->event).descriptors[known->descriptor] = {entry.id, entry.buffer, entry.cpu, entry.tid};
    }
  }
}

void Catalog::apply_event_update(const Record& record) {
  const auto update = record.as<EventUpdate>();
  if (!update) return;
  const IdMap::Entry* const known = attribution_.ids().find(update->id());
  if (known == nullptr && drafts_.size() != 1) return;
  const std::size_t event = known != nullptr ? known->event : 0;
  if (const auto name = update->name()) drafts_[event].updated_name = *name;
  detail::EventData& data = edit(event);
  if (const auto unit = update->unit()) data.unit = *unit;
  if (const auto scale = update->scale()) data.scale = scale;
  if (auto cpus = update->cpus()) data.cpus = std::move(cpus);
}

void Catalog::publish() {
  if (std::exchange(all_changed_, false)) {
    index_metadata();
    for (std::size_t event = 0; event < drafts_.size(); ++event) edit(event);
  }
  for (const std::uint64_t id : std::exchange(changed_tracepoints_, {})) {
    for (const std::size_t event : tracepoints_[id].events) edit(event);
  }
  std::ranges::sort(changed_);
  const bool moves_decoded = !decoded_.empty() && drafts_.size() != stored_events().size();
  if (moves_decoded) {
    events_.erase(events_.end() - std::ssize(decoded_), events_.end());
    decoded_.clear();
  }
  for (const std::size_t event : changed_) publish_event(event);
  changed_.clear();
  if (!moves_decoded) return;
  for (const detail::EventData& data : decoded_data_) publish_decoded_event(data);
}

void Catalog::add_decoded_event(const Attr& attr, std::string_view name) {
  publish_decoded_event(decoded_data_.emplace_back(
      detail::EventData{.attr = attr, .name = std::string(name), .has_recorded_name = true, .is_decoded = true}));
}

void Catalog::publish_decoded_event(const detail::EventData& data) {
  Layout layout = compile_layout(data.attr, data.attr.sample_format(), false);
  events_.push_back(layout.event.emplace(data, events_.size()));
  decoded_.push_back(&keep(layout));
}

void Catalog::publish_added_ids() {
  for (std::size_t event = 0; event < drafts_.size(); ++event) {
    if (drafts_[event].has_added_ids) edit(event);
  }
  publish();
}

void Catalog::index_metadata() {
  simpleperf_names_ = simpleperf_event_names(metadata_);
  groups_.clear();
  std::size_t next_free = 0;
  for (const EventGroup& group : metadata_.groups) {
    if (group.leader < next_free || group.leader >= drafts_.size()) continue;
    next_free = std::min(drafts_.size(), std::size_t{group.leader} + group.size);
    const std::span members = std::span(drafts_).subspan(group.leader, next_free - group.leader);
    const bool has_counters = std::ranges::any_of(
        members, [](const Draft& member) { return member.data.attr.branch_filter().has(BranchFilter::counters); });
    for (std::size_t event = group.leader; event < next_free; ++event) groups_[event] = {group.leader, has_counters};
  }
  charge(64 * (metadata_.groups.size() + simpleperf_names_.size()));
}

void Catalog::publish_event(std::size_t index) {
  Draft& draft = drafts_[index];
  draft.changed = draft.has_added_ids = false;
  detail::EventData& data = published_.emplace_back(draft.data);
  const Attr& attr = data.attr;

  data.descriptors_by_id.resize(data.descriptors.size());
  std::iota(data.descriptors_by_id.begin(), data.descriptors_by_id.end(), 0);
  std::ranges::stable_sort(data.descriptors_by_id, {}, [&](std::uint32_t i) { return data.descriptors[i].id; });
  if (const auto pmu = metadata_.pmu_names.find(attr.pmu_type()); pmu != metadata_.pmu_names.end()) {
    data.pmu_name = pmu->second;
  }
  if (attr.tracepoint_id()) data.tracepoint = tracepoints_.at(attr.config()).format;
  bool has_branch_counters = attr.branch_filter().has(BranchFilter::counters);
  if (const auto group = groups_.find(index); group != groups_.end()) {
    data.group_leader = group->second.leader;
    has_branch_counters = group->second.has_branch_counters;
  }
  name_event(index, data);
  charge(sizeof data + attr.bytes().size() + data.name.size() + data.pmu_name.size() + data.unit.size() +
         sizeof(Descriptor) * data.descriptors.size() + (data.cpus ? data.cpus->size() : 0));

  Layout layout = compile_layout(attr, attr.sample_format(), has_branch_counters);
  if (index == events_.size()) join_common_layout(layout);
  layout.event.emplace(data, index);
  layout.tracepoint = data.tracepoint.get();
  attribution_.set_layout(index, keep(layout));
  if (index == events_.size()) events_.push_back(*layout.event);
  events_[index] = *layout.event;
}

void Catalog::name_event(std::size_t index, detail::EventData& data) const {
  const std::vector<EventDescription>& descriptions = metadata_.event_descriptions;
  data.name = drafts_[index].updated_name.value_or("");
  if (data.name.empty() && index < descriptions.size()) data.name = descriptions[index].name;
  if (data.tracepoint && data.name == placeholder_name(data.attr.config())) data.name.clear();
  if (data.name.empty() && index < simpleperf_names_.size()) data.name = simpleperf_names_[index];
  if (data.name.empty() && data.attr.tracepoint_id()) data.name = tracepoints_.at(data.attr.config()).name;
  if (data.name.empty()) data.name = drafts_[index].borrowed_name;
  data.has_recorded_name = !data.name.empty();
  if (data.has_recorded_name) return;
  data.name = data.tracepoint ? data.tracepoint->system() + ":" + data.tracepoint->name() : data.attr.generic_name();
}

void Catalog::join_common_layout(const Layout& layout) {
  Layout common = common_ != nullptr ? *common_ : layout;
  trailers_alike_ &= intersect_layout(common, layout);
  const bool is_unchanged =
      common_ != nullptr && common.sample_at == common_->sample_at && common.trailer_at == common_->trailer_at;
  if (!is_unchanged) common_ = &keep(common);
}

const Layout& Catalog::derived_layout(const Layout& stored, std::size_t event, Flags<SampleField> added) {
  const Layout& credited = attribution_.layout(event);
  const Layout*& known = derived_[{&stored, &credited, added.bits()}];
  if (known == nullptr) {
    const Flags<SampleField> format(stored.sample_format.bits() | added.bits());
    Layout layout = compile_layout(stored.event->attr(), format, stored.has_branch_counters);
    layout.event = credited.event;
    // The raw payload belongs to the event that took the sample.
    layout.tracepoint = event == stored.event->index() ? stored.tracepoint : nullptr;
    known = &keep(layout);
  }
  return *known;
}

const Layout& Catalog::keep(Layout layout) {
  charge(sizeof layout);
  layout.serial = static_cast<std::uint32_t>(layouts_.size());
  return layouts_.emplace_back(layout);
}

void Catalog::charge(std::size_t bytes) { kMetadataLimit.check(bytes_kept_ += bytes); }

}  // namespace perfmill::format
