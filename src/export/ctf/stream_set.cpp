#include "export/ctf/stream_set.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "export/ctf/loss.hpp"
#include "export/ctf/trace_directory.hpp"
#include "export/ctf/tsdl.hpp"
#include "perfmill/error.hpp"

namespace perfmill::ctf {
namespace {

constexpr std::size_t kMostLateBytes = std::size_t{8} << 20;
constexpr std::uint64_t kMostStreams = 65536;

}  // namespace

Stream& StreamSet::main(Lane lane, std::uint64_t origin) {
  std::unique_ptr<Stream>& stream = streams_of(lane).main;
  if (!stream) stream = std::make_unique<Stream>(make_stream(lane, 0, origin));
  return *stream;
}

void StreamSet::add_late(Lane lane, Bytes event) {
  late_.push_back({lane, stamp_of(event.data(), swapped_), late_bytes_.size(), late_bytes_.size() + event.size()});
  late_bytes_.append(event);
  if (late_bytes_.size() + late_.size() * sizeof(LateEvent) >= kMostLateBytes) write_late_events();
}

void StreamSet::mark_bare_loss(EventClasses& classes) {
  FieldList fields;
  fields.add(integer_type(8), "count");
  for (const LaneStreams& streams : lanes_) {
    const std::optional<std::uint64_t> stamp = streams.main ? streams.main->missing_event() : std::nullopt;
    if (!stamp) continue;
    std::array<std::byte, kEventHeaderSize + 8> event{};
    Encoder out(event.data(), swapped_);
    out.event_header(classes.id_of({kLossEventName, fields.text()}), *stamp);
    out.put(streams.main->discarded());
    streams.main->append({event.data(), std::array<std::size_t, 2>{0, event.size()}});
  }
}

void StreamSet::close() {
  write_late_events();
  for (LaneStreams& streams : lanes_) {
    if (streams.main) streams.main->close_packets();
    for (Stream& stream : streams.extra) stream.close_packets();
  }
}

std::uint64_t StreamSet::discarded() const {
  std::uint64_t sum = 0;
  for (const LaneStreams& streams : lanes_) sum += streams.main ? std::min(streams.main->discarded(), ~sum) : 0;
  return sum;
}

StreamSet::LaneStreams& StreamSet::streams_of(Lane lane) {
  if (lane >= lanes_.size()) lanes_.resize(lane + 1);
  return lanes_[lane];
}

Stream StreamSet::make_stream(Lane lane, std::size_t ordinal, std::uint64_t origin) {
  if (++size_ > kMostStreams) {
    throw Error(ErrorCode::limit, "the records are so far out of order that the trace would need more than " +
                                      std::to_string(kMostStreams) + " streams");
  }
  return {*files_, stream_name(cpu_of(lane), ordinal), cpu_of(lane), swapped_, origin};
}

/// Taking the first that fits keeps a lane's extra streams in falling order of their last stamps.
Stream& StreamSet::extra_for(Lane lane, std::uint64_t stamp) {
  std::vector<Stream>& extra = streams_of(lane).extra;
  const auto fit = std::ranges::partition_point(extra, [&](const Stream& one) { return one.last_stamp() > stamp; });
  return fit != extra.end() ? *fit : extra.emplace_back(make_stream(lane, extra.size() + 1, stamp));
}

void StreamSet::write_late_events() {
  std::ranges::sort(late_, {}, [](const LateEvent& event) { return std::tuple(event.lane, event.stamp, event.begin); });
  for (const LateEvent& event : late_) {
    const std::array bounds{event.begin, event.end};
    extra_for(event.lane, event.stamp).append({late_bytes_.data(), bounds});
  }
  late_.clear();
  late_bytes_.truncate(0);
}

}  // namespace perfmill::ctf
