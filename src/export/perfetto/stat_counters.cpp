#include "export/perfetto/stat_counters.hpp"

namespace perfmill::perfetto {

void StatCounters::add(const Event& event, const Stat& stat) {
  Counter& counter = counters_[event.index()];
  if (counter.track == 0) counter.track = tracks_.add_counter(event.name());
  counter.parts[{stat.cpu_index(), stat.thread_index()}] = stat.value();
}

void StatCounters::end_round(std::uint64_t time) {
  for (const auto& entry : counters_) {
    const Counter& counter = entry.second;
    std::uint64_t sum = 0;
    for (const auto& part : counter.parts) sum += part.second;
    wire_.packet_at(time, kTrackSequence, Packet::track_event, [&] {
      wire_.number(TrackEvent::type, EventType::counter);
      wire_.number(TrackEvent::track, counter.track);
      wire_.number(TrackEvent::counter_value, sum);
    });
  }
}

}  // namespace perfmill::perfetto
