#include "export/ctf/stream.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "export/ctf/encoding.hpp"
#include "export/ctf/trace_directory.hpp"

namespace perfmill::ctf {
namespace {

/// A packet ends with the event that takes it to this size. Viewers seek by packets.
constexpr std::uint64_t kPacketSize = std::uint64_t{512} << 10;
constexpr std::size_t kHeaderSizeWithCpu = 52;
constexpr std::uint32_t kIndexEntrySize = 56;
/// Index files are big-endian in any trace.
constexpr bool kIndexIsSwapped = std::endian::native != std::endian::big;
/// babeltrace2 takes a count of all ones for none.
constexpr std::uint64_t kMostDiscarded = std::numeric_limits<std::uint64_t>::max() - 1;

}  // namespace

Stream::Stream(OutputFiles& files, const std::string& name, std::optional<std::uint32_t> cpu, bool swapped,
               std::uint64_t origin)
    : files_(&files),
      file_(files.create(name)),
      index_(files.create(index_path(name))),
      cpu_(cpu),
      swapped_(swapped),
      origin_(origin) {
  std::array<std::byte, 16> header{};
  Encoder out(header.data(), kIndexIsSwapped);
  for (const std::uint32_t word : {kIndexMagic, /*major*/ 1U, /*minor*/ 0U, kIndexEntrySize}) out.put(word);
  files_->append(index_, header);
}

void Stream::append(EventRun events) {
  for (std::span<const std::size_t> bounds = events.bounds; bounds.size() > 1;) {
    if (packet_ && files_->size(file_) - packet_->offset >= kPacketSize) close_packets();
    if (!packet_) packet_ = start_packet(stamp_of(events.base + bounds.front(), swapped_), 0);

    const std::uint64_t room = packet_->offset + kPacketSize - files_->size(file_);
    const auto end = std::lower_bound(bounds.begin() + 1, bounds.end() - 1, bounds.front() + room);
    files_->append(file_, {events.base + bounds.front(), events.base + *end});
    packet_->end = last_stamp_ = stamp_of(events.base + end[-1], swapped_);
    bounds = {end, bounds.end()};
  }
}

void Stream::reserve_gap(std::uint64_t stamp) {
  close_packets();
  if (files_->size(file_) == 0) {  // Readers report no number for the count of a stream's first packet.
    last_stamp_ = std::min(origin_, stamp);
    complete(start_packet(last_stamp_, last_stamp_), header_size());
  }
  gap_ = start_packet(last_stamp_, std::max(last_stamp_, stamp));
  last_stamp_ = gap_->end;
}

void Stream::fill_gap(std::uint64_t count) {
  if (!gap_) reserve_gap(last_stamp_);
  discarded_ += std::min(count, kMostDiscarded - discarded_);
}

void Stream::add_gap(std::uint64_t stamp, std::uint64_t count) {
  reserve_gap(stamp);
  fill_gap(count);
  close_packets();
}

void Stream::close_packets() {
  if (gap_) complete(*gap_, header_size());
  if (packet_) complete(*packet_, files_->size(file_) - packet_->offset);
  gap_.reset();
  packet_.reset();
}

std::size_t Stream::header_size() const { return kHeaderSizeWithCpu - (cpu_ ? 0 : sizeof *cpu_); }

Stream::Packet Stream::start_packet(std::uint64_t begin, std::uint64_t end) {
  const Packet packet{files_->size(file_), begin, end};
  constexpr std::array<std::byte, kHeaderSizeWithCpu> kBlank{};
  files_->append(file_, Bytes(kBlank).first(header_size()));
  return packet;
}

void Stream::complete(const Packet& packet, std::uint64_t size) {
  const auto stream_class = static_cast<std::uint32_t>(cpu_ ? StreamClass::with_cpu : StreamClass::without_cpu);
  const std::uint64_t bits = 8 * size;

  std::array<std::byte, kHeaderSizeWithCpu> header{};
  Encoder out(header.data(), swapped_);
  out.put(kPacketMagic);
  out.put(stream_class);
  for (const std::uint64_t word : {packet.begin, packet.end, bits, bits, discarded_}) out.put(word);
  if (cpu_) out.put(*cpu_);
  files_->patch(file_, packet.offset, Bytes(header).first(header_size()));

  std::array<std::byte, kIndexEntrySize> entry{};
  out = Encoder(entry.data(), kIndexIsSwapped);
  for (const std::uint64_t word : {packet.offset, bits, bits, packet.begin, packet.end, discarded_}) out.put(word);
  out.put<std::uint64_t>(stream_class);
  files_->append(index_, entry);
}

}  // namespace perfmill::ctf
