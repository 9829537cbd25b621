#include <algorithm>
#include <atomic>

#include "stream/batch_source.hpp"
#include "stream/horizon.hpp"
#include "stream/merger.hpp"
#include "stream/pipeline.hpp"
#include "stream/silence_timer.hpp"

namespace perfmill::stream {
namespace {

/// A segment of every ring buffer is in memory at once, so the more there are, the smaller it must be.
std::size_t segment_size(const format::Input& input, std::size_t budget) {
  std::size_t buffers = std::max<std::size_t>(input.parts.size(), input.catalog->metadata().cpus_online.value_or(1));
  for (const Event& event : input.catalog->events()) buffers = std::max(buffers, event.descriptors().size());
  return std::clamp<std::size_t>(budget / (6 * buffers), 4 << 10, io::Window::kBlockSize);
}

/// Calls `step`, which reads on in `pass`, until it returns false. Copying a file out of the kernel costs more than
/// framing it, so the threads read blocks side by side, and each takes the steps through its own block in turn.
void scan(format::Input& input, format::RecordStream& pass, unsigned threads, const std::function<bool()>& step) {
  const format::Part& part = input.parts.front();
  std::atomic<bool> goes_on = true;
  if (thread_count(threads) > 1 && input.parts.size() == 1 && io::allows_parallel_reads(*part.source)) {
    const auto read = [&](std::size_t index, io::Block& block) {
      if (!goes_on) return;
      block = io::Block::read(*part.source, input.buffers, part.begin + index * io::Window::kBlockSize, *part.end);
    };
    const auto step_through = [&](io::Block& block) {
      const std::uint64_t end = block.end();
      pass.offer(std::exchange(block, {}));
      while (goes_on && !pass.has_read_up_to(end)) goes_on = step();
    };
    make_pieces<io::Block>((*part.end - part.begin) / io::Window::kBlockSize, threads, read, step_through);
  }
  while (goes_on) goes_on = step();
}

/// Exact order for data that can be read twice: a first pass notes where each stretch of time is stored.
/// Gives up, with null, on meeting compressed data, or if no scan finds the records as they will be read again.
std::unique_ptr<Merger> index_by_scanning(detail::RecordingState& state, const ReadOptions& options, int scans = 2) {
  auto merger = std::make_unique<Merger>(state.input, options);
  const std::size_t most_bytes = segment_size(state.input, options.memory_budget);
  const auto pass = start_pass(state);
  pass->meter().set_stage(ReadProgress::Stage::indexing);
  format::Chunk chunk;
  bool is_compressed = false;
  scan(state.input, *pass, options.threads, [&] {
    if (!pass->next(chunk)) return false;
    is_compressed = format::is_compressed(chunk.records.back().type());
    if (is_compressed) return false;
    for (std::span<const Record> rest = chunk.records; !rest.empty();) {
      const Segment segment = take_segment(rest, most_bytes);
      if (segment.records.front().was_wrapped()) {
        merger->add_resident(segment, chunk.owner);
      } else {
        merger->add_stored(segment);
      }
    }
    return true;
  });
  if (is_compressed) return nullptr;
  if (!pass->learned_late()) return merger;
  // Records that stand before their event's declaration have only now got their times.
  merger.reset();
  return scans > 1 ? index_by_scanning(state, options, scans - 1) : nullptr;
}

/// Orders data in one pass, as far ahead as FINISHED_ROUND allows. Without markers, all is read before any is given.
class WindowedSort {
 public:
  WindowedSort(detail::RecordingState& state, const ReadOptions& options)
      : pass_(start_pass(state)),
        live_(state.input.live),
        merger_(state.input, options),
        is_causal_(options.order == Order::causal),
        reads_ahead_(state.input.can_seek() && state.input.container == Container::file),
        trusts_rounds_(state.input.container != Container::directory &&
                       std::ranges::none_of(state.input.catalog->events(), [](const Event& event) {
                         return event.attr().flags().has(AttrFlag::write_backward);
                       })) {}

  bool fill(Records& records, Owners& owners) {
    while (!limit_ || !merger_.fill(records, owners, *limit_)) {
      if (limit_ == Moment::last()) return false;
      read_until_horizon_moves();
    }
    count_late(records);
    // A round that was unpacked all at once would leave the other workers idle meanwhile.
    if (reads_ahead_) pass_->read_ahead(footprint(records) - records.size() * sizeof(Record));
    return true;
  }

