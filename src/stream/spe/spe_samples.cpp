#include <algorithm>
#include <deque>
#include <unordered_map>
#include <utility>

#include "perfmill/kernel_records.hpp"
#include "stream/run_heap.hpp"
#include "stream/spe/sample_maker.hpp"
#include "stream/spill.hpp"

namespace perfmill::stream {
namespace {

/// Merges the samples of the trace into the stored records. A piece of trace is stored any time after the records that
/// it belongs between, so all pieces are found first: by a pass of their own, or else by putting all records aside.
class SpeSamples : public BatchSource {
 public:
  SpeSamples(std::unique_ptr<BatchSource> source, detail::RecordingState& state, const ReadOptions& options)
      : source_(std::move(source)),
        input_(state.input),
        can_be_reread_(input_.can_seek() && !state.pieces),
        is_timed_(input_.spe->clock.has_value()),
        is_sorted_(options.order != Order::file),
        buffers_(input_, options.threads, options.memory_budget),
        maker_(input_),
        spill_(input_.options.temp_directory, input_.buffers) {}

  bool fill(Records& records, Owners& owners) override {
    if (!std::exchange(has_started_, true)) start();
    maker_.start();
    records.reserve(Outlet::kMostRecords);
    bool shares_stored = false;
    while (!is_full(records)) {
      if (taken_ == stored_.records.size()) {
        // One batch of stored records at a time, as an AUXTRACE record can be large.
        if (shares_stored) break;
        read_stored();
      }
      const Record* const stored = taken_ < stored_.records.size() ? &stored_.records[taken_] : nullptr;
      const std::uint64_t limit = stored != nullptr ? frame_of(*stored).time : kNever;
      if (pouring_ != nullptr || (!heap_.empty() && (heap_.front().time < limit || stored == nullptr))) {
        pour(limit, records, owners);
        continue;
      }
      if (stored == nullptr) break;
      if (!std::exchange(shares_stored, true)) owners.push_back(stored_.owner);
      follow(*stored);
      records.push_back(*stored);
      ++taken_;
    }
    return !records.empty();
  }

  std::uint64_t late_records() const override { return source_->late_records() + late_; }

 private:
  static constexpr std::uint64_t kNever = ~std::uint64_t{0};

  struct Lane {
    TraceBuffer* buffer;
    Runner runner;
    std::uint64_t looked_up_at = 0;  ///< The number of stored records when the pid was last looked up.
  };
  struct Due {
    std::uint64_t time;
    Lane* lane;

    bool operator<(const Due& other) const { return time > other.time; }
  };

  bool is_full(const Records& records) const {
    return records.size() + format::spe::kKindCount > Outlet::kMostRecords || maker_.is_full();
  }

  void start() {
    can_be_reread_ ? find_pieces() : put_aside();
    for (TraceBuffer* const buffer : buffers_.start()) {
      Lane& lane = lanes_.emplace_back(Lane{buffer, {.tid = buffer->tid.value_or(-1)}, kNever});
      if (buffer->cpu) lane_of_cpu_[*buffer->cpu] = &lane;
      schedule(lane);
    }
  }

  void find_pieces() {
    format::RecordStream pass(input_);
    pass.meter().set_stage(ReadProgress::Stage::indexing);
    for (format::Chunk chunk; pass.next(chunk);) {
      for (const Record& record : chunk.records) {
        if (const auto trace = record.as<Auxtrace>()) buffers_.add(*trace, !record.was_wrapped());
      }
    }
  }

  void put_aside() {
    Records records;
    for (Owners owners; source_->fill(records, owners); records.clear(), owners.clear()) {
      for (const Record& record : records) {
        if (const auto trace = record.as<Auxtrace>()) buffers_.add(*trace, false);
      }
      aside_.push_back(spill_.put(records));
    }
  }

  void read_stored() {
    taken_ = 0;
    stored_.records.clear();
    stored_.owner.reset();
    if (!aside_.empty()) {
      spill_.take(aside_.front(), stored_);
      aside_.pop_front();
    } else if (can_be_reread_ && !is_source_at_end_) {
      Owners owners;
      is_source_at_end_ = !source_->fill(stored_.records, owners);
      if (is_source_at_end_) stored_.records.clear();
      stored_.owner = std::make_shared<const Owners>(std::move(owners));
    }
  }

  /// Samples without times follow all stored records, a buffer after the other.
  void schedule(Lane& lane) {
    const std::uint64_t place = kNever - (std::uint64_t{1} << 32) + lane.buffer->number;
    heap_.push_back({is_timed_ ? lane.buffer->front().time : place, &lane});
    std::push_heap(heap_.begin(), heap_.end());
  }

