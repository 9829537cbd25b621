#include "io/decoder.hpp"

#define ZLIB_CONST
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <new>

#include "perfmill/error.hpp"

namespace perfmill::io {
namespace {

class Gzip : public Decoder {
 public:
  Gzip() {
    constexpr int kGzipWrapper = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipWrapper) != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() override { inflateEnd(&stream_); }

 private:
  Step step(Bytes input, std::span<std::byte> output) override {
    constexpr std::size_t kMostAtOnce = 1 << 30;
    const auto input_size = static_cast<uInt>(std::min(input.size(), kMostAtOnce));
    const auto output_size = static_cast<uInt>(std::min(output.size(), kMostAtOnce));
    stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream_.avail_in = input_size;
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = output_size;
    const int status = inflate(&stream_, Z_NO_FLUSH);
    Step done{input_size - stream_.avail_in, output_size - stream_.avail_out, status == Z_STREAM_END};
    if (status == Z_STREAM_END) {
      inflateReset(&stream_);
    } else if (status != Z_OK && status != Z_BUF_ERROR) {
      done.failure = stream_.msg != nullptr ? stream_.msg : "corrupt data";
    }
    return done;
  }

  z_stream stream_{};
};

class Xz : public Decoder {
 public:
  Xz() { start_stream(); }
  ~Xz() override { lzma_end(&stream_); }

 private:
  void start_stream() {
    constexpr std::uint64_t kMostMemory = 256 << 20;  // `xz -9` needs 65 MiB.
    if (lzma_stream_decoder(&stream_, kMostMemory, 0) != LZMA_OK) throw std::bad_alloc();
  }

  Step step(Bytes input, std::span<std::byte> output) override {
    if (input.empty() && !output_was_full_) return {};  // liblzma takes two idle calls for an error.
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(input.data());
    stream_.avail_in = input.size();
    stream_.next_out = reinterpret_cast<std::uint8_t*>(output.data());
    stream_.avail_out = output.size();
    const lzma_ret status = lzma_code(&stream_, LZMA_RUN);
    output_was_full_ = stream_.avail_out == 0;
    Step done{input.size() - stream_.avail_in, output.size() - stream_.avail_out, status == LZMA_STREAM_END};
    if (status == LZMA_STREAM_END) {
      start_stream();
    } else if (status != LZMA_OK && status != LZMA_BUF_ERROR) {
      done.failure = status == LZMA_MEMLIMIT_ERROR ? "its dictionary is above the limit of 256 MiB" : "corrupt data";
    }
    return done;
  }

  lzma_stream stream_{};
  bool output_was_full_ = false;
};

class Zstd : public Decoder {
 public:
  Zstd() : context_(ZSTD_createDCtx()) {
    if (context_ == nullptr) throw std::bad_alloc();
  }
  ~Zstd() override { ZSTD_freeDCtx(context_); }

 private:
  Step step(Bytes input, std::span<std::byte> output) override {
    if (input.empty() && !output_was_full_) return {};  // zstd takes many idle calls for an error.
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_, &out, &in);
    output_was_full_ = out.pos == out.size;
    return {in.pos, out.pos, status == 0, ZSTD_isError(status) != 0 ? ZSTD_getErrorName(status) : nullptr};
  }

  ZSTD_DCtx* context_;
  bool output_was_full_ = false;
};

}  // namespace

std::unique_ptr<Decoder> Decoder::gzip() { return std::make_unique<Gzip>(); }
std::unique_ptr<Decoder> Decoder::xz() { return std::make_unique<Xz>(); }
std::unique_ptr<Decoder> Decoder::zstd() { return std::make_unique<Zstd>(); }

std::size_t Decoder::decode(Bytes& input, std::span<std::byte> output) {
  while (failure_.empty()) {
    // Tapes and some tools pad a finished stream with zeros.
    while (between_streams_ && total_read_ != 0 && !input.empty() && input[0] == std::byte{0}) input = input.subspan(1);
    const Step done = step(input, output);
    input = input.subspan(done.read);
    total_read_ += done.read;
    total_written_ += done.written;
    if (total_written_ > kFreeExpansion + kMostExpansion * total_read_) {
      throw Error(ErrorCode::limit, "the compressed data expands to more than the limit of " +
                                        std::to_string(kMostExpansion) + " times its size");
    }
    if (done.failure != nullptr) failure_ = done.failure;
    if (done.read == 0 && done.written == 0) break;
    between_streams_ = done.stream_ended;
    if (done.written != 0) return done.written;
  }
  return 0;
}

}  // namespace perfmill::io