  std::uint64_t late_records() const { return late_; }

 private:
  void read_until_horizon_moves() {
    for (bool moved = false; !moved;) {
      if (unread_.empty()) {
        if (tires_of_waiting()) break;
        if (!pass_->next(chunk_)) {
          hand_over();
          limit_ = Moment::last();
          return;
        }
        unread_ = chunk_.records;
      }
      // The hand-over points depend on the records alone, not on how a pipe happened to deliver them.
      std::size_t count = 0;
      while (count < unread_.size() && !moved && pending_bytes_ < kMostPendingBytes) {
        pending_bytes_ += unread_[count].bytes().size();
        moved = horizon_.see(unread_[count++]) && trusts_rounds_;
      }
      pending_.insert(pending_.end(), unread_.data(), unread_.data() + count);
      if (pending_owners_.empty() || pending_owners_.back() != chunk_.owner) pending_owners_.push_back(chunk_.owner);
      unread_ = unread_.subspan(count);
      if (moved || pending_bytes_ >= kMostPendingBytes) hand_over();
    }
    limit_ = Moment{horizon_.time(), Moment::last().sequence};
  }

  /// If so, the horizon has moved.
  bool tires_of_waiting() {
    if (live_ == nullptr || !trusts_rounds_ || chunk_.records.empty()) return false;
    const Record& last = chunk_.records.back();
    const bool is_between_rounds =
        last.type() == RecordType::finished_round && last.offset() + last.bytes().size() == live_->position();
    const auto time = is_between_rounds ? silence_.wait(*live_, horizon_.newest()) : std::nullopt;
    if (!time) return false;
    horizon_.advance_to(*time);
    hand_over();
    return true;
  }

  void hand_over() {
    const auto owner = std::make_shared<const Owners>(std::exchange(pending_owners_, {}));
    for (std::span<const Record> rest = pending_; !rest.empty();)
      merger_.add_resident(take_segment(rest, kMostPendingBytes), owner);
    pending_.clear();
    pending_bytes_ = 0;
  }

  void count_late(const Records& records) {
    for (const Record& record : records) {
      const std::uint64_t time = record.time().value_or(0);
      if (time == 0) continue;
      const bool is_free = is_causal_ && frame_of(record).has(detail::RecordFrame::kSample);
      if (time < (is_free ? newest_barrier_ : newest_)) ++late_;
      newest_ = std::max(newest_, time);
      if (!is_free) newest_barrier_ = std::max(newest_barrier_, time);
    }
  }

  static constexpr std::size_t kMostPendingBytes = 256 << 10;

  std::unique_ptr<format::RecordStream> pass_;
  io::Pipe* live_;
  Merger merger_;
  bool is_causal_;
  bool reads_ahead_;
  bool trusts_rounds_;
  Horizon horizon_;
  SilenceTimer silence_;
  std::optional<Moment> limit_;

  format::Chunk chunk_;
  std::span<const Record> unread_;
  Records pending_;
  Owners pending_owners_;
  std::size_t pending_bytes_ = 0;

  std::uint64_t newest_ = 0;
  std::uint64_t newest_barrier_ = 0;
  std::uint64_t late_ = 0;
};

class Sorted : public BatchSource {
 public:
  Sorted(detail::RecordingState& state, const ReadOptions& options) {
    if (state.input.can_seek()) indexed_ = index_by_scanning(state, options);
    if (!indexed_) windowed_.emplace(state, options);
  }

  bool fill(Records& records, Owners& owners) override {
    return windowed_ ? windowed_->fill(records, owners) : indexed_->fill(records, owners, Moment::last());
  }
  std::uint64_t late_records() const override { return windowed_ ? windowed_->late_records() : 0; }

 private:
  std::unique_ptr<Merger> indexed_;
  std::optional<WindowedSort> windowed_;
};

}  // namespace

std::unique_ptr<BatchSource> sorted(detail::RecordingState& state, const ReadOptions& options) {
  return std::make_unique<Sorted>(state, options);
}

}  // namespace perfmill::stream
