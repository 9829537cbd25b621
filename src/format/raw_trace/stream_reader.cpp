#include "format/raw_trace/stream_reader.hpp"

#include <utility>

#include "format/framing/framing.hpp"
#include "format/limits.hpp"
#include "io/cancel.hpp"

namespace perfmill::format::raw_trace {
namespace {

constexpr std::uint32_t kPacketMagic = 0xC1FC1FC1;
constexpr std::size_t kPacketHeaderSize = 48;  ///< Without the CPU, which only the stream class 0 has.
constexpr std::size_t kContentSizeAt = 24;
constexpr std::size_t kPacketSizeAt = 32;

}  // namespace

StreamReader::StreamReader(Input& input, ByteSource& source, std::uint32_t file)
    : input_(&input),
      source_(&source),
      file_(file),
      swapped_(input.catalog->swapped()),
      window_(source, input.buffers, 0, source.size()) {}

bool StreamReader::next() {
  window_.consume(std::exchange(event_size_, 0));
  while (window_.offset() >= packet_end_ || !take_event()) {
    io::throw_if_cancelled(input_->options.cancel);
    if (!window_.fill(1)) return false;
    if (window_.offset() < packet_end_ || !start_packet()) skip_damage();
  }
  return true;
}

bool StreamReader::start_packet() {
  if (!window_.fill(kPacketHeaderSize)) return false;
  const std::byte* const start = window_.bytes().data();
  if (detail::load<std::uint32_t>(start, swapped_) != kPacketMagic) return false;
  const auto stream_class = detail::load<std::uint32_t>(start + 4, swapped_);
  const auto bits = detail::load<std::uint64_t>(start + kPacketSizeAt, swapped_);
  const std::size_t header_size = kPacketHeaderSize + (stream_class == 0 ? 4 : 0);
  const bool is_sound = stream_class <= 1 && bits == detail::load<std::uint64_t>(start + kContentSizeAt, swapped_) &&
                        bits % 8 == 0 && bits / 8 >= header_size;
  if (!is_sound || !window_.fill(header_size)) return false;
  packet_end_ = window_.offset() + bits / 8;
  window_.consume(header_size);
  return true;
}

bool StreamReader::take_event() {
  if (!have(Tag::kEnd)) return false;
  tag_ = Tag::of(window_.bytes().data());
  if (tag_.flags > (Tag::kPacked | Tag::kShuffled)) return false;
  const std::size_t start = Tag::kEnd + tag_.lengths_size;
  // The header tells the size of the record, and that in turn the size of any payload behind it.
  for (std::uint64_t size = kHeaderSize; size >= kHeaderSize && size <= kRecordSizeLimit.most && have(start + size);) {
    record_ = window_.bytes().subspan(start, size);
    if (std::exchange(size, stated_size(record_, swapped_)) == size) {
      event_size_ = start + size;
      return true;
    }
    if (size < record_.size()) break;
  }
  return false;
}

bool StreamReader::have(std::uint64_t size) {
  if (size > packet_end_ - window_.offset()) return false;
  return size <= window_.bytes().size() || (window_.may_have(size) && window_.fill(size));
}

void StreamReader::skip_damage() {
  Damage damage{DamageKind::garbage, file_, window_.offset(), 0, "a packet of the trace is damaged"};
  if (packet_end_ > source_->size()) {
    damage.kind = DamageKind::truncated;
    damage.message = "the stream is cut short, as by an interrupted copy or a full disk";
  }
  packet_end_ = 0;
  do {
    window_.consume(1);
    ++damage.skipped;
  } while (window_.fill(1) && !start_packet());
  input_->damage.add(std::move(damage));
}

}  // namespace perfmill::format::raw_trace
