#include "export/ctf/raw/track_set.hpp"

#include "export/ctf/trace_directory.hpp"

namespace perfmill::ctf::raw {

void TrackSet::write(const Transcript& transcript) {
  const std::span runs(transcript.runs);
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const auto [track, first] = runs[index];
    const std::size_t end = index + 1 < runs.size() ? runs[index + 1].first_event : transcript.bounds.size() - 1;
    const auto bounds = std::span(transcript.bounds).subspan(first, end - first + 1);
    if (track.ordinal != Track::kShuffled) {
      stream_of(track, 0).append({transcript.events.data(), bounds});
      continue;
    }
    for (std::size_t event = 1; event < bounds.size(); ++event) {
      shuffled_.add_late(track.lane, transcript.events.slice(bounds[event - 1], bounds[event]));
    }
  }
  for (const Transcript::Gap& gap : transcript.gaps) write(gap);
}

void TrackSet::write(const Transcript::Gap& gap) {
  Stream& stream = stream_of({gap.lane, Track::kLoss}, gap.begin);
  stream.add_gap(gap.begin, 0);
  stream.add_gap(gap.end, gap.count);
}

void TrackSet::close() {
  shuffled_.close();
  for (auto& [track, stream] : streams_) stream.close_packets();
}

std::uint64_t TrackSet::discarded() const {
  std::uint64_t sum = 0;
  for (const auto& [track, stream] : streams_) sum += std::min(stream.discarded(), ~sum);
  return sum;
}

Stream& TrackSet::stream_of(Track track, std::uint64_t origin) {
  const std::pair key(track.lane, track.ordinal);
  if (const auto known = streams_.find(key); known != streams_.end()) return known->second;
  std::string name = stream_name(cpu_of(track.lane), 0);
  if (track.ordinal != 0) name += track.ordinal == Track::kLoss ? "_loss" : "_run" + std::to_string(track.ordinal);
  return streams_.try_emplace(key, *files_, name, cpu_of(track.lane), swapped_, origin).first->second;
}

}  // namespace perfmill::ctf::raw
