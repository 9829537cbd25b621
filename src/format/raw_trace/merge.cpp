#include "format/raw_trace/merge.hpp"

#include <algorithm>
#include <deque>
#include <queue>

#include "format/raw_trace/stream_reader.hpp"

namespace perfmill::format::raw_trace {
namespace {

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
