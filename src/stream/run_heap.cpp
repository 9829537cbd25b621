#include "stream/run_heap.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace perfmill::stream {
namespace {

const Record* end_of(const format::Chunk& chunk) { return chunk.records.data() + chunk.records.size(); }

}  // namespace

void RunHeap::add(format::Chunk run, std::size_t charge) {
  if (run.records.empty()) return;
  auto owned = std::make_unique<Run>(Run{std::move(run), nullptr, charge});
  owned->next = owned->chunk.records.data();
  const Key key = Key::of(*owned->next);
  push({key, std::move(owned)});
}

void RunHeap::push(Entry entry) {
  charged_bytes_ += entry.run->charge;
  heap_.push_back(std::move(entry));
  std::ranges::push_heap(heap_, [](const Entry& a, const Entry& b) { return a.key > b.key; });
}

RunHeap RunHeap::take_charged() {
  RunHeap charged;
  charged_bytes_ = 0;
  for (Entry& entry : std::exchange(heap_, {})) (entry.run->charge != 0 ? charged : *this).push(std::move(entry));
  return charged;
}

Records RunHeap::spare_records() {
  if (spares_.empty()) return {};
  Records spare = std::move(spares_.back());
  spares_.pop_back();
  spare.clear();
  return spare;
}

void RunHeap::share_owner(Run& run, Outlet& outlet) {
  Owners& owners = outlet.owners_;
  if (run.owner_index < owners.size() && owners[run.owner_index] == run.chunk.owner) return;
  run.owner_index = owners.size();
  owners.push_back(run.chunk.owner);
}

void RunHeap::merge_into(Outlet& outlet, Key limit) {
  while (!heap_.empty() && !outlet.is_full() && !(limit < top())) {
    // The top run goes on until the turn of another, and the earliest other is one of its children.
    Key bound = limit;
    for (std::size_t child = 1; child <= 2 && child < heap_.size(); ++child) bound = std::min(bound, heap_[child].key);
    if (heap_.size() == 2 && bound < limit) {
      merge_two_into(outlet, limit);
    } else {
      pour_into(outlet, bound);
    }
  }
}

void RunHeap::pour_into(Outlet& outlet, Key limit) {
  Run& run = *heap_.front().run;
  share_owner(run, outlet);
  const Record* const first = run.next;
  const Record* const stop =
      first + std::min<std::size_t>(end_of(run.chunk) - first, Outlet::kMostRecords - outlet.records_.size());
  const Record* next = first;
  std::ptrdiff_t bytes_left = outlet.bytes_left_;
  do {
    bytes_left -= next++->frame().size;
  } while (next != stop && bytes_left > 0 && !(limit < Key::of(*next)));
  if (next == first + 1) {
    outlet.records_.push_back(*first);
  } else {
    outlet.records_.insert(outlet.records_.end(), first, next);
  }
  outlet.bytes_left_ = bytes_left;
  run.next = next;
  settle_top();
}

/// Two runs that take turns record by record need no heap.
void RunHeap::merge_two_into(Outlet& outlet, Key limit) {
  Run& left = *heap_[0].run;
  Run& right = *heap_[1].run;
  share_owner(left, outlet);
  share_owner(right, outlet);
  std::size_t count = outlet.records_.size();
  outlet.records_.resize(Outlet::kMostRecords);
  Record* const out = outlet.records_.data();
  const Record* a = left.next;
  const Record* b = right.next;
  const Record* const a_end = end_of(left.chunk);
  const Record* const b_end = end_of(right.chunk);
  std::ptrdiff_t bytes_left = outlet.bytes_left_;
  while (a != a_end && b != b_end && count != Outlet::kMostRecords && bytes_left > 0) {
    const bool takes_b = Key::of(*b) < Key::of(*a);
    const Record& record = takes_b ? *b : *a;
    if (limit < Key::of(record)) break;
    out[count++] = record;
    bytes_left -= record.frame().size;
    a += takes_b ? 0 : 1;
    b += takes_b ? 1 : 0;
  }
  outlet.records_.resize(count);
  outlet.bytes_left_ = bytes_left;
  left.next = a;
  right.next = b;
  if (b == b_end) std::swap(heap_[0], heap_[1]);
  heap_[1].key = Key::of(*heap_[1].run->next);
  settle_top();
}

void RunHeap::settle_top() {
  constexpr std::size_t kMostSpares = 8;
  if (Run& run = *heap_.front().run; run.next != end_of(run.chunk)) {
    heap_.front().key = Key::of(*run.next);
  } else {
    charged_bytes_ -= run.charge;
    if (spares_.size() < kMostSpares) spares_.push_back(std::move(run.chunk.records));
    std::swap(heap_.front(), heap_.back());
    heap_.pop_back();
  }
  for (std::size_t parent = 0, child = 1; child < heap_.size(); parent = child, child = 2 * child + 1) {
    if (child + 1 < heap_.size() && heap_[child + 1].key < heap_[child].key) ++child;
    if (heap_[parent].key < heap_[child].key) break;
    std::swap(heap_[parent], heap_[child]);
  }
}

}  // namespace perfmill::stream
