#include "export/firefox/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analysis/spans/pairer.hpp"

namespace perfmill::exporting::firefox {
namespace {

Category category_of(SpanKind kind) {
  if (kind == SpanKind::blocked) return Category::blocked;
  if (kind == SpanKind::runnable) return Category::runnable;
  return kind == SpanKind::probe ? Category::other : Category::kernel;
}

std::string name_of_waker(const SpanThread& waker) {
  if (waker.tid == -1) return "an interrupt";
  return waker.comm.empty() ? fmt::format(":{}", waker.tid) : fmt::format("{} ({})", waker.comm, waker.tid);
}

}  // namespace

Error too_large(std::uint64_t max_bytes) {
  return {ErrorCode::limit,
          fmt::format("the profile for Firefox would take more than {:g} MB; choose a part with --time, "
                      "--pid or --event, shorten the stacks with --max-stack or --no-inline, or raise --size-limit",
                      static_cast<double>(max_bytes) / 1e6)};
}

void Timeline::begin_run(const std::string& name) {
  runs.push_back({name});
  process_of_number_.clear();
  thread_index_ = {};
}

Index Timeline::thread(const ThreadState& state, std::uint64_t time) {
  return thread(state.process_number, state.pid, state.tid, state.name, state.process_name, time);
}

Index Timeline::thread(std::uint64_t process_number, std::int32_t pid, std::int32_t tid,
                       const std::optional<std::string>& name, const std::optional<std::string>& process_name,
                       std::uint64_t time) {
  const Index fresh = base::next_index(threads);
  const std::uint32_t hash = base::hash_of(process_number, static_cast<std::uint32_t>(tid));
  const Index found = thread_index_.find_or_add(hash, fresh, [&](Index row) {
    const Index process = threads[row].process;
    return threads[row].tid == tid && processes[process].pid == pid && process_numbers_[process] == process_number;
  });
  if (found == fresh) {
    const auto [known, is_new] = process_of_number_.try_emplace({process_number, pid}, base::next_index(processes));
    if (is_new) {
      processes.push_back({static_cast<Index>(runs.size() - 1), pid});
      process_numbers_.push_back(process_number);
    }
    threads.push_back({known->second, tid});
  }
  threads[found].name.update(name, time);
  processes[threads[found].process].name.update(process_name, time);
  return found;
}

void Timeline::add_sample(Index thread, Index event, std::uint64_t time, std::uint64_t period,
                          std::span<const Site* const> sites) {
  ++summary_.samples;
  if (time == 0 || !detail::is_clock_time(time)) {
    ++summary_.untimed_samples;
    time = 0;
  }
  add(thread, event, {time, period, code.stack(sites, thread + 61 * event)});
}

void Timeline::add(Index thread, Index event, const Track::Sample& sample) {
  std::vector<Track>& tracks = threads[thread].tracks;
  auto track = std::ranges::lower_bound(tracks, event, {}, &Track::event);
  if (track == tracks.end() || track->event != event) {
    track = tracks.insert(track, {event});
    ++track_count_;
  }
  track->samples.push_back(sample);
  ++sample_count_;
  cover(sample.time);
}

void Timeline::cover(std::uint64_t time) {
  if (time == 0) return;
  runs.back().first = std::min(runs.back().first, time);
  runs.back().last = std::max(runs.back().last, time);
}

Index Timeline::stack_of(const SiteStack& stack, Index hint) {
  sites_.clear();
  for (const SiteAddress& where : stack.addresses) sites_.push_back(where.site);
  return code.stack(sites_, hint);
}

void Timeline::add_span(const Span& span, const analysis::Opening& begin) {
  // perf's own off-CPU samples have their event's track, and their sums have no time to mark.
  if (span.is_sum) return;
  const bool is_wait = (span.kind == SpanKind::blocked || span.kind == SpanKind::runnable) &&
                       !(begin.event && analysis::is_off_cpu_of_perf(*begin.event));
  const bool is_marked = make_room_for_marker(span.duration_ns);
  if (!is_wait && !is_marked) return;

  const Index own = thread(begin.process_number, begin.pid, begin.tid, begin.comm, begin.process_name, begin.time);
  cover(span.begin_ns);
  cover(span.begin_ns + span.duration_ns);
  if (is_wait) {
    const Index leaf = span.kind == SpanKind::blocked ? blocked_frame_ : runnable_frame_;
    add(own, kOffCpu, {span.begin_ns, span.duration_ns, code.call(stack_of(span.thread.stack, own), leaf)});
  }
  if (is_marked) {
    markers_.push_back(marker_of(span, own));
    std::ranges::push_heap(markers_, std::greater(), &SpanMarker::duration);
  }
}

bool Timeline::make_room_for_marker(std::uint64_t duration) {
  if (markers_.size() < options_.max_markers) return true;
  const bool replaces = !markers_.empty() && duration > markers_.front().duration;
  ++summary_.unmarked_spans;
  summary_.longest_unmarked_ns =
      std::max(summary_.longest_unmarked_ns, replaces ? markers_.front().duration : duration);
  if (replaces) {
    std::ranges::pop_heap(markers_, std::greater(), &SpanMarker::duration);
    markers_.pop_back();
  }
  return replaces;
}

SpanMarker Timeline::marker_of(const Span& span, Index thread) {
  const auto text = [this](std::string_view value) { return value.empty() ? kNone : code.string(value); };
  // A marker has one stack. The thread's own is on the `blocked` marker just before.
  const bool has_waker_stack = span.kind == SpanKind::runnable && span.waker && !span.waker->stack.addresses.empty();
  return {.begin = span.begin_ns,
          .duration = span.duration_ns,
          .address = span.address,
          .thread = thread,
          .stack = stack_of(has_waker_stack ? span.waker->stack : span.thread.stack, thread),
          .cpu = span.cpu.value_or(kNone),
          .kind_name = code.string(name_of(span.kind)),
          .name = text(span.name),
          .detail = text(span.detail),
          .state = text(span.state),
          .error = text(span.error),
          .waker = span.waker ? code.string(name_of_waker(*span.waker)) : kNone,
          .category = category_of(span.kind),
          .has_waker_stack = has_waker_stack};
}

void Timeline::end_run(const Metadata& metadata, const Statistics& statistics) {
  Run& run = runs.back();
  run.metadata = metadata;
  // With a selection, what lies outside would stretch the timeline; the profile's total still has it.
  const bool has_range = statistics.is_of_selection && run.last != 0;
  const std::uint64_t first = has_range ? run.first : 0;
  const std::uint64_t last = has_range ? run.last : ~std::uint64_t{0};
  const auto mark = [&](const GapMarker& gap) {
    if (gap.end < first || gap.begin.value_or(gap.end) > last) return;
    cover(gap.begin.value_or(0));
    cover(gap.end);
    run.gaps.push_back(gap);
  };
  for (const EventStatistics& event : statistics.events) {
    for (const ThrottleSpan& span : event.throttle_spans)
      mark({code.string("throttled"), span.begin, span.end, span.cpu, 0, code.string(event.name)});
  }
  std::vector<GapMarker> untimed;
  for (const CpuLoss& cpu : statistics.loss.cpus) {
    std::uint64_t rest = cpu.lost;
    for (const LossSpan& span : cpu.spans) {
      if (!span.end || !detail::is_clock_time(*span.end)) continue;
      mark({code.string("lost"), span.begin, *span.end, cpu.cpu, span.count});
      rest -= std::min(rest, span.count);
    }
    if (rest != 0) untimed.push_back({.name = code.string("lost at an unknown time"), .cpu = cpu.cpu, .lost = rest});
  }
  for (GapMarker& gap : untimed) gap.end = run.last;
  run.gaps.insert(run.gaps.end(), untimed.begin(), untimed.end());
  run.first = std::min(run.first, run.last);
}

void Timeline::finish() {
  std::ranges::stable_sort(markers_, {},
                           [](const SpanMarker& marker) { return std::pair(marker.thread, marker.begin); });
  summary_.marked_spans = markers_.size();
  auto next = markers_.begin();
  for (Index index = 0; index < threads.size(); ++index) {
    const auto first = std::exchange(next, std::ranges::upper_bound(markers_, index, {}, &SpanMarker::thread));
    threads[index].markers = {first, next};
    for (Track& track : threads[index].tracks) {
      if (!std::ranges::is_sorted(track.samples, {}, &Track::Sample::time))
        std::ranges::stable_sort(track.samples, {}, &Track::Sample::time);
    }
  }
}

void Timeline::check_size() const {
  // On the low side, as the writer has the last word.
  const std::uint64_t bytes = code.bytes() + 12 * sample_count_ + 400 * track_count_ + 60 * markers_.size();
  if (bytes > options_.max_bytes) throw too_large(options_.max_bytes);
}

}  // namespace perfmill::exporting::firefox
