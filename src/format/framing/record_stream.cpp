#include "format/framing/record_stream.hpp"

#include <algorithm>
#include <utility>

#include "format/spe/setup.hpp"
#include "perfmill/error.hpp"

namespace perfmill::format {
namespace {

bool ends_preamble(const Record& record) {
  using enum RecordType;
  const RecordType type = record.type();
  return type == sample || type == finished_init || type == finished_round || type == stat_round || is_compressed(type);
}

/// A chunk's records follow one another in memory.
std::size_t size_of(const Chunk& chunk) {
  const RecordFrame& last = frame_of(chunk.records.back());
  return last.data + last.size - frame_of(chunk.records.front()).data;
}

}  // namespace

bool RecordStream::next(Chunk& chunk) {
  if (ahead_.empty() && error_ahead_) std::rethrow_exception(std::exchange(error_ahead_, {}));
  if (ahead_.empty()) return read(chunk);
  chunk = std::move(ahead_.front());
  ahead_.pop_front();
  bytes_ahead_ -= size_of(chunk);
  bytes_wanted_ahead_ -= std::min(bytes_wanted_ahead_, size_of(chunk));
  return true;
}

void RecordStream::read_preamble() {
  // Limits on the read-ahead, as a busy machine can have endless MMAP records. Declarations' bytes do not count.
  constexpr std::size_t kMostOtherBytes = 4 << 20;
  constexpr std::size_t kMostRecords = 1 << 19;
  std::size_t other_bytes = 0;
  for (Chunk chunk; other_bytes < kMostOtherBytes && progress_.position().sequence < kMostRecords && read(chunk);) {
    for (const Record& record : chunk.records) {
      if (!Catalog::is_declaration(record.type())) other_bytes += record.bytes().size();
    }
    keep_ahead(chunk);
    if (std::ranges::any_of(chunk.records, ends_preamble)) break;
  }
  progress_.input().catalog->publish();
}

void RecordStream::set_up_trace() {
  std::optional<AuxtraceInfo> info;
  std::optional<TimeConv> conversion;
  for (const Chunk& chunk : ahead_) {
    for (const Record& record : chunk.records) {
      if (!info) info = record.as<AuxtraceInfo>();
      if (!conversion) conversion = record.as<TimeConv>();
    }
  }
  if (!info) return;
  Input& input = progress_.input();
  input.trace = info->kind();
  if (input.trace == AuxtraceKind::arm_spe && input.options.decodes_trace)
    input.spe = spe::set_up(input, *info, conversion);
}

void RecordStream::read_ahead(std::size_t size) {
  constexpr std::size_t kMostBytes = 8 << 20;
  bytes_wanted_ahead_ = std::min(bytes_wanted_ahead_ + size, kMostBytes);
  try {
    for (Chunk chunk; !error_ahead_ && bytes_ahead_ < bytes_wanted_ahead_ && read(chunk);)
      keep_ahead(std::exchange(chunk, {}));
  } catch (const Error&) {
    error_ahead_ = std::current_exception();
  }
}

void RecordStream::keep_ahead(Chunk chunk) {
  bytes_ahead_ += size_of(chunk);
  ahead_.push_back(std::move(chunk));
}

void RecordStream::offer(io::Block block) {
  if (part_) part_->window().offer(std::move(block));
}

bool RecordStream::read(Chunk& chunk) {
  Input& input = progress_.input();
  while (!part_ || !read_in_part(chunk)) {
    if (unwrapper_) unwrapper_->finish();
    unwrapper_.reset();
    part_.reset();
    if (next_part_ == input.parts.size()) {
      input.catalog->publish_added_ids();
      input.records_read = progress_.position().sequence;  // Fewer than in an earlier pass, if the file has shrunk.
      return false;
    }
    const auto file = static_cast<std::uint16_t>(next_part_++);
    part_.emplace(progress_, file);
    unwrapper_.emplace(progress_, file);
  }
  input.records_read = std::max(input.records_read, chunk.records.back().sequence() + 1);
  return true;
}

bool RecordStream::read_in_part(Chunk& chunk) {
  if (unwrapper_->next(chunk)) return true;
  if (taken_ == with_wrappers_.records.size()) {
    const Position before = progress_.position();
    const std::uint64_t offset = part_->offset();
    if (!part_->next(chunk)) return false;
    meter_.advance(part_->offset() - offset);
    if (chunk.follows_loss) unwrapper_->note_loss();
    if (!part_->has_wrappers()) return true;
    // Unwrapped records will be inserted between these, so they are stamped again when delivered.
    progress_.position() = before;
    std::swap(chunk, with_wrappers_);
    taken_ = 0;
  }
  take_up_to_wrapper(chunk);
  return true;
}

void RecordStream::take_up_to_wrapper(Chunk& chunk) {
  chunk.records.clear();
  chunk.owner = with_wrappers_.owner;
  while (taken_ < with_wrappers_.records.size()) {
    Record& record = chunk.records.emplace_back(with_wrappers_.records[taken_++]);
    progress_.position().stamp(record);
    if (is_wrapper(record.type())) return unwrapper_->open(record);
  }
}

Extent Extent::of(std::span<const Record> records) {
  const RecordFrame& first = frame_of(records.front());
  const RecordFrame& last = frame_of(records.back());
  const auto size = static_cast<std::uint32_t>(last.offset + last.size - first.offset);
  return {first.offset,           size, records.size(), size, static_cast<std::uint32_t>(records.size()), first.file,
          Position::before(first)};
}

bool Extent::join(const Extent& next) {
  if (next.file != file || next.offset != offset + size) return false;
  size += next.size;
  count += next.count;
  piece_size = std::max(piece_size, next.piece_size);
  piece_count = std::max(piece_count, next.piece_count);
  return true;
}

void reread(Input& input, Extent& extent, Chunk& chunk) {
  const std::size_t wanted = std::min<std::uint64_t>(extent.size, extent.piece_size);
  const io::Buffer buffer = input.buffers.get(wanted);
  const std::size_t got = io::read_fully(*input.parts[extent.file].source, extent.offset, buffer.bytes.first(wanted));
  const Bytes bytes = buffer.bytes.first(got);
  chunk.owner = buffer.owner;
  chunk.records.clear();
  chunk.records.reserve(extent.piece_count + 1);

  std::size_t taken = 0;
  Framed framed{.status = Inspection::Status::whole};
  while (framed.status == Inspection::Status::whole) {
    const Origin origin{extent.file, extent.offset + taken};
    framed = frame_records(bytes.subspan(taken), *input.catalog, origin, extent.position, chunk.records);
    taken += framed.size;
  }
  extent.offset += taken;
  extent.size -= taken;
  extent.count -= std::min<std::uint64_t>(extent.count, chunk.records.size());
  const bool can_go_on = taken != 0 && got == wanted && framed.status == Inspection::Status::partial;
  if (extent.size != 0 && !can_go_on) {
    input.damage.add_cut(
        {DamageKind::truncated, extent.file, extent.offset, 0, "the file shrank or changed while it was being read"});
    input.records_read -= std::min(input.records_read, extent.count);
    extent.size = 0;
  }
}

}  // namespace perfmill::format
