#include "analysis/profile/waits.hpp"

#include <algorithm>

namespace perfmill::analysis {
namespace {

constexpr std::string_view kOffCpu = "off-cpu";
constexpr std::string_view kWallClock = "wall-clock";

/// The events of the entries that become Timeline::running and `runnable`.
constexpr Index kRunning = kNone - 1;
constexpr Index kRunnable = kNone - 2;

bool is_wait(SpanKind kind) { return kind == SpanKind::blocked || kind == SpanKind::runnable; }

void take_states(Profile& profile, detail::Timeline& timeline) {
  for (const Profile::Entry& entry : profile.entries) {
    if (entry.event == kRunning) timeline.running.push_back(entry);
    if (entry.event == kRunnable) timeline.runnable.push_back(entry);
  }
  std::erase_if(profile.entries,
                [](const Profile::Entry& entry) { return entry.event == kRunning || entry.event == kRunnable; });
}

bool is_made(const std::string& event) { return event == kOffCpu || event == kWallClock; }

/// Its entries' time on a CPU is their period, or else their samples at its frequency.
std::optional<Index> running_event(std::span<const Attr> attrs, const Profile& profile) {
  std::optional<Index> by_frequency;
  for (Index event = 0; event < attrs.size(); ++event) {
    const std::optional<SoftwareEvent> software = attrs[event].software();
    if (software == SoftwareEvent::cpu_clock || software == SoftwareEvent::task_clock) return event;
    const bool counts_cycles = profile.events[event].name.find("cycles") != std::string::npos;
    if (!by_frequency && counts_cycles && attrs[event].frequency().value_or(0) != 0) by_frequency = event;
  }
  return by_frequency;
}

void add_wall_clock(std::span<const Attr> attrs, Profile& profile) {
  const std::optional<Index> running = running_event(attrs, profile);
  if (!running) return;
  const auto wall_clock = static_cast<Index>(profile.events.size());
  profile.events.push_back({.name = std::string(kWallClock), .counts_nanoseconds = true, .is_wall_clock = true});
  for (std::size_t index = 0, end = profile.entries.size(); index < end; ++index) {
    Profile::Entry entry = profile.entries[index];
    if (entry.event != *running && entry.event != kNone) continue;
    if (entry.event != kNone && !profile.events[*running].counts_nanoseconds) {
      entry.period = entry.samples * 1'000'000'000 / attrs[*running].frequency().value_or(1);
    }
    entry.event = wall_clock;
    profile.entries.push_back(entry);
  }
}

void keep_events(std::span<const std::string> selected, Profile& profile) {
  std::vector<bool> is_kept(profile.events.size());
  for (const std::string& name : selected) {
    bool is_met = is_made(name);
    for (std::size_t event = 0; event < is_kept.size(); ++event) {
      const std::string& own = profile.events[event].name;
      if (own == name || own.starts_with(name + ':') || own.starts_with(name + '/')) is_met = is_kept[event] = true;
    }
    if (!is_met) throw Error(ErrorCode::invalid_argument, "the recording has no event '" + name + "'");
  }
  std::erase_if(profile.entries, [&](const Profile::Entry& entry) { return !is_kept[entry.event]; });
  std::erase_if(profile.totals, [&](const Profile::Total& total) { return !is_kept[total.event]; });
  for (std::size_t event = 0; event < is_kept.size(); ++event) {
    if (!is_kept[event]) profile.events[event].samples = profile.events[event].period = 0;
  }
}

}  // namespace

Waits::Waits(const detail::JointPass::Part& part, const ProfileOptions& options, const TimelineRequest* timeline,
             Sums& sums)
    : options_(options),
      timeline_(timeline),
      run_(part.run),
      sums_(sums),
      times_(part.pass.selector().times()),
      tracker_(part.recording, part.pass, options.selection,
               {.running = timeline != nullptr, .only_waits = timeline == nullptr}, summary_,
               [this](const Span& span, const Opening& begin) { add(span, begin); }) {
  // The slices start with the profile's first time, which the wait's end would tell too late.
  tracker_.log().on_begin = [this](const Opening& begin) {
    sums_.cover(std::max(begin.time, times_.ranges_from(begin.time).front().first));
  };
}

std::uint64_t Waits::finish() {
  tracker_.finish();
  std::uint64_t unmeasured = 0;
  for (const auto& [cause, count] : summary_.unmeasured) unmeasured += is_wait(cause.first) ? count : 0;
  return unmeasured;
}

void Waits::add(const Span& span, const Opening& begin) {
  if (timeline_ != nullptr) timeline_->on_span(span, run_);
  // A thread that is known only from another's switch has no process.
  if (!is_wait(span.kind) && (span.kind != SpanKind::running || begin.pid == -1)) return;
  const std::uint64_t end = span.begin_ns + span.duration_ns;
  // The sleep and the wait for a CPU that follows are one wait, however many ranges of time it reaches into.
  const bool goes_on = span.kind == SpanKind::runnable && last_blocked_ == std::pair(begin.tid, span.begin_ns);
  if (span.kind == SpanKind::blocked) last_blocked_ = {begin.tid, end};
  const ThreadState thread{.pid = begin.pid,
                           .tid = begin.tid,
                           .name = begin.comm,
                           .process_name = begin.process_name,
                           .process_number = begin.process_number};
  if (timeline_ != nullptr && span.kind != SpanKind::blocked) {
    const Index state = span.kind == SpanKind::running ? kRunning : kRunnable;
    add_in_ranges({.event = state, .thread = sums_.thread(thread), .stack = sums_.stack({}, nullptr)}, span);
    if (state == kRunning) return;
  }
  const Profile::Entry entry{.event = kNone,
                             .thread = sums_.thread(thread),
                             .stack = stack_of(begin),
                             .samples = goes_on ? 0U : 1U,
                             .period = span.duration_ns};
  span.is_sum ? sums_.add(entry, std::nullopt) : add_in_ranges(entry, span);
}

void Waits::add_in_ranges(Profile::Entry entry, const Span& span) {
  const std::uint64_t end = span.begin_ns + span.duration_ns;
  for (const stream::TimeSet::Range& range : times_.ranges_from(span.begin_ns)) {
    if (end < range.first) break;
    const std::uint64_t first = std::max(span.begin_ns, range.first);
    entry.period = std::min(end, range.last) - first;
    sums_.add_span(entry, first);
    entry.samples = 0;
  }
}

Index Waits::stack_of(const Opening& begin) {
  if (begin.own.site == nullptr) return sums_.stack({}, nullptr);
  const SiteStack stack{begin.stack, begin.stack_end};
  const bool is_at_caller = options_.waits_at_callers && !begin.stack.empty();
  const SiteId own = is_at_caller ? begin.stack[tracker_.log().names.of(stack).depth].id : begin.own.id;
  sites_.clear();
  const samples::StackKey key =
      samples::StackKey::of(options_.stacks ? stack : SiteStack{.end = StackEnd::not_recorded}, own, sites_);
  return sums_.stack(key, sites_.data());
}

ProfileOptions with_made_events(ProfileOptions options) {
  std::vector<std::string>& events = options.selection.events;
  if (std::ranges::any_of(events, is_made)) {
    options.off_cpu = options.waits_at_callers = true;
    events.clear();
  }
  return options;
}

void add_made_events(const TimelineRequest* timeline, std::span<const std::string> selected,
                     std::span<const Attr> attrs, Profile& profile) {
  if (timeline != nullptr) take_states(profile, timeline->result);
  const bool has_waits = std::ranges::count(profile.entries, kNone, &Profile::Entry::event) != 0;
  if (has_waits && (timeline != nullptr || std::ranges::count(selected, kWallClock) != 0))
    add_wall_clock(attrs, profile);
  if (has_waits)
    profile.events.push_back({.name = std::string(kOffCpu), .counts_nanoseconds = true, .is_off_cpu = true});
  for (Profile::Entry& entry : profile.entries) {
    if (entry.event == kNone) entry.event = static_cast<Index>(profile.events.size() - 1);
    profile.events[entry.event].samples += entry.samples;
    profile.events[entry.event].period += entry.period;
  }
  if (timeline != nullptr) {
    for (Profile::Event& event : std::span(profile.events).subspan(attrs.size())) {
      for (const detail::Timeline::LongWait& wait : timeline->result.long_waits) event.period += wait.end - wait.begin;
    }
  }
  if (std::ranges::any_of(selected, is_made)) keep_events(selected, profile);
}

}  // namespace perfmill::analysis

bool perfmill::ProfileOptions::wants_waits() const {
  return off_cpu || std::ranges::any_of(selection.events, analysis::is_made);
}
