#include "io/encoder.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <new>

#include "perfmill/error.hpp"

namespace perfmill::io {
namespace {

std::size_t checked(std::size_t result) {
  if (ZSTD_isError(result) == 0) return result;
  throw Error(ErrorCode::io, std::string("cannot compress: ") + ZSTD_getErrorName(result));
}

}  // namespace

ZstdEncoder::ZstdEncoder(unsigned level) : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!context_) throw std::bad_alloc();
  if (level > static_cast<unsigned>(ZSTD_maxCLevel())) {
    throw Error(ErrorCode::invalid_argument, "the highest level of compression is " + std::to_string(ZSTD_maxCLevel()));
  }
  checked(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, static_cast<int>(level)));
}

Bytes ZstdEncoder::encode(Bytes piece) {
  ZSTD_inBuffer in{piece.data(), piece.size(), 0};
  ZSTD_outBuffer out{};
  do {
    packed_.resize(out.pos + ZSTD_compressBound(piece.size()));
    out = {packed_.data(), packed_.size(), out.pos};
  } while (checked(ZSTD_compressStream2(context_.get(), &out, &in, ZSTD_e_flush)) != 0);
  return {packed_.data(), out.pos};
}

std::uint32_t crc32_of(Bytes bytes) {
  return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

void GzipPiece::pack(std::string_view bytes) {
  constexpr int kDefaultMemoryLevel = 8;
  constexpr std::size_t kStep = 1 << 20;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, kDefaultMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, deflateEnd);
  size = bytes.size();
  checksum = static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
  packed.clear();
  for (; !bytes.empty(); bytes.remove_prefix(std::min(kStep, bytes.size()))) {
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(std::min(kStep, bytes.size()));
    // The flush ends on a byte boundary, in a block that is not marked as the last.
    do {
      stream.avail_out = static_cast<uInt>(deflateBound(&stream, stream.avail_in)) + 16;
      packed.resize(packed.size() + stream.avail_out);
      stream.next_out = reinterpret_cast<Bytef*>(packed.data() + packed.size() - stream.avail_out);
      deflate(&stream, Z_SYNC_FLUSH);
      packed.resize(packed.size() - stream.avail_out);
    } while (stream.avail_out == 0);
  }
}

// Deflate, with no name and no time, packed at the fastest level on Unix.
std::string_view GzipFrame::header() { return {"\x1f\x8b\x08\0\0\0\0\0\x04\x03", 10}; }

void GzipFrame::count(const GzipPiece& piece) {
  checksum_ = static_cast<std::uint32_t>(crc32_combine(checksum_, piece.checksum, static_cast<z_off_t>(piece.size)));
  size_ += piece.size;
}

std::string GzipFrame::trailer() const {
  std::string bytes("\x03\0", 2);  // The last block, which is empty.
  for (const std::uint64_t word : {std::uint64_t{checksum_}, size_}) {
    for (unsigned shift = 0; shift < 32; shift += 8) bytes.push_back(static_cast<char>(word >> shift));
  }
  return bytes;
}

}  // namespace perfmill::io
