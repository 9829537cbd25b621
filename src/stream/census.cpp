#include "stream/census.hpp"

#include <algorithm>
#include <tuple>

#include "perfmill/kernel_records.hpp"
#include "stream/time_set.hpp"

namespace perfmill::stream {
namespace {

/// Null for a new key once the map is full: memory must not grow with the number of threads.
template <class Map>
typename Map::mapped_type* bounded_entry(Map& map, const typename Map::key_type& key) {
  constexpr std::size_t kMostKeys = 1 << 15;
  if (const auto known = map.find(key); known != map.end()) return &known->second;
  return map.size() < kMostKeys ? &map[key] : nullptr;
}

}  // namespace

Census::Census(const Selection& selection) : needs_thread_names_(selection.narrows_threads()) {
  using Field = Mismatch::Field;
  if (selection.narrows_time()) tallies_.push_back({Field::time});
  if (!selection.pids.empty()) tallies_.push_back({Field::pid});
  if (!selection.tids.empty()) tallies_.push_back({Field::tid});
  if (!selection.comms.empty()) tallies_.push_back({Field::comm});
  if (!selection.cpus.empty()) tallies_.push_back({Field::cpu});
  if (!selection.events.empty()) tallies_.push_back({Field::event});
}

void Census::follow(const Record& other) {
  if (!needs_thread_names_) return;
  const auto set = [this](std::int32_t tid, std::string_view name) {
    if (std::string* const entry = bounded_entry(thread_names_, tid)) *entry = name;
  };
  if (const auto comm = other.as<Comm>()) set(comm->tid(), comm->name());
  if (const auto fork = other.as<Fork>()) {
    if (const std::string* const inherited = name_of_thread(fork->parent_tid())) {
      set(fork->tid(), *inherited);
    } else {
      thread_names_.erase(fork->tid());
    }
  }
}

void Census::add(const Record& sample, const Verdicts& verdicts) {
  ++samples_;
  for (Tally& tally : tallies_) {
    if (verdicts[static_cast<std::size_t>(tally.field)]) ++tally.matches;
    if (tally.matches != 0 && tally.field != Mismatch::Field::time) continue;
    if (tally.field != Mismatch::Field::comm || !has_counted_names_) count_value(sample, tally);
  }
}

void Census::count_name_early(const Record& sample) {
  has_counted_names_ = true;
  count_value(sample, *std::ranges::find(tallies_, Mismatch::Field::comm, &Tally::field));
}

void Census::count_value(const Record& sample, Tally& tally) {
  const auto count_number = [&tally](const auto& number) {
    if (std::uint64_t* const count = number ? bounded_entry(tally.by_number, *number) : nullptr) ++*count;
  };
  switch (tally.field) {
    case Mismatch::Field::time:
      return cover_sample(sample, times_);
    case Mismatch::Field::pid:
      return count_number(sample.pid());
    case Mismatch::Field::tid:
      return count_number(sample.tid());
    case Mismatch::Field::cpu:
      return count_number(sample.origin_cpu());
    case Mismatch::Field::comm:
      if (const std::string* const name = name_of_thread(sample.tid().value_or(-1))) {
        if (std::uint64_t* const count = bounded_entry(tally.by_name, *name)) ++*count;
      }
      return;
    case Mismatch::Field::event:
      if (const Event* const event = sample.event()) {
        const auto index = static_cast<std::int64_t>(event->index());
        if (tally.by_number[index]++ == 0) event_names_[index] = event->name();
      }
      return;
  }
}

const std::string* Census::name_of_thread(std::int64_t tid) const {
  const auto known = thread_names_.find(tid);
  return known != thread_names_.end() ? &known->second : nullptr;
}

std::optional<Mismatch> Census::result() const {
  if (samples_ == 0) return std::nullopt;
  Mismatch mismatch{.samples = samples_, .sample_times = times_};
  for (const Tally& tally : tallies_) mismatch.filters.push_back(summarize(tally));
  return mismatch;
}

Mismatch::Filter Census::summarize(const Tally& tally) const {
  constexpr std::size_t kMostValues = 10;
  Mismatch::Filter filter{.field = tally.field, .matches = tally.matches};
  if (tally.matches != 0 || tally.field == Mismatch::Field::time) return filter;
  std::vector<Mismatch::Value>& values = filter.values;
  for (const auto& [name, samples] : tally.by_name) values.push_back({name, "", samples});
  for (const auto& [number, samples] : tally.by_number) {
    const bool is_event = tally.field == Mismatch::Field::event;
    const std::string* const name = is_event || tally.field == Mismatch::Field::cpu ? nullptr : name_of_thread(number);
    values.push_back(
        {is_event ? event_names_.at(number) : std::to_string(number), name != nullptr ? *name : "", samples});
  }
  std::ranges::sort(values, [](const Mismatch::Value& one, const Mismatch::Value& other) {
    return std::tie(other.samples, one.text) < std::tie(one.samples, other.text);
  });
  values.resize(std::min(values.size(), kMostValues));
  filter.other_samples = samples_;
  for (const Mismatch::Value& value : values) filter.other_samples -= std::min(value.samples, filter.other_samples);
  return filter;
}

}  // namespace perfmill::stream
