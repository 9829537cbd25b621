// The packets of Arm SPE: what they say does not depend on where slices end.

#include <vector>

#include "format/spe/memory.hpp"
#include "support.hpp"

namespace perfmill::fuzz {
namespace {

namespace spe = format::spe;

Digest decode(Bytes trace, std::size_t slice_size, spe::Core core) {
  Digest digest;
  spe::PacketReader reader;
  spe::Operation operation;
  for (std::size_t at = 0, end = 0; end != trace.size();) {
    end = std::min(trace.size(), at + slice_size);
    std::vector<std::byte> copy(trace.data() + at, trace.data() + end);
    copy.resize(copy.size() + spe::PacketReader::kPadding, static_cast<std::byte>(slice_size));
    Bytes slice = Bytes(copy).first(end - at);
    while (reader.read(slice, end, operation)) {
      ++digest.records;
      for (const std::uint64_t value :
           {operation.pc, operation.target, operation.address, operation.timestamp, data_source_of(operation, core)})
        digest.hash = 31 * digest.hash + value;
    }
    require(slice.size() < spe::PacketReader::kPadding, "no more than a part of a packet is left");
    at = end - slice.size();
  }
  return digest;
}

}  // namespace

void test_one(Bytes input) {
  Choices choices(input);
  const spe::Core core{static_cast<spe::Core::Sources>(choices.below(4)), choices.flag()};
  require(decode(input, input.size(), core) == decode(input, 16 + choices.below(64), core), "slices do not matter");
}

}  // namespace perfmill::fuzz
