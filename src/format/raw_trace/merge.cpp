#include "format/raw_trace/merge.hpp"

#include <algorithm>
#include <deque>
#include <queue>
#include <utility>

#include "format/framing/framing.hpp"
#include "format/limits.hpp"
#include "io/cancel.hpp"
#include "io/window.hpp"

namespace perfmill::format::raw_trace {
namespace {

/// Goes through the events of one stream file. It reports damage, and goes on with the next packet.
class StreamReader {
 public:
  /// `file` is an index into Input::paths.
  StreamReader(Input& input, ByteSource& source, std::uint32_t file);

  /// False at the end.
  bool next();

  ByteSource& source() const { return *source_; }
  const Tag& tag() const { return tag_; }
  Bytes record() const { return record_; }
  std::uint64_t record_offset() const { return window_.offset() + event_size_ - record_.size(); }

 private:
  bool start_packet();
  bool take_event();
  bool have(std::uint64_t size);
  void skip_damage();

  Input* input_;
  ByteSource* source_;
  std::uint32_t file_;
  bool swapped_;
  io::Window window_;
  std::uint64_t packet_end_ = 0;
  std::size_t event_size_ = 0;
  Tag tag_;
  Bytes record_;
};

constexpr std::uint32_t kPacketMagic = 0xC1FC1FC1;
constexpr std::size_t kPacketHeaderSize = 48;  ///< Without the CPU, which only the stream class 0 has.
constexpr std::size_t kContentSizeAt = 24;
constexpr std::size_t kPacketSizeAt = 32;

StreamReader::StreamReader(Input& input, ByteSource& source, std::uint32_t file)
    : input_(&input),
      source_(&source),
      file_(file),
      swapped_(input.catalog->swapped()),
      window_(source, input.buffers, 0, source.size()) {}

bool StreamReader::next() {
  window_.consume(std::exchange(event_size_, 0));
  while (window_.offset() >= packet_end_ || !take_event()) {
    io::throw_if_cancelled(input_->options.cancel);
    if (!window_.fill(1)) return false;
    if (window_.offset() < packet_end_ || !start_packet()) skip_damage();
  }
  return true;
}

bool StreamReader::start_packet() {
  if (!window_.fill(kPacketHeaderSize)) return false;
  const std::byte* const start = window_.bytes().data();
  if (detail::load<std::uint32_t>(start, swapped_) != kPacketMagic) return false;
  const auto stream_class = detail::load<std::uint32_t>(start + 4, swapped_);
  const auto bits = detail::load<std::uint64_t>(start + kPacketSizeAt, swapped_);
  const std::size_t header_size = kPacketHeaderSize + (stream_class == 0 ? 4 : 0);
  const bool is_sound = stream_class <= 1 && bits == detail::load<std::uint64_t>(start + kContentSizeAt, swapped_) &&
                        bits % 8 == 0 && bits / 8 >= header_size;
  if (!is_sound || !window_.fill(header_size)) return false;
  packet_end_ = window_.offset() + bits / 8;
  window_.consume(header_size);
  return true;
}

bool StreamReader::take_event() {
  if (!have(Tag::kEnd)) return false;
  tag_ = Tag::of(window_.bytes().data());
  if (tag_.flags > (Tag::kPacked | Tag::kShuffled)) return false;
  const std::size_t start = Tag::kEnd + tag_.lengths_size;
  // The header tells the size of the record, and that in turn the size of any payload behind it.
  for (std::uint64_t size = kHeaderSize; size >= kHeaderSize && size <= kRecordSizeLimit.most && have(start + size);) {
    record_ = window_.bytes().subspan(start, size);
    if (std::exchange(size, stated_size(record_, swapped_)) == size) {
      event_size_ = start + size;
      return true;
    }
    if (size < record_.size()) break;
  }
  return false;
}

bool StreamReader::have(std::uint64_t size) {
  if (size > packet_end_ - window_.offset()) return false;
  return size <= window_.bytes().size() || (window_.may_have(size) && window_.fill(size));
}

void StreamReader::skip_damage() {
  Damage damage{DamageKind::garbage, file_, window_.offset(), 0, "a packet of the trace is damaged"};
  if (packet_end_ > source_->size()) {
    damage.kind = DamageKind::truncated;
    damage.message = "the stream is cut short, as by an interrupted copy or a full disk";
  }
  packet_end_ = 0;
  do {
    window_.consume(1);
    ++damage.skipped;
  } while (window_.fill(1) && !start_packet());
  input_->damage.add(std::move(damage));
}

/// Where a record of a shuffled stream is.
struct Stray {
  Tag tag;
  ByteSource* source;
  std::uint64_t offset;
  std::size_t size;
};

struct IsLater {
  bool operator()(const StreamReader* one, const StreamReader* other) const {
    return one->tag().sequence > other->tag().sequence;
  }
};

class Merger {
 public:
  Merger(std::uint64_t count, const std::function<void(const Tag&, Bytes)>& take) : count_(count), take_(take) {}

  void add(StreamReader& reader) {
    if (advance(reader)) waiting_.push(&reader);
  }

  std::uint64_t run() {
    std::ranges::stable_sort(strays_, {}, [](const Stray& stray) { return stray.tag.sequence; });
    while (!waiting_.empty()) {
      StreamReader& reader = *waiting_.top();
      waiting_.pop();
      bool has_more = true;
      do {
        give_strays_before(reader.tag().sequence);
        give(reader.tag(), reader.record());
        has_more = advance(reader);
      } while (has_more && reader.tag().sequence == next_);
      if (has_more) waiting_.push(&reader);
    }
    give_strays_before(count_);
    return given_;
  }

 private:
  /// To the next event that is in order. One with an impossible number is passed over, and so counts as missing.
  bool advance(StreamReader& reader) {
    while (reader.next()) {
      if (reader.tag().sequence >= count_) continue;
      if ((reader.tag().flags & Tag::kShuffled) == 0) return true;
      strays_.push_back({reader.tag(), &reader.source(), reader.record_offset(), reader.record().size()});
    }
    return false;
  }

  void give_strays_before(std::uint64_t sequence) {
    for (; !strays_.empty() && strays_.front().tag.sequence < sequence; strays_.pop_front()) {
      const Stray& stray = strays_.front();
      buffer_.resize(stray.size);
      if (io::read_fully(*stray.source, stray.offset, buffer_) == stray.size) give(stray.tag, buffer_);
    }
  }

  void give(const Tag& tag, Bytes record) {
    if (tag.sequence < next_) return;
    next_ = tag.sequence + 1;
    ++given_;
    take_(tag, record);
  }

  std::uint64_t count_;
  const std::function<void(const Tag&, Bytes)>& take_;
  std::priority_queue<StreamReader*, std::vector<StreamReader*>, IsLater> waiting_;
  std::deque<Stray> strays_;
  std::vector<std::byte> buffer_;
  std::uint64_t next_ = 0;
  std::uint64_t given_ = 0;
};

}  // namespace

std::uint64_t merge(Input& input, std::span<const io::Source> streams, std::uint32_t first_file, std::uint64_t count,
                    const std::function<void(const Tag&, Bytes)>& take) {
  Merger merger(count, take);
  std::deque<StreamReader> readers;
  for (const io::Source& stream : streams) merger.add(readers.emplace_back(input, *stream, first_file++));
  return merger.run();
}

}  // namespace perfmill::format::raw_trace
