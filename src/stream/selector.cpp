#include "stream/selector.hpp"

#include <algorithm>

namespace perfmill::stream {
namespace {

bool tells_cpu(const Event& event) {
  const Flags<SampleField> format = event.attr().sample_format();
  if (format.has(SampleField::cpu)) return true;
  const auto is_bound = [](const Descriptor& descriptor) { return descriptor.cpu.has_value(); };
  return (format.has(SampleField::id) || format.has(SampleField::identifier)) &&
         std::ranges::any_of(event.descriptors(), is_bound);
}

void check_fields(const Selection& selection, std::span<const Event> events) {
  const auto is_recorded = [&](SampleField field) {
    return std::ranges::any_of(events, [&](const Event& event) { return event.attr().sample_format().has(field); });
  };
  const auto refuse = [](const std::string& field, const std::string& remedy) {
    throw Error(ErrorCode::unsupported, "cannot select by " + field + ": no event records it" + remedy);
  };
  if (selection.narrows_time() && !is_recorded(SampleField::time)) refuse("time", " (see `perf record -T`)");
  if (selection.narrows_threads() && !is_recorded(SampleField::tid)) refuse("thread", "");
  if (!selection.cpus.empty() && std::ranges::none_of(events, tells_cpu)) {
    refuse("CPU", " (see `perf record --sample-cpu`)");
  }
}

[[noreturn]] void refuse_name(const std::string& name, std::span<const Event> events) {
  constexpr std::size_t kMostNames = 40;
  std::string names;
  for (const Event& event : events.first(std::min(events.size(), kMostNames))) {
    names.append(names.empty() ? "" : ", ").append(event.name());
  }
  if (events.size() > kMostNames) names += " and " + std::to_string(events.size() - kMostNames) + " more";
  throw Error(ErrorCode::invalid_argument,
              "no event is named '" + name + "'; the recording has " + (names.empty() ? "none" : names));
}

bool allows(const std::vector<std::int32_t>& sorted_ids, std::optional<std::int32_t> id) {
  return sorted_ids.empty() || (id && std::ranges::binary_search(sorted_ids, *id));
}

}  // namespace

EventName::EventName(std::string_view text, std::span<const Event> events)
    : text_(text), is_whole_(std::ranges::find(events, text, &Event::name) != events.end()) {}

bool EventName::matches(const Event& event) const {
  const std::string_view name = event.name();
  if (name == text_) return true;
  if (is_whole_ || !name.starts_with(text_)) return false;
  // A tracepoint's first colon is part of its name.
  const bool is_system = event.attr().tracepoint_id() && text_.find(':') == std::string::npos;
  return name[text_.size()] == '/' || (name[text_.size()] == ':' && !is_system);
}

Selector::Selector(const Selection& selection, std::span<const Event> events, bool is_one_of_several)
    : selection_(selection),
      is_everything_(selection.is_everything()),
      follows_names_(!selection.comms.empty()),
      may_have_off_cpu_totals_(std::ranges::any_of(
          events, [](const Event& event) { return event.attr().software() == SoftwareEvent::bpf_output; })),
      narrows_time_(selection.narrows_time()),
      names_(selection.comms),
      census_(selection) {
  check_fields(selection, events);
  std::ranges::sort(selection_.pids);
  std::ranges::sort(selection_.tids);
  for (const std::string& text : selection.events) {
    const EventName name(text, events);
    if (!is_one_of_several && std::ranges::none_of(events, [&](const Event& event) { return name.matches(event); }))
      refuse_name(text, events);
    event_names_.push_back(name);
  }
}

Selector::Selector(const Selection& selection, const Recording& recording, bool is_one_of_several)
    : Selector(selection, recording.events(), is_one_of_several) {
  if (narrows_time_) times_ = TimeSet(selection, recording);
}

void Selector::learn_names(const Recording& recording) {
  if (!follows_names_) return;
  if (!recording.can_be_reread()) {
    throw Error(ErrorCode::unsupported,
                "cannot select by name in file order, as the recording comes from a pipe; choose causal or time order");
  }
  for (const Record& record : recording.records(Order::causal)) {
    names_.add(record);
    if (!census_) continue;
    if (record.type() == RecordType::sample) {
      census_->count_name_early(record);
    } else {
      census_->follow(record);
    }
  }
  follows_names_ = false;
}

bool Selector::judge(const Record& record) {
  if (record.type() != RecordType::sample) {
    follow(record);
    if (census_) census_->follow(record);
    if (follows_names_ && !may_have_off_cpu_totals_) names_.forget_the_dead(record);
    return true;
  }
  if (census_) return judge_for_census(record, *census_);
  return has_time_and_cpu(record) && has_thread(record.pid(), record.tid(), Moment::of(record)) && has_event_of(record);
}

bool Selector::judge_for_census(const Record& sample, Census& census) {
  const Census::Verdicts verdicts{has_time(sample),
                                  allows(selection_.pids, sample.pid()),
                                  allows(selection_.tids, sample.tid()),
                                  has_name(sample.tid(), Moment::of(sample)),
                                  has_cpu(sample),
                                  has_event_of(sample)};
  if (std::ranges::find(verdicts, false) == verdicts.end()) {
    census_.reset();
    return true;
  }
  census.add(sample, verdicts);
  return false;
}

bool Selector::has_event_of(const Record& sample) {
  return event_names_.empty() || (sample.event() != nullptr && has_event(*sample.event()));
}

void Selector::follow(const Record& other) {
  if (follows_names_) names_.add(other);
}

bool Selector::has_event(const Event& event) {
  if (event_names_.empty()) return true;
  if (event.index() >= verdicts_.size()) verdicts_.resize(event.index() + 1);
  Verdict& verdict = verdicts_[event.index()];
  if (verdict.of != &event.attr()) {
    const auto matches = [&](const EventName& name) { return name.matches(event); };
    verdict = {&event.attr(), std::ranges::any_of(event_names_, matches)};
  }
  return verdict.is_selected;
}

bool Selector::has_time_and_cpu(const Record& record) const { return has_time(record) && has_cpu(record); }

bool Selector::has_time(const Record& record) const {
  if (!narrows_time_) return true;
  const std::optional<std::uint64_t> time = record.time();
  return time && times_.contains(*time);
}

bool Selector::has_cpu(const Record& record) const {
  if (selection_.cpus.empty()) return true;
  const std::optional<std::uint32_t> cpu = record.origin_cpu();
  return cpu && selection_.cpus.contains(*cpu);
}

bool Selector::has_thread(std::optional<std::int32_t> pid, std::optional<std::int32_t> tid, Moment moment) const {
  return allows(selection_.pids, pid) && allows(selection_.tids, tid) && has_name(tid, moment);
}

bool Selector::has_name(std::optional<std::int32_t> tid, Moment moment) const {
  return selection_.comms.empty() || (tid && names_.had_name(*tid, moment));
}

bool Selector::may_concern(std::optional<std::uint32_t> cpu) const {
  return selection_.cpus.empty() || !cpu || selection_.cpus.contains(*cpu);
}

bool Selector::may_concern(const Record& loss) const {
  const std::uint64_t time = loss.time().value_or(0);
  return (time == 0 || times_.contains(time)) && may_concern(loss.origin_cpu());
}

}  // namespace perfmill::stream
