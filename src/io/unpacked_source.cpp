#include "io/unpacked_source.hpp"

#include <vector>

namespace perfmill::io {
namespace {

class UnpackedSource : public ByteSource {
 public:
  UnpackedSource(Source packed, std::unique_ptr<Decoder> decoder, BreakHandler on_break)
      : packed_(std::move(packed)), decoder_(std::move(decoder)), on_break_(std::move(on_break)) {}

  std::size_t read(std::uint64_t offset, std::span<std::byte> into) override {
    while (!ended_) {
      if (const std::size_t written = decoder_->decode(input_, into); written != 0) return written;
      const bool failed = !decoder_->failure().empty();
      ended_ = failed || !refill();
      if (ended_ && (failed || !decoder_->between_streams())) on_break_(offset, decoder_->failure());
    }
    return 0;
  }

 private:
  bool refill() {
    input_ = Bytes(block_).first(packed_->read(packed_offset_, block_));
    packed_offset_ += input_.size();
    return !input_.empty();
  }

  Source packed_;
  std::unique_ptr<Decoder> decoder_;
  BreakHandler on_break_;
  std::vector<std::byte> block_ = std::vector<std::byte>(1 << 17);
  Bytes input_;
  std::uint64_t packed_offset_ = 0;
  bool ended_ = false;
};

}  // namespace

Source unpack(Source packed, std::unique_ptr<Decoder> decoder, BreakHandler on_break) {
  return std::make_unique<UnpackedSource>(std::move(packed), std::move(decoder), std::move(on_break));
}

}  // namespace perfmill::io
