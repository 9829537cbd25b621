#include "symbols/elf/inflater.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>

namespace perfmill::symbols {
namespace {

/// Says how many bytes it wrote; nothing if the stream is corrupt.
std::optional<std::size_t> inflate_into(inflate_state& state, Bytes& input, std::span<std::byte> output) {
  constexpr std::size_t kMostAtOnce = 1 << 30;
  std::size_t written = 0;
  while (written < output.size() && state.block_state != ISAL_BLOCK_FINISH) {
    const std::size_t offered = std::min(input.size(), kMostAtOnce);
    const std::size_t room = std::min(output.size() - written, kMostAtOnce);
    state.next_in = reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(input.data()));
    state.avail_in = static_cast<std::uint32_t>(offered);
    state.next_out = reinterpret_cast<std::uint8_t*>(output.data() + written);
    state.avail_out = static_cast<std::uint32_t>(room);
    if (isal_inflate(&state) != ISAL_DECOMP_OK) return std::nullopt;
    if (state.avail_in == offered && state.avail_out == room) break;
    input = input.subspan(offered - state.avail_in);
    written += room - state.avail_out;
  }
  return written;
}

}  // namespace

bool Inflater::fill(std::span<std::byte> output, bool is_last) {
  const auto state = std::make_unique<inflate_state>();
  if (state_.empty()) {
    isal_inflate_init(state.get());
    state->crc_flag = ISAL_ZLIB;
  } else {
    std::memcpy(state.get(), state_.data(), state_.size());
  }
  if (inflate_into(*state, rest_, output) != output.size()) return false;
  if (std::byte surplus{}; is_last) {
    return inflate_into(*state, rest_, {&surplus, 1}) == 0U && state->block_state == ISAL_BLOCK_FINISH;
  }
  // The window comes last, and is mostly half empty.
  static_assert(sizeof *state - offsetof(inflate_state, tmp_out_buffer) - sizeof state->tmp_out_buffer <
                alignof(inflate_state));
  const auto* const start = reinterpret_cast<const std::byte*>(state.get());
  state_.assign(start, start + offsetof(inflate_state, tmp_out_buffer) + state->tmp_out_valid);
  return true;
}

}  // namespace perfmill::symbols
