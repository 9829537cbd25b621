#include "stream/sample_deriver.hpp"

#include <algorithm>
#include <utility>

namespace perfmill::stream {

std::optional<std::uint64_t> cookie_of(const Sample& sample) {
  const Words callchain = sample.callchain();
  const std::size_t size = callchain.size();
  if (size < 2 || CallchainMarker{callchain[size - 2]} != CallchainMarker::user_deferred) return std::nullopt;
  return callchain[size - 1];
}

void SampleDeriver::derive(const Sample& sample, const std::shared_ptr<const void>& owner,
                           std::vector<OwnedRecord>& derived) {
  const format::Layout& stored = *frame_of(sample.record()).layout;
  if (sample.format().has(SampleField::read) && stored.read_format.has(ReadField::id)) {
    derive_from_counters(sample, derived);
  } else if (const auto edit = format::off_cpu_edit(sample)) {
    derived.push_back(
        edited(sample, *edit, input_.catalog->derived_layout(stored, sample.event().index(), edit->fields())));
  } else {
    derived.push_back({sample.record(), owner});
  }
}

void SampleDeriver::derive_from_counters(const Sample& sample, std::vector<OwnedRecord>& derived) {
  format::Catalog& catalog = *input_.catalog;
  const format::Layout& stored = *frame_of(sample.record()).layout;
  const bool counts_by_thread = sample.event().attr().flags().has(AttrFlag::inherit);
  const std::int32_t thread = counts_by_thread ? sample.tid().value_or(0) : 0;
  const Counters counters = sample.counters();
  for (const CounterValue counter : counters) {
    const std::uint64_t id = counter.id.value_or(0);
    const std::uint64_t before = std::exchange(last_values_[{thread, id}], counter.value);
    // A count that has fallen is that of a new thread with the same id.
    const std::uint64_t advance = counter.value - (before <= counter.value ? before : 0);
    if (advance == 0) continue;
    const format::SampleEdit edit{.id = id, .period = advance};
    const format::IdMap::Entry* const known = catalog.attribution().ids().find(id);
    const std::size_t event = known != nullptr ? known->event : sample.event().index();
    derived.push_back(edited(sample, edit, catalog.derived_layout(stored, event, edit.fields())));
    if (known == nullptr && counters.size() > 1) frame_of(derived.back().record).layout = nullptr;
  }
}

void SampleDeriver::forget_thread(std::int32_t tid) {
  // Its last samples can follow its EXIT, and need what is known of it.
  constexpr std::size_t kRememberedExits = 4096;
  if (tid == 0 || last_values_.empty()) return;
  exited_.push_back(tid);
  if (exited_.size() <= kRememberedExits) return;
  last_values_.erase(last_values_.lower_bound({exited_.front(), 0}),
                     last_values_.upper_bound({exited_.front(), ~0ULL}));
  exited_.pop_front();
}

OwnedRecord SampleDeriver::merge(const Sample& sample, Words user_frames) {
  const Words stored = sample.callchain();
  const Words kernel_frames({}, stored.bytes().data(), stored.size() - 1, frame_of(sample.record()).swapped());
  return edited(sample, {.callchain = {{kernel_frames, user_frames}}}, *frame_of(sample.record()).layout);
}

OwnedRecord SampleDeriver::detach(const Sample& sample) {
  const Bytes bytes = sample.record().bytes();
  const auto copy = std::make_shared<std::vector<std::byte>>(bytes.size() + io::BufferPool::kPadding);
  std::ranges::copy(bytes, copy->begin());
  Record record = sample.record();
  frame_of(record).data = copy->data();
  return {record, copy};
}

OwnedRecord SampleDeriver::edited(const Sample& sample, const format::SampleEdit& edit, const format::Layout& layout) {
  format::rewrite_sample(sample.record(), edit, layout, scratch_);
  // Other threads may be reading the padding of the record before.
  const std::size_t needed = scratch_.size() + io::BufferPool::kPadding;
  if (room_.bytes.size() < needed) room_ = input_.buffers.get(std::max<std::size_t>(needed, 64 << 10));
  std::ranges::copy(scratch_, room_.bytes.begin());

  Record record = sample.record();
  detail::RecordFrame& frame = frame_of(record);
  frame.data = room_.bytes.data();
  frame.size = static_cast<std::uint32_t>(scratch_.size());
  frame.layout = &layout;
  frame.marks |= detail::RecordFrame::kDerived;
  room_.bytes = room_.bytes.subspan(needed);
  return {record, room_.owner};
}

}  // namespace perfmill::stream
