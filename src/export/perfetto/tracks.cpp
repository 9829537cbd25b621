#include "export/perfetto/tracks.hpp"

namespace perfmill::perfetto {

Tracks::Known& Tracks::know(const Owner& owner, std::uint64_t time) {
  // To describe a track again does no harm.
  constexpr std::size_t kMostOwners = 1 << 16;
  if (owners_.size() > kMostOwners) owners_.clear();
  const auto [entry, is_new] = owners_.try_emplace(owner.uuid());
  Known& known = entry->second;
  const bool is_renamed =
      owner.is_thread() && owner.name != known.name && !owner.name.empty() && time >= known.named_at;
  if (is_new || is_renamed) {
    known.name = owner.name;
    known.named_at = time;
    write_owner(owner, time);
  }
  return known;
}

void Tracks::write_owner(const Owner& owner, std::uint64_t time) {
  // A track descriptor could not rename a process that runs another program.
  if (owner.is_thread() && !owner.process_name.empty()) {
    wire_.packet_at(time, kTrackSequence, Packet::process_tree, [&] {
      wire_.message(ProcessTree::process, [&] {
        wire_.number(TreeProcess::pid, owner.pid);
        wire_.text(TreeProcess::argument, owner.process_name);
        // Perfetto cuts a lone argument at its first space.
        if (owner.process_name.find(' ') != std::string_view::npos) wire_.text(TreeProcess::argument, "");
      });
    });
  }
  wire_.packet_at(time, kTrackSequence, Packet::track_descriptor, [&] {
    wire_.number(Track::uuid, owner.uuid());
    if (!owner.is_thread()) return wire_.text(Track::name, owner.cpu ? "CPU " + std::to_string(*owner.cpu) : "Any CPU");
    wire_.message(Track::thread, [&] {
      wire_.number(ThreadTrack::pid, owner.pid);
      wire_.number(ThreadTrack::tid, owner.tid);
      if (!owner.name.empty()) wire_.text(ThreadTrack::name, owner.name);
    });
  });
}

std::uint64_t Tracks::lane(const Owner& owner, std::string_view name, std::uint64_t begin, std::uint64_t end) {
  std::vector<Lane>& lanes = know(owner, begin).lanes;
  // Spans come by their ends, so the tightest fit needs the fewest lanes.
  Lane* best = nullptr;
  for (Lane& lane : lanes) {
    if (lane.end <= begin && lane.name == name && (best == nullptr || lane.end > best->end)) best = &lane;
  }
  if (best == nullptr) {
    best = &lanes.emplace_back(Lane{name, last_uuid_ += 2});
    wire_.packet_at(begin, kTrackSequence, Packet::track_descriptor, [&] {
      wire_.number(Track::uuid, best->uuid);
      wire_.number(Track::parent, owner.uuid());
      wire_.text(Track::name, name);
    });
  }
  best->end = end;
  return best->uuid;
}

std::uint64_t Tracks::add_counter(std::string_view name) {
  last_uuid_ += 2;
  wire_.packet(kTrackSequence, [&] {
    wire_.message(Packet::track_descriptor, [&] {
      wire_.number(Track::uuid, last_uuid_);
      wire_.text(Track::name, name);
      wire_.message(Track::counter, [] {});
    });
  });
  return last_uuid_;
}

}  // namespace perfmill::perfetto
