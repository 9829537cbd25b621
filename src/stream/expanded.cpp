#include <algorithm>
#include <deque>
#include <map>

#include "perfmill/kernel_records.hpp"
#include "stream/batch_source.hpp"
#include "stream/run_heap.hpp"
#include "stream/sample_deriver.hpp"

namespace perfmill::stream {
namespace {

/// Records queue up behind a sample that waits for its deferred callchain, so that it keeps its place. A thread can
/// sleep in the kernel for hours, so above the budget the sample steps aside, and comes out late.
class Expanded : public BatchSource {
 public:
  Expanded(std::unique_ptr<BatchSource> source, format::Input& input, std::size_t budget)
      : source_(std::move(source)), input_(input), budget_(budget), deriver_(input) {}

  bool fill(Records& records, Owners& owners) override {
    while (!has_ready()) {
      if (!source_->fill(records, owners)) {
        while (!waiters_.empty()) release(waiters_.begin()->first, nullptr);
        break;
      }
      if (!is_needed()) return true;
      const auto owner = std::make_shared<const Owners>(std::exchange(owners, {}));
      for (const Record& record : records) take(record, owner);
      records.clear();
    }
    give(records, owners);
    return !records.empty();
  }

  std::uint64_t late_records() const override { return source_->late_records() + late_; }

 private:
  struct Queued {
    OwnedRecord owned;
    bool is_waiting = false;
    /// The place of the last mapping that its thread made while it waited, as in an exec. The deferred frames may lie
    /// in it, so the two go into one batch, where ProcessTracker can look ahead.
    std::uint64_t last_mapping = 0;
  };
  struct Waiter {
    std::uint64_t place = 0;  ///< Counted from the first record that was ever queued.
    std::optional<OwnedRecord> aside;
  };

  bool is_needed() {
    const std::span<const Event> events = input_.catalog->stored_events();
    for (; events_seen_ < events.size(); ++events_seen_) is_needed_ |= needs_expansion(events[events_seen_]);
    return is_needed_;
  }

  void take(const Record& record, const std::shared_ptr<const void>& owner) {
    if (const auto sample = record.as<Sample>()) {
      derived_.clear();
      deriver_.derive(*sample, owner, derived_);
      for (OwnedRecord& owned : derived_) take_sample(std::move(owned));
      return;
    }
    if (const auto deferred = record.as<DeferredCallchain>()) release(record.tid().value_or(-1), &*deferred);
    if (const auto mmap = record.as<Mmap>()) tie_waiters_to_next(mmap->tid());
    if (const auto exit = record.as<Exit>()) {
      release(exit->tid(), nullptr);
      deriver_.forget_thread(exit->tid());
    }
    enqueue({record, owner}, false);
  }

  void take_sample(OwnedRecord owned) {
    const auto sample = owned.record.as<Sample>();
    const bool waits = sample && sample->event().attr().flags().has(AttrFlag::defer_callchain) && cookie_of(*sample);
    if (waits) waiters_[sample->tid().value_or(-1)].push_back({given_ + queue_.size()});
    enqueue(std::move(owned), waits);
  }

  void tie_waiters_to_next(std::int32_t tid) {
    const auto waiters = waiters_.find(tid);
    if (waiters == waiters_.end()) return;
    const auto first = std::ranges::lower_bound(waiters->second, given_, {}, &Waiter::place);
    if (first != waiters->second.end()) queue_[first->place - given_].last_mapping = given_ + queue_.size();
  }

  void enqueue(OwnedRecord owned, bool waits) {
    queued_bytes_ += owned.record.bytes().size() + sizeof(Queued);
    queue_.push_back({std::move(owned), waits});
  }

  /// A thread's callchain comes when it returns to user space, so its samples with other cookies will never get theirs.
  void release(std::int32_t tid, const DeferredCallchain* deferred) {
    auto node = waiters_.extract(tid);
    if (node.empty()) return;
    for (Waiter& waiter : node.mapped()) {
      if (waiter.aside) {
        ++late_;
        waiter.place = given_ + queue_.size();
        enqueue(std::move(*waiter.aside), true);
      }
      Queued& queued = queue_[waiter.place - given_];
      queued.is_waiting = false;
      const Sample sample(queued.owned.record);
      if (deferred == nullptr || cookie_of(sample) != deferred->cookie()) continue;
      queued.owned = deriver_.merge(sample, deferred->callchain());
      queued_bytes_ += queued.owned.record.bytes().size() - sample.record().bytes().size();
    }
  }

  bool has_ready() {
    while (!queue_.empty() && queue_.front().is_waiting && queued_bytes_ > budget_) step_aside();
    return ready_count() != 0;
  }

  std::size_t ready_count() const {
    const bool heeds_ties = queued_bytes_ <= budget_;
    std::size_t ready = 0;
    std::uint64_t tied_until = 0;
    for (std::size_t i = 0; i < queue_.size() && !queue_[i].is_waiting && ready < Outlet::kMostRecords; ++i) {
      if (heeds_ties) tied_until = std::max(tied_until, queue_[i].last_mapping);
      if (given_ + i >= tied_until) ready = i + 1;
    }
    return ready;
  }

  void step_aside() {
    const Sample sample(queue_.front().owned.record);
    std::vector<Waiter>& waiters = waiters_[sample.tid().value_or(-1)];
    std::ranges::lower_bound(waiters, given_, {}, &Waiter::place)->aside = deriver_.detach(sample);
    pop();
  }

  void give(Records& records, Owners& owners) {
    for (std::size_t left = ready_count(); left != 0; --left) {
      const OwnedRecord& owned = queue_.front().owned;
      records.push_back(owned.record);
      // Stored and derived records take turns, so one of the last two owners is nearly always the one.
      const std::span recent = std::span(owners).last(std::min<std::size_t>(owners.size(), 2));
      if (std::ranges::find(recent, owned.owner) == recent.end()) owners.push_back(owned.owner);
      pop();
    }
  }

  void pop() {
    queued_bytes_ -= queue_.front().owned.record.bytes().size() + sizeof(Queued);
    queue_.pop_front();
    ++given_;
  }

  std::unique_ptr<BatchSource> source_;
  format::Input& input_;
  std::size_t budget_;
  SampleDeriver deriver_;
  std::size_t events_seen_ = 0;
  bool is_needed_ = false;

  std::vector<OwnedRecord> derived_;
  std::deque<Queued> queue_;
  std::size_t queued_bytes_ = 0;
  std::uint64_t given_ = 0;
  std::map<std::int32_t, std::vector<Waiter>> waiters_;
  std::uint64_t late_ = 0;
};

}  // namespace

bool needs_expansion(const Event& event) {
  const Attr& attr = event.attr();
  return attr.sample_format().has(SampleField::read) || attr.flags().has(AttrFlag::defer_callchain) ||
         attr.software() == SoftwareEvent::bpf_output || event.is_decoded();
}

std::unique_ptr<BatchSource> expanded(std::unique_ptr<BatchSource> source, format::Input& input,
                                      std::size_t memory_budget) {
  return std::make_unique<Expanded>(std::move(source), input, memory_budget / 2);
}

}  // namespace perfmill::stream
