#include "stream/spe/trace_buffers.hpp"

#include <algorithm>
#include <utility>

#include "io/cancel.hpp"
#include "stream/pipeline.hpp"

namespace perfmill::stream {
namespace {

namespace spe = format::spe;

unsigned kinds_of(const spe::Operation& operation) {
  using enum spe::Kind;
  const auto when = [](bool holds, spe::Kind kind) { return holds ? bit_of(kind) : 0; };
  const spe::Operation::Role role = operation.role();
  // perf 7.2 also takes calls and returns for memory operations, which are then neither loads nor stores.
  const bool is_memory =
      operation.type == spe::OperationClass::load_store || operation.is_vector_arithmetic() ||
      (operation.is_branch() && (role == spe::Operation::Role::call || role == spe::Operation::Role::ret));
  return when(operation.has(spe::kL1Refill), l1d_miss) | when(operation.has(spe::kL1Access), l1d_access) |
         when(operation.has(spe::kLastLevelMiss), llc_miss) | when(operation.has(spe::kLastLevelAccess), llc_access) |
         when(operation.has(spe::kTlbWalk), tlb_miss) | when(operation.has(spe::kTlbAccess), tlb_access) |
         when(operation.is_branch(), branch) | when(operation.has(spe::kRemoteAccess), remote_access) |
         when(is_memory, memory) | bit_of(instructions);
}

}  // namespace

void TraceBuffers::add(const Auxtrace& trace, bool can_be_reread) {
  const Record& record = trace.record();
  const Bytes payload = trace.payload();
  if (payload.empty()) return;
  TraceBuffer::Piece piece{.size = payload.size(), .aux_offset = trace.aux_offset(), .time = frame_of(record).time};
  if (can_be_reread) {
    piece.source = input_.parts[record.file()].source.get();
    piece.offset = record.offset() + static_cast<std::uint64_t>(payload.data() - record.bytes().data());
    if (!io::allows_parallel_reads(*piece.source)) threads_ = 1;
  } else {
    if (!copies_.is_open()) copies_ = io::File::temporary(input_.options.temp_directory);
    copies_.write_at(copied_, payload);
    piece.offset = std::exchange(copied_, copied_ + payload.size());
  }
  TraceBuffer& buffer = buffers_[trace.buffer()];
  if (buffer.pieces_.empty()) {
    buffer.number = trace.buffer();
    buffer.cpu = trace.cpu();
    buffer.tid = trace.tid();
    buffer.core_ = setup_.core(buffer.cpu);
  }
  buffer.pieces_.push_back(piece);
}

std::vector<TraceBuffer*> TraceBuffers::start() {
  slice_size_ = std::clamp<std::size_t>(budget_ / (8 * buffers_.size() + 1), 1 << 10, 256 << 10);
  for (auto& [number, buffer] : buffers_) {
    // AUXTRACE records have no time of their own, so sorting a recording can disorder them.
    std::ranges::stable_sort(buffer.pieces_, {}, &TraceBuffer::Piece::aux_offset);
    hungry_.push_back(&buffer);
  }
  std::vector<TraceBuffer*> filled;
  for (auto& [number, buffer] : buffers_) {
    if (take_slice(buffer)) filled.push_back(&buffer);
  }
  return filled;
}

bool TraceBuffers::take_slice(TraceBuffer& buffer) {
  if (buffer.next_.empty() && !buffer.pieces_.empty()) {
    make_pieces<std::vector<std::byte>>(
        hungry_.size(), threads_,
        [this](std::size_t index, std::vector<std::byte>& bytes) {
          TraceBuffer& hungry = *hungry_[index];
          while (hungry.next_.size() < slice_size_ / 128 && !hungry.pieces_.empty()) decode_slice(hungry, bytes);
        },
        [](const std::vector<std::byte>& /*bytes*/) {});
    hungry_.clear();
  }
  buffer.current_.swap(buffer.next_);
  buffer.next_.clear();
  buffer.taken_ = 0;
  if (!buffer.pieces_.empty()) hungry_.push_back(&buffer);
  return !buffer.current_.empty();
}

void TraceBuffers::decode_slice(TraceBuffer& buffer, std::vector<std::byte>& bytes) const {
  io::throw_if_cancelled(input_.options.cancel);
  TraceBuffer::Piece& piece = buffer.pieces_.front();
  const std::size_t wanted = std::min<std::uint64_t>(piece.size, slice_size_);
  bytes.resize(std::max(bytes.size(), wanted + spe::PacketReader::kPadding));
  const std::span into = std::span(bytes).first(wanted);
  const std::size_t got =
      piece.source != nullptr ? io::read_fully(*piece.source, piece.offset, into) : copies_.read_at(piece.offset, into);

  Bytes slice = into.first(got);
  // Records can be as small as two bytes, so the bytes alone would not bound the memory.
  const std::size_t most = slice_size_ / 48;
  spe::Operation operation;
  while (buffer.next_.size() < most && buffer.reader_.read(slice, piece.aux_offset + got, operation))
    keep(operation, buffer);

  const std::size_t used = got - slice.size();
  const bool is_at_end = buffer.next_.size() < most && (got < wanted || got == piece.size);
  piece.offset += used;
  piece.aux_offset += used;
  piece.size -= used;
  if (!is_at_end && piece.size != 0) return;
  // A record may go on in the next piece, but a packet cannot.
  const bool is_cut = piece.size != 0;
  if ((is_cut || buffer.pieces_.size() == 1) && (buffer.reader_.abandon() || is_cut)) keep({}, buffer);
  buffer.pieces_.pop_front();
}

void TraceBuffers::keep(const spe::Operation& operation, TraceBuffer& buffer) const {
  if (operation.has_timestamp && setup_.clock) buffer.last_time_ = setup_.clock->time_of(operation.timestamp);
  Decoded decoded{operation, buffer.last_time_.value_or(buffer.pieces_.front().time)};
  if (operation.is_whole && ++buffer.passed_over_ >= setup_.request.period.value_or(1)) {
    buffer.passed_over_ = 0;
    const unsigned kinds = kinds_of(operation);
    decoded.kinds = kinds & setup_.request.kinds;
    if ((kinds & bit_of(spe::Kind::memory)) != 0) decoded.data_source = spe::data_source_of(operation, buffer.core_);
  }
  buffer.next_.push_back(decoded);
}

}  // namespace perfmill::stream
