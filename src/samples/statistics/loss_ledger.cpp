#include "samples/statistics/loss_ledger.hpp"

#include <algorithm>
#include <utility>

namespace perfmill::samples {
namespace {

constexpr std::size_t kMostSpans = 4096;

void sort_spans(std::vector<LossSpan>& spans) { std::ranges::stable_sort(spans, {}, &LossSpan::end); }

void add_span(std::vector<LossSpan>& spans, LossSpan span) {
  if (span.count == 0) return;
  if (span.begin > span.end) span.begin.reset();
  if (spans.size() == kMostSpans) {
    sort_spans(spans);
    for (std::size_t i = 0; i < kMostSpans / 2; ++i) {
      spans[i] = {spans[2 * i].begin, spans[2 * i + 1].end, spans[2 * i].count + spans[2 * i + 1].count};
    }
    spans.resize(kMostSpans / 2);
  }
  spans.push_back(span);
}

bool writes_side_band(const Attr& attr) {
  using enum AttrFlag;
  const auto is_set = [flags = attr.flags()](AttrFlag flag) { return flags.has(flag); };
  return std::ranges::any_of(std::initializer_list<AttrFlag>{mmap, mmap2, mmap_data, comm, task, context_switch,
                                                             namespaces, ksymbol, bpf_event, cgroup, text_poke},
                             is_set);
}

/// False for the members of a group that only its leader samples.
bool writes_records(const Event& event) {
  const Attr& attr = event.attr();
  if (event.is_decoded()) return false;
  return attr.period() || attr.frequency() || writes_side_band(attr) || event.group_leader() == std::nullopt;
}

/// Which events write to the ring buffer of a CPU.
class BufferWriters {
 public:
  explicit BufferWriters(std::span<const Event> events) {
    for (const Event& event : events) {
      if (!writes_records(event)) continue;
      all_.push_back(event.index());
      const auto is_bound = [](const Descriptor& descriptor) { return descriptor.cpu.has_value(); };
      if (event.descriptors().empty() || !std::ranges::all_of(event.descriptors(), is_bound)) {
        anywhere_.push_back(event.index());
        continue;
      }
      for (const Descriptor& descriptor : event.descriptors()) {
        std::vector<std::size_t>& writers = by_cpu_[descriptor.cpu];
        if (writers.empty() || writers.back() != event.index()) writers.push_back(event.index());
      }
    }
  }

  const std::vector<std::size_t>& all() const { return all_; }
  const std::vector<std::size_t>& of(std::optional<std::uint32_t> cpu) const {
    const auto bound = by_cpu_.find(cpu);
    return anywhere_.empty() && bound != by_cpu_.end() ? bound->second : all_;
  }

 private:
  std::vector<std::size_t> all_;
  std::vector<std::size_t> anywhere_;
  std::map<std::optional<std::uint32_t>, std::vector<std::size_t>> by_cpu_;
};

}  // namespace

void LossLedger::add(const Lost& lost, std::optional<std::uint64_t> since) {
  CpuAccount& cpu = cpus_[lost.record().origin_cpu()];
  in_buffers_ += lost.count();
  cpu.in_buffer += lost.count();
  add_span(cpu.spans, {since, lost.record().time(), lost.count()});
}

void LossLedger::add(const LostSamples& lost, std::optional<std::uint64_t> since) {
  const Event* const owner = lost.record().event();
  EventAccount& event = events_[owner != nullptr ? std::optional(owner->index()) : std::nullopt];
  const std::uint64_t count = lost.count();
  if (lost.cause() == LostSamples::Cause::bpf_filter) {
    filtered_ += count;
    event.filtered += count;
    return;
  }
  CpuAccount& cpu = cpus_[lost.record().origin_cpu()];
  if (lost.cause() == LostSamples::Cause::exit_total) {
    exit_totals_ += count;
    event.exit_totals += count;
    cpu.exit_totals += count;
  } else {
    in_hardware_ += count;
    event.in_hardware += count;
    cpu.in_hardware += count;
    add_span(cpu.spans, {since, lost.record().time(), count});
  }
}

void LossLedger::settle(std::span<const Event> events, Statistics& statistics) const {
  Loss& loss = statistics.loss;
  loss.total = in_hardware_ + std::max(in_buffers_, exit_totals_);
  loss.in_buffers = in_buffers_;
  loss.in_hardware = in_hardware_;
  loss.filtered = filtered_;
  loss.cpus = settle_cpus();
  settle_events(events, statistics);
}

void LossLedger::settle_events(std::span<const Event> events, Statistics& statistics) const {
  std::vector<std::uint64_t> lost(events.size());
  std::vector<bool> is_in_doubt(events.size());
  const BufferWriters writers(events);
  bool all_are_in_doubt = false;
  const auto charge = [&](const std::vector<std::size_t>& suspects, std::uint64_t count) {
    if (count == 0) return;
    if (suspects.size() == 1) {
      lost[suspects.front()] += count;
      return;
    }
    statistics.loss.unattributed += count;
    if (&suspects == &writers.all() && std::exchange(all_are_in_doubt, true)) return;
    for (const std::size_t suspect : suspects) is_in_doubt[suspect] = true;
  };

  for (const auto& [event, account] : events_) {
    if (event) {
      lost[*event] += account.in_hardware + account.exit_totals;
      statistics.events[*event].filtered = account.filtered;
    } else {
      charge(writers.all(), account.in_hardware + account.exit_totals);
    }
  }
  if (!has_exit_totals()) {
    for (const auto& [cpu, account] : cpus_) charge(writers.of(cpu), account.in_buffer);
  } else if (exit_totals_fall_short()) {
    charge(writers.all(), in_buffers_ - exit_totals_);
  }

  for (const Event& event : events) {
    EventStatistics& result = statistics.events[event.index()];
    if (!is_in_doubt[event.index()]) result.lost = lost[event.index()];
    const auto account = events_.find(event.index());
    const std::uint64_t in_hardware = account != events_.end() ? account->second.in_hardware : 0;
    result.lost_includes_side_band = result.lost > in_hardware && writes_side_band(event.attr());
  }
}

std::vector<CpuLoss> LossLedger::settle_cpus() const {
  // A LOST record without a CPU could be part of any CPU's exit totals, so those cannot be split by CPU.
  const auto unknown = cpus_.find(std::nullopt);
  const bool totals_tell_cpus = unknown == cpus_.end() || unknown->second.in_buffer == 0;
  std::uint64_t unreported = exit_totals_ - std::min(exit_totals_, in_buffers_);
  std::vector<CpuLoss> cpus;
  const auto add = [&](Cpu cpu, const CpuAccount& account, std::uint64_t at_end) {
    CpuLoss loss{cpu, account.in_buffer + account.in_hardware + at_end, account.spans, at_end};
    sort_spans(loss.spans);
    if (loss.lost != 0) cpus.push_back(std::move(loss));
  };
  for (const auto& [cpu, account] : cpus_) {
    if (!cpu) continue;
    const std::uint64_t excess = account.exit_totals - std::min(account.exit_totals, account.in_buffer);
    const std::uint64_t at_end = totals_tell_cpus ? std::min(unreported, excess) : 0;
    unreported -= at_end;
    add(cpu, account, at_end);
  }
  add(std::nullopt, unknown != cpus_.end() ? unknown->second : CpuAccount(), unreported);
  return cpus;
}

}  // namespace perfmill::samples