  /// Equal times are common, as the counter is slow. std::pop_heap() would not order those as perf does.
  Lane& take_due() {
    Lane& due = *heap_.front().lane;
    std::size_t hole = 0;
    for (std::size_t child = 1; child < heap_.size(); child = 2 * hole + 1) {
      if (child + 1 < heap_.size() && heap_[child + 1].time <= heap_[child].time) ++child;
      heap_[hole] = heap_[child];
      hole = child;
    }
    heap_[hole] = heap_.back();
    heap_.pop_back();
    if (hole < heap_.size()) std::push_heap(heap_.data(), heap_.data() + hole + 1);
    return due;
  }

  /// Makes the samples of the buffer that is due, for as long as no other record comes before them.
  void pour(std::uint64_t limit, Records& records, Owners& owners) {
    Lane& lane = pouring_ != nullptr ? *std::exchange(pouring_, nullptr) : take_due();
    const std::uint64_t others = heap_.empty() ? kNever : heap_.front().time;
    TraceBuffer& buffer = *lane.buffer;
    const auto goes_on = [&](std::uint64_t time) { return !is_timed_ || (time < limit && time <= others); };
    do {
      if (is_full(records)) {
        pouring_ = &lane;
        return;
      }
      const Decoded& decoded = buffer.front();
      const std::size_t before = records.size();
      maker_.make(decoded, runner_of(decoded.operation, lane), buffer.cpu.value_or(~0U), records, owners);
      if (is_timed_ && is_sorted_ && decoded.time < newest_) late_ += records.size() - before;
      newest_ = std::max(newest_, decoded.time);
      if (!buffers_.pop(buffer)) return;
    } while (goes_on(buffer.front().time));
    schedule(lane);
  }

  Runner runner_of(const format::spe::Operation& operation, Lane& lane) {
    const auto tid = static_cast<std::int32_t>(operation.context);
    has_contexts_ |= operation.has_context;
    if (operation.has_context && tid != lane.runner.tid) {
      lane.runner = {.tid = tid};
    } else if (lane.looked_up_at == followed_) {
      return lane.runner;
    }
    lane.looked_up_at = followed_;
    if (const auto known = pids_.find(lane.runner.tid); known != pids_.end()) lane.runner.pid = known->second;
    return lane.runner;
  }

  void follow(const Record& record) {
    maker_.follow(record);
    ++followed_;
    newest_ = std::max(newest_, record.time().value_or(0));
    if (const auto comm = record.as<Comm>()) learn(comm->pid(), comm->tid());
    if (const auto fork = record.as<Fork>()) learn(fork->pid(), fork->tid());
    if (const auto mmap = record.as<Mmap>()) learn(mmap->pid(), mmap->tid());
    if (const auto start = record.as<ItraceStart>()) learn(start->pid(), start->tid());
    const auto change = record.as<Switch>();
    if (!change) return;
    const Runner own{record.pid().value_or(-1), record.tid().value_or(-1)};
    const Runner other{change->other_pid().value_or(-1), change->other_tid().value_or(-1)};
    const Runner next = change->is_out() ? other : own;
    learn(next.pid, next.tid);
    // A context packet is exact, while a switch is recorded a little before or after it happens.
    if (has_contexts_ || next.tid == -1) return;
    const auto lane = lane_of_cpu_.find(record.cpu().value_or(~0U));
    if (lane != lane_of_cpu_.end()) lane->second->runner = next;
  }

  void learn(std::int32_t pid, std::int32_t tid) {
    if (pid != -1 && tid != -1) pids_[tid] = pid;
  }

  std::unique_ptr<BatchSource> source_;
  format::Input& input_;
  bool can_be_reread_;
  bool is_timed_;
  bool is_sorted_;
  bool has_started_ = false;
  bool is_source_at_end_ = false;
  TraceBuffers buffers_;
  SpeSampleMaker maker_;

  Spill spill_;
  std::deque<format::Extent> aside_;
  format::Chunk stored_;
  std::size_t taken_ = 0;
  std::uint64_t followed_ = 0;

  std::deque<Lane> lanes_;
  std::unordered_map<std::uint32_t, Lane*> lane_of_cpu_;
  std::vector<Due> heap_;
  Lane* pouring_ = nullptr;  ///< Off the heap while a full batch interrupts it, lest the order depend on batches.
  std::unordered_map<std::int32_t, std::int32_t> pids_{{0, 0}};  ///< By tid.
  bool has_contexts_ = false;
  std::uint64_t newest_ = 0;
  std::uint64_t late_ = 0;
};

}  // namespace

std::unique_ptr<BatchSource> with_spe_samples(std::unique_ptr<BatchSource> source, detail::RecordingState& state,
                                              const ReadOptions& options) {
  return std::make_unique<SpeSamples>(std::move(source), state, options);
}

}  // namespace perfmill::stream
