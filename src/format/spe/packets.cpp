#include "format/spe/packets.hpp"

#include <algorithm>
#include <bit>

namespace perfmill::format::spe {
namespace {

constexpr unsigned kEndHeader = 0x01;
constexpr unsigned kFirstExtendedHeader = 0x20;
constexpr unsigned kFirstHeaderWithPayload = 0x40;
constexpr unsigned kTimestampHeader = 0x71;
constexpr unsigned kPcHeader = 0xb0;
constexpr std::uint64_t kTopByte = std::uint64_t{0xff} << 56;

/// The trace is little-endian on any machine.
std::uint64_t word_at(const std::byte* at) {
  return detail::load<std::uint64_t>(at, std::endian::native != std::endian::little);
}

struct Packet {
  unsigned header = 0;  ///< Without any extension; 0 if the packet has no meaning for us.
  unsigned index = 0;   ///< Of an address or a counter.
  std::size_t size = 1;
  std::uint64_t payload = 0;
};

/// Every header tells the size of its payload, so that a reader can step over packets that it does not know.
Packet packet_at(const std::byte* at, std::uint64_t offset) {
  const auto first = static_cast<unsigned>(at[0]);
  Packet packet{.header = first, .index = first & 7U};
  if (first < kFirstHeaderWithPayload) {
    if (first == 0) return {.size = std::max<std::size_t>(1, std::countr_zero(word_at(at)) / 8)};
    if (first < kFirstExtendedHeader) return {.header = first == kEndHeader ? first : 0};
    const auto second = static_cast<unsigned>(at[1]);
    const bool is_known = first < kFirstExtendedHeader + 4;
    if (is_known && second == 0) {
      // The first version of the extension had this packet to align the next.
      const std::size_t alignment = std::size_t{2} << (first & 3U);
      return {.size = std::max<std::size_t>(2, alignment - offset % alignment)};
    }
    if (second < kFirstHeaderWithPayload) return {.size = 2};
    packet = {.header = second, .index = (first & 3U) << 3 | (second & 7U), .size = 2};
    if (!is_known || (second & 0xc0U) != 0x80) return {.size = 2 + (std::size_t{1} << (second >> 4 & 3U))};
  }
  const unsigned size = 1U << (packet.header >> 4 & 3U);
  packet.payload = word_at(at + packet.size) & ~std::uint64_t{0} >> (64 - 8 * size);
  packet.size += size;
  return packet;
}

/// The top byte has the security state and the exception level. Linux runs at EL1 or EL2, in the upper half.
std::uint64_t code_address(std::uint64_t payload) {
  const std::uint64_t state = payload >> 61;
  return state == 0b101 || state == 0b110 ? payload | kTopByte : payload & ~kTopByte;
}

/// The top byte has the pointer's tag.
std::uint64_t data_address(std::uint64_t payload) {
  return (payload >> 52 & 0xfU) == 0xf ? payload | kTopByte : payload & ~kTopByte;
}

}  // namespace

inline void PacketReader::take_address(unsigned index, std::uint64_t payload) {
  switch (index) {
    case 0:
      current_.pc = code_address(payload);
      has_pc_ = true;
      break;
    case 1:
      current_.target = code_address(payload);
      break;
    case 2:
      current_.address = data_address(payload);
      break;
    case 3:
      current_.physical_address = payload & ~kTopByte;
      break;
    case 4:
      current_.previous_target = code_address(payload);
      break;
    default:
      break;
  }
}

inline void PacketReader::take(unsigned header, unsigned index, std::uint64_t payload) {
  has_packets_ = true;
  if ((header & 0xf8U) == kPcHeader) {
    take_address(index, payload);
  } else if ((header & 0xf8U) == 0x98) {
    if (index == 0) current_.latency = static_cast<std::uint16_t>(payload);  // The others are parts of this total.
  } else if ((header & 0xcfU) == 0x42) {
    current_.events = static_cast<std::uint32_t>(payload);
  } else if ((header & 0xcfU) == 0x43) {
    current_.source = static_cast<std::uint16_t>(payload);
  } else if ((header & 0xfcU) == 0x48) {
    current_.type = static_cast<OperationClass>(header & 3U);
    current_.subclass = static_cast<std::uint8_t>(payload);
  } else if ((header & 0xfcU) == 0x64) {
    current_.context = static_cast<std::uint32_t>(payload);
    current_.has_context = true;
  } else if (header == kTimestampHeader) {
    current_.timestamp = payload;
    current_.has_timestamp = true;
  }
}

inline void PacketReader::finish(bool has_end, Operation& operation) {
  operation = current_;
  operation.is_whole = has_end && has_pc_;
  *this = {};
}

bool PacketReader::read(Bytes& slice, std::uint64_t end_offset, Operation& operation) {
  const std::byte* at = slice.data();
  const std::byte* const end = at + slice.size();
  bool is_done = false;
  while (at != end && !is_done) {
    const auto left = static_cast<std::size_t>(end - at);
    const Packet packet = packet_at(at, end_offset - left);
    if (packet.size > left) {
      if (*at == std::byte{0}) at = end;
      break;
    }
    if (has_pc_ && (packet.header & 0xf8U) == kPcHeader && packet.index == 0) {
      // The hardware stopped within a record, and this is the next.
      finish(false, operation);
      is_done = true;
      break;
    }
    at += packet.size;
    if (packet.header > kEndHeader) take(packet.header, packet.index, packet.payload);
    is_done = has_packets_ && (packet.header == kTimestampHeader || packet.header == kEndHeader);
    if (is_done) finish(true, operation);
  }
  slice = {at, end};
  return is_done;
}

bool PacketReader::abandon() {
  const bool was_under_way = has_packets_;
  *this = {};
  return was_under_way;
}

}  // namespace perfmill::format::spe
