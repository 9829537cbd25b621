#include "stream/merger.hpp"

#include <algorithm>
#include <utility>

#include "io/cancel.hpp"

namespace perfmill::stream {
namespace {

/// One block of each spill stays in memory while they are merged.
constexpr std::size_t kSpillBlockSize = 32 << 10;

Outline outline_of_sorted(std::span<const Record> records) {
  const auto barrier = std::ranges::find_if(records, is_barrier);
  return {Moment::of(records.front()), barrier != records.end() ? Moment::of(*barrier) : Moment::last(),
          frame_of(records.back()).time};
}

}  // namespace

Merger::Merger(format::Input& input, const ReadOptions& options)
    : input_(input),
      meter_(input, ReadProgress::Stage::reading),
      is_causal_(options.order == Order::causal),
      budget_(options.memory_budget),
      spill_(input.options.temp_directory, input.buffers) {}

void Merger::add_stored(const Segment& segment) {
  const Outline& outline = segment.outline;
  const format::Extent extent = format::Extent::of(segment.records);
  // A sorted run is one entry however long it is, so that the index does not grow with the file's size.
  const auto is_plain_run = [this](const Outline& run) {
    return run.is_sorted && (!is_causal_ || run.first_barrier == Moment::last());
  };
  if (growing_ && is_plain_run(growing_->outline) && is_plain_run(outline) &&
      growing_->outline.last_time <= outline.first.time && growing_->extent.join(extent)) {
    growing_->outline.last_time = outline.last_time;
    return;
  }
  if (growing_) wait(*growing_);
  growing_ = {outline, extent};
}

void Merger::add_resident(const Segment& segment, std::shared_ptr<const void> owner) {
  Records records(segment.records.begin(), segment.records.end());
  activate({std::move(records), std::move(owner)}, segment.outline, footprint(segment.records));
}

void Merger::wait(const Waiting& waiting) {
  waiting_.push(waiting);
  if (is_causal_ && waiting.outline.first_barrier != Moment::last()) barriers_.push(waiting.outline.first_barrier);
}

bool Merger::fill(Records& records, Owners& owners, Moment limit) {
  if (growing_) wait(*std::exchange(growing_, std::nullopt));
  Outlet outlet(records, owners);
  while (!outlet.is_full() || outlet.widen()) {
    if (is_due(limit)) {
      if (load_next(records, owners, limit)) break;
    } else if (active_.empty() || limit < active_.top()) {
      break;
    } else if (is_causal_) {
      pour_causally(outlet, limit);
    } else {
      active_.merge_into(outlet, waiting_.empty() ? limit : std::min(limit, waiting_.top().outline.first));
    }
  }
  return !records.empty();
}

bool Merger::is_due(Moment limit) const {
  if (waiting_.empty() || limit < waiting_.top().outline.first) return false;
  return active_.empty() || waiting_.top().outline.first < active_.top();
}

bool Merger::load_next(Records& records, Owners& owners, Moment limit) {
  io::throw_if_cancelled(input_.options.cancel);
  Waiting next = waiting_.top();
  const bool needs_no_order = is_causal_ && next.outline.last_time < std::min(limit, next_barrier()).time;
  if (needs_no_order && !records.empty()) return true;
  waiting_.pop();

  format::Chunk chunk{needs_no_order ? std::move(records) : active_.spare_records()};
  if (next.is_spilled) {
    spill_.take(next.extent, chunk);
  } else {
    const std::uint64_t offset = next.extent.offset;
    format::reread(input_, next.extent, chunk);
    meter_.advance(next.extent.offset - offset);
    // The rest of a run starts no earlier than this piece ends.
    next.outline.first = {next.extent.position.time, next.extent.position.sequence};
    if (next.extent.size != 0) wait(next);
  }
  if (needs_no_order) {
    records = std::move(chunk.records);
    owners.push_back(std::move(chunk.owner));
    return !records.empty();
  }
  // What has been spilled once is not charged again, so no record is written twice.
  const std::size_t charge = next.is_spilled ? 0 : next.extent.piece_size + chunk.records.capacity() * sizeof(Record);
  activate(std::move(chunk), next.outline, charge);
  return false;
}

void Merger::activate(format::Chunk chunk, const Outline& outline, std::size_t charge) {
  if (!outline.is_sorted) sort_runs(chunk.records, scratch_);
  if (is_causal_ && outline.first_barrier != Moment::last()) {
    for (const Record& record : chunk.records) {
      if (is_barrier(record)) barriers_.push(Moment::of(record));
    }
  }
  active_.add(std::move(chunk), charge);
  if (active_.charged_bytes() > budget_) spill();
}

void Merger::spill() {
  RunHeap runs = active_.take_charged();
  Records records;
  Owners owners;
  while (!runs.empty()) {
    records.clear();
    owners.clear();
    Outlet outlet(records, owners, kSpillBlockSize);
    while (!runs.empty() && !outlet.is_full()) runs.merge_into(outlet, Moment::last());
    waiting_.push({outline_of_sorted(records), spill_.put(records), true});
  }
}

/// Samples before the next barrier leave in whole stretches. The barrier leaves when it is first of all.
void Merger::pour_causally(Outlet& outlet, Moment limit) {
  const Moment first = active_.top();
  while (!barriers_.empty() && next_barrier() < first) barriers_.pop();
  const Moment barrier = next_barrier();
  if (barrier == first) {
    while (!barriers_.empty() && next_barrier() == first) barriers_.pop();
    return active_.pour_into(outlet, first);
  }
  const Moment before_barrier = barrier.sequence != 0 ? Moment{barrier.time, barrier.sequence - 1}
                                                      : Moment{barrier.time - 1, Moment::last().sequence};
  active_.pour_into(outlet, std::min(limit, before_barrier));
}

}  // namespace perfmill::stream
