#include "export/ctf/stream.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "export/ctf/encoding.hpp"

namespace perfmill::ctf {
namespace {

/// A packet ends with the event that takes it to this size. Viewers seek by packets.
constexpr std::uint64_t kPacketSize = std::uint64_t{512} << 10;
constexpr std::size_t kHeaderSizeWithCpu = 52;
/// babeltrace2 takes a count of all ones for none.
constexpr std::uint64_t kMostDiscarded = std::numeric_limits<std::uint64_t>::max() - 1;

}  // namespace

Stream::Stream(OutputFiles& files, const std::string& name, std::optional<std::uint32_t> cpu, bool swapped,
               std::uint64_t origin)
    : files_(&files), file_(files.create(name)), cpu_(cpu), swapped_(swapped), origin_(origin) {}

std::optional<std::uint64_t> Stream::missing_event() const {
  return has_empty_gap() && discarded_ != 0 ? std::optional(gap_->begin) : std::nullopt;
}

void Stream::append(EventRun events) {
  std::span<const std::size_t> bounds = events.bounds;
  if (bounds.size() > 1 && has_empty_gap()) {
    put_in_gap({events.base + bounds[0], events.base + bounds[1]});
    bounds = bounds.subspan(1);
  }
  while (bounds.size() > 1) {
    const std::uint64_t first_stamp = stamp_of(events.base + bounds.front(), swapped_);
    if (packet_ && size() - packet_->offset >= kPacketSize) {
      packet_->end = first_stamp;  // The next packet may become a gap, which begins where this one ends.
      close_packets();
    }
    if (!packet_) packet_ = start_packet(first_stamp, 0);

    const std::uint64_t room = packet_->offset + kPacketSize - size();
    const auto end = std::lower_bound(bounds.begin() + 1, bounds.end() - 1, bounds.front() + room);
    last_event_offset_ = size() + (end[-1] - bounds.front());
    files_->append(file_, {events.base + bounds.front(), events.base + *end});
    packet_->end = last_stamp_ = stamp_of(events.base + end[-1], swapped_);
    bounds = {end, bounds.end()};
  }
}

void Stream::reserve_gap(std::uint64_t stamp) {
  if (packet_) {
    move_last_event_to_gap();
  } else if (!gap_) {
    last_stamp_ = std::min(origin_, stamp);
    complete(start_packet(last_stamp_, last_stamp_), header_size());
    gap_ = {size(), last_stamp_, last_stamp_};
  }
  gap_->end = last_stamp_ = std::max(last_stamp_, stamp);
}

void Stream::fill_gap(std::uint64_t count) {
  if (!gap_) reserve_gap(last_stamp_);
  discarded_ += std::min(count, kMostDiscarded - discarded_);
}

void Stream::add_gap(std::uint64_t stamp, std::uint64_t count) {
  reserve_gap(stamp);
  fill_gap(count);
}

void Stream::close_packets() {
  if (gap_ && !has_empty_gap()) complete(*gap_, packet_ ? packet_->offset : size());
  if (packet_) complete(*packet_, size());
  gap_.reset();
  packet_.reset();
}

void Stream::move_last_event_to_gap() {
  if (packet_->offset != 0 && last_event_offset_ == packet_->offset + header_size()) {
    if (gap_) complete(*gap_, packet_->offset);
    gap_ = std::exchange(packet_, std::nullopt);  // It holds only that event.
    return;
  }
  const std::vector<std::byte> event = files_->take_back(file_, last_event_offset_);
  close_packets();
  gap_ = {size(), last_stamp_, last_stamp_};
  put_in_gap(event);
}

void Stream::put_in_gap(Bytes event) {
  last_stamp_ = std::max(last_stamp_, stamp_of(event.data(), swapped_));
  gap_ = start_packet(gap_->begin, last_stamp_);
  files_->append(file_, event);
}

std::size_t Stream::header_size() const { return kHeaderSizeWithCpu - (cpu_ ? 0 : sizeof *cpu_); }

Stream::Packet Stream::start_packet(std::uint64_t begin, std::uint64_t end) {
  const Packet packet{size(), begin, end};
  constexpr std::array<std::byte, kHeaderSizeWithCpu> kBlank{};
  files_->append(file_, Bytes(kBlank).first(header_size()));
  return packet;
}

void Stream::complete(const Packet& packet, std::uint64_t end_offset) {
  const auto stream_class = static_cast<std::uint32_t>(cpu_ ? StreamClass::with_cpu : StreamClass::without_cpu);
  const std::uint64_t bits = 8 * (end_offset - packet.offset);

  std::array<std::byte, kHeaderSizeWithCpu> header{};
  Encoder out(header.data(), swapped_);
  out.put(kPacketMagic);
  out.put(stream_class);
  for (const std::uint64_t word : {packet.begin, packet.end, bits, bits, discarded_}) out.put(word);
  if (cpu_) out.put(*cpu_);
  files_->patch(file_, packet.offset, Bytes(header).first(header_size()));
}

}  // namespace perfmill::ctf
