#include "format/writer/record_sink.hpp"

#include <algorithm>

#include "format/framing/framing.hpp"
#include "io/cancel.hpp"

namespace perfmill::format {
namespace {

constexpr std::size_t kWriteSize = 256 << 10;
/// So little that it fits a record's 16-bit size even if it cannot be compressed at all.
constexpr std::size_t kPieceSize = 60 << 10;
/// perf unpacks each piece into a buffer of this size, which is that of its default ring buffer.
constexpr std::uint32_t kRingBufferSize = 516 << 10;

RecordType checked_type(Bytes record, bool swapped) {
  if (record.size() < kHeaderSize || stated_size(record, swapped) != record.size()) {
    throw Error(ErrorCode::invalid_argument,
                "a record of " + std::to_string(record.size()) + " bytes does not have the size that its header gives");
  }
  const RecordType type{detail::load<std::uint32_t>(record.data(), swapped)};
  if (type == RecordType{} || is_wrapper(type)) {
    throw Error(ErrorCode::invalid_argument, "a record of type " + to_string(type) + " cannot be written as it is");
  }
  return type;
}

}  // namespace

RecordSink::RecordSink(const io::File& file, std::endian order, const WriteOptions& options)
    : file_(file), order_(order), options_(options) {
  if (options.compression_level != 0) encoder_.emplace(options.compression_level);
}

void RecordSink::add(Bytes record) {
  const bool swapped = order_ != std::endian::native;
  const RecordType type = checked_type(record, swapped);
  has_samples_ = has_samples_ || type == RecordType::sample;
  // As in perf's files, what describes the start and the totals at exit can be read without unpacking.
  if (encoder_ && has_samples_ && is_kernel_type(type) && type != RecordType::lost_samples) {
    if (unpacked_.size() + record.size() > kPieceSize) pack();
    unpacked_.insert(unpacked_.end(), record.begin(), record.end());
    return;
  }
  pack();
  if (type == RecordType::auxtrace) {
    auxtrace_index_.push_back({written_until_ + unwritten_.size(), detail::load<std::uint16_t>(&record[6], swapped)});
  }
  append(record);
}

std::uint64_t RecordSink::finish() {
  pack();
  flush();
  return written_until_;
}

std::optional<Compression> RecordSink::compression() const {
  if (!encoder_) return std::nullopt;
  const std::uint64_t ratio =
      (bytes_before_packing_ + bytes_after_packing_ / 2) / std::max<std::uint64_t>(bytes_after_packing_, 1);
  return Compression{.method = CompressionMethod::zstd,
                     .level = options_.compression_level,
                     .ratio = static_cast<std::uint32_t>(ratio),
                     .ring_buffer_size = kRingBufferSize};
}

void RecordSink::pack() {
  for (Bytes rest = unpacked_; encoder_ && !rest.empty();) {
    const Bytes piece = rest.first(std::min(rest.size(), kPieceSize));
    const Bytes packed = encoder_->encode(piece);
    append(encode_record_header(RecordType::compressed, packed.size(), order_));
    append(packed);
    bytes_before_packing_ += piece.size();
    bytes_after_packing_ += packed.size();
    rest = rest.subspan(piece.size());
  }
  unpacked_.clear();
}

void RecordSink::append(Bytes bytes) {
  unwritten_.insert(unwritten_.end(), bytes.begin(), bytes.end());
  if (unwritten_.size() >= kWriteSize) flush();
}

void RecordSink::flush() {
  io::throw_if_cancelled(options_.cancel);
  file_.write_at(written_until_, unwritten_);
  written_until_ += unwritten_.size();
  unwritten_.clear();
}

}  // namespace perfmill::format
