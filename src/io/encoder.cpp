#include "io/encoder.hpp"

#include <zstd.h>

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

}  // namespace perfmill::io
