#include "stream/run_heap.hpp"

#include <algorithm>
#include <utility>

namespace perfmill::stream {

void RunHeap::add(format::Chunk run, std::size_t charge) {
  const Record* const first = run.records.data();
  const Record* const end = first + run.records.size();
  if (first != end) push({std::move(run), first, end, charge});
}

void RunHeap::push(Run run) {
  if (idle_.empty()) idle_.push_back(&runs_.emplace_back());
  Run& placed = *idle_.back() = std::move(run);
  idle_.pop_back();
  placed.shared_with = 0;
  charged_bytes_ += placed.charge;
  heap_.push_back({Moment::of(*placed.next), &placed});
  std::ranges::push_heap(heap_, [](const Entry& a, const Entry& b) { return a.key > b.key; });
}

RunHeap RunHeap::take_charged() {
  RunHeap charged;
  RunHeap all = std::exchange(*this, {});
  batches_ = all.batches_;
  for (const Entry& entry : all.heap_) (entry.run->charge != 0 ? charged : *this).push(std::move(*entry.run));
  return charged;
}

Records RunHeap::spare_records() { return idle_.empty() ? Records() : std::move(idle_.back()->chunk.records); }

inline void RunHeap::share_owner(Run& run, Outlet& outlet) {
  if (outlet.number_ == 0) outlet.number_ = ++batches_;
  if (std::exchange(run.shared_with, outlet.number_) != outlet.number_) outlet.owners_.push_back(run.chunk.owner);
}

inline void RunHeap::settle_top() {
  Entry moving = heap_.front();
  if (moving.run->next != moving.run->end) [[likely]] {
    moving.key = Moment::of(*moving.run->next);
  } else {
    retire_top();
    if (heap_.empty()) return;
    moving = heap_.front();
  }
  Entry* const heap = heap_.data();
  const std::size_t size = heap_.size();
  std::size_t hole = 0;
  for (std::size_t child = 1; child < size; hole = child, child = 2 * child + 1) {
    if (child + 1 < size && heap[child + 1].key < heap[child].key) ++child;
    if (moving.key < heap[child].key) break;
    heap[hole] = heap[child];
  }
  heap[hole] = moving;
}

void RunHeap::retire_top() {
  constexpr std::size_t kMostSpares = 8;
  Run& run = *heap_.front().run;
  charged_bytes_ -= run.charge;
  run.chunk.owner.reset();
  if (idle_.size() >= kMostSpares) run.chunk.records = Records();
  idle_.push_back(&run);
  heap_.front() = heap_.back();
  heap_.pop_back();
}

void RunHeap::merge_into(Outlet& outlet, Moment limit) {
  // One run often has a stretch to itself, as when only one CPU is busy.
  Moment others = limit;
  for (std::size_t child = 1; child <= 2 && child < heap_.size(); ++child) others = std::min(others, heap_[child].key);
  if (Moment::of(heap_.front().run->end[-1]) < others) return pour_into(outlet, limit);

  if (heap_.size() == 2) return merge_pair(outlet, limit);

  std::size_t count = outlet.records_.size();
  outlet.records_.resize(Outlet::kMostRecords);
  Record* const out = outlet.records_.data();
  std::ptrdiff_t bytes_left = outlet.bytes_left_;
  const std::size_t runs = heap_.size();
  while (heap_.size() == runs && count != Outlet::kMostRecords && bytes_left > 0 && !(limit < top())) {
    Run& run = *heap_.front().run;
    share_owner(run, outlet);
    __builtin_prefetch(frame_of(*run.next).data + 32);  // Records that have waited in a window are no longer cached.
    bytes_left -= frame_of(*run.next).size;
    out[count++] = *run.next++;
    settle_top();
  }
  outlet.records_.resize(count);
  outlet.bytes_left_ = bytes_left;
}

/// Two runs need no heap, and no branch that depends on their order.
void RunHeap::merge_pair(Outlet& outlet, Moment limit) {
  Run& one = *heap_[0].run;
  Run& other = *heap_[1].run;
  share_owner(one, outlet);
  share_owner(other, outlet);
  const std::size_t count = outlet.records_.size();
  outlet.records_.resize(Outlet::kMostRecords);
  Record* out = outlet.records_.data() + count;
  const Record* const out_end = outlet.records_.data() + Outlet::kMostRecords;
  std::ptrdiff_t bytes_left = outlet.bytes_left_;
  const Record* left = one.next;
  const Record* right = other.next;
  while (left != one.end && right != other.end && out != out_end && bytes_left > 0) {
    const bool takes_right = Moment::of(*right).precedes(Moment::of(*left));
    const Record& next = *(takes_right ? right : left);
    if (limit < Moment::of(next)) break;
    __builtin_prefetch(frame_of(next).data + 32);
    bytes_left -= frame_of(next).size;
    *out++ = next;
    right += static_cast<std::size_t>(takes_right);
    left += static_cast<std::size_t>(!takes_right);
  }
  outlet.records_.resize(out - outlet.records_.data());
  outlet.bytes_left_ = bytes_left;
  one.next = left;
  other.next = right;
  if (right == other.end) std::swap(heap_[0], heap_[1]);
  heap_[1].key = Moment::of(*heap_[1].run->next);
  settle_top();
}

void RunHeap::pour_into(Outlet& outlet, Moment limit) {
  Run& run = *heap_.front().run;
  share_owner(run, outlet);
  const Record* const stop =
      run.next + std::min<std::size_t>(run.end - run.next, Outlet::kMostRecords - outlet.records_.size());
  const Record* next = run.next;
  std::ptrdiff_t bytes_left = outlet.bytes_left_;
  do {
    bytes_left -= frame_of(*next++).size;
  } while (next != stop && bytes_left > 0 && !(limit < Moment::of(*next)));
  outlet.records_.insert(outlet.records_.end(), run.next, next);
  outlet.bytes_left_ = bytes_left;
  run.next = next;
  settle_top();
}

}  // namespace perfmill::stream
