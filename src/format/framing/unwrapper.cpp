#include "format/framing/unwrapper.hpp"

#include <algorithm>
#include <utility>

#include "format/limits.hpp"
#include "io/cancel.hpp"
#include "io/decoder.hpp"
#include "perfmill/tool_records.hpp"

namespace perfmill::format {

/// The decompressed zstd stream, as a source that signals an end after each COMPRESSED record.
class Unwrapper::Inflater : public ByteSource {
 public:
  explicit Inflater(io::BufferPool& pool) : window_(*this, pool, 0, std::nullopt) {}

  void feed(Bytes payload) {
    payload_ = payload;
    window_.resume();
  }
  std::size_t read(std::uint64_t /*offset*/, std::span<std::byte> into) override {
    return decoder_->decode(payload_, into);
  }
  io::Window& window() { return window_; }
  const std::string& failure() const { return decoder_->failure(); }

 private:
  std::unique_ptr<io::Decoder> decoder_ = io::Decoder::zstd();
  Bytes payload_;
  io::Window window_;
};

Unwrapper::Unwrapper(Progress& progress, std::uint16_t file) : progress_(progress), origin_{file, 0, true} {}

Unwrapper::~Unwrapper() = default;

void Unwrapper::open(const Record& wrapper) {
  origin_.offset = wrapper.offset();
  wrapper_size_ = wrapper.bytes().size();
  if (const auto compressed = wrapper.as<Compressed>()) {
    if (follows_loss_ && inflater_) break_stream("a part of it is lost");
    follows_loss_ = false;
    if (breakage_) {
      breakage_->skipped += wrapper_size_;
      return;
    }
    if (!inflater_) inflater_ = std::make_unique<Inflater>(progress_.input().buffers);
    inflater_->feed(compressed->payload());
  } else {
    const Bytes piece = wrapper.bytes().subspan(kHeaderSize);
    kRecordSizeLimit.check(pieces_.size() + piece.size());
    pieces_.insert(pieces_.end(), piece.begin(), piece.end());
    pieces_are_whole_ = wrapper.type() == RecordType::simpleperf_split_end;
  }
}

bool Unwrapper::next(Chunk& chunk) {
  chunk.records.clear();
  chunk.follows_loss = false;
  return std::exchange(pieces_are_whole_, false) ? next_joined(chunk) : next_inflated(chunk);
}

bool Unwrapper::next_inflated(Chunk& chunk) {
  if (taken_ == inflated_) inflate_ahead();
  if (taken_ == inflated_) return false;
  Chunk& next = ahead_[taken_++];
  std::swap(chunk.records, next.records);
  chunk.owner = std::move(next.owner);
  return true;
}

/// Decompresses a whole wrapper before delivering any of it, as a damaged block can first yield false records.
void Unwrapper::inflate_ahead() {
  constexpr std::size_t kMostChunks = 32;
  const Position before = progress_.position();
  const bool was_broken = breakage_.has_value();
  for (taken_ = inflated_ = 0; inflated_ < kMostChunks; ++inflated_) {
    if (inflated_ == ahead_.size()) ahead_.emplace_back();
    if (!inflate(ahead_[inflated_])) break;
  }
  if (was_broken || !breakage_) return;
  breakage_->skipped = wrapper_size_;
  progress_.position() = before;
  inflated_ = 0;
}

bool Unwrapper::inflate(Chunk& chunk) {
  chunk.records.clear();
  while (inflater_ && chunk.records.empty()) {
    io::throw_if_cancelled(progress_.input().options.cancel);
    io::Window& window = inflater_->window();
    chunk.owner = window.owner();
    const Framed framed = progress_.frame(window.bytes(), origin_, chunk.records);
    window.consume(framed.size);
    if (framed.status == Inspection::Status::invalid || framed.needed > kRecordSizeLimit.most) {
      break_stream("it unpacks to something other than records");
    } else if (chunk.records.empty() && !window.fill(framed.needed)) {
      if (!inflater_->failure().empty()) break_stream(inflater_->failure());
      return false;
    }
  }
  return !chunk.records.empty();
}

bool Unwrapper::next_joined(Chunk& chunk) {
  const std::vector<std::byte> pieces = std::exchange(pieces_, {});
  const io::Buffer buffer = progress_.input().buffers.get(pieces.size());
  std::ranges::copy(pieces, buffer.bytes.begin());
  const Bytes joined = buffer.bytes.first(pieces.size());
  chunk.owner = buffer.owner;
  if (const std::size_t unread = joined.size() - progress_.frame(joined, origin_, chunk.records).size; unread != 0) {
    progress_.input().damage.add({DamageKind::garbage, origin_.file, origin_.offset, unread,
                                  "the pieces of a split record do not make a record"});
  }
  return !chunk.records.empty();
}

void Unwrapper::break_stream(const std::string& cause) {
  breakage_ = {DamageKind::compression, origin_.file, origin_.offset, 0,
               "the compressed stream is broken (" + cause + "), so the rest of it is beyond reach"};
  inflater_.reset();
}

void Unwrapper::finish() {
  DamageLog& damage = progress_.input().damage;
  if (breakage_) damage.add(*breakage_);
  const std::size_t unfinished = pieces_.size() + (inflater_ ? inflater_->window().bytes().size() : 0);
  const auto is_here = [this](const Damage& known) { return known.file == origin_.file; };
  if (unfinished != 0 && std::ranges::none_of(damage.entries(), is_here)) {
    damage.add({DamageKind::truncated, origin_.file, origin_.offset, unfinished,
                "the packed data ends inside a record: the recorder was killed, or the copy is incomplete"});
  }
}

}  // namespace perfmill::format
