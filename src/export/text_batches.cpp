#include "export/text_batches.hpp"

#include <algorithm>

#include "perfmill/sample.hpp"
#include "stream/batch_source.hpp"

namespace perfmill::exporting {
namespace {

class Cutter : public detail::BatchSource {
 public:
  explicit Cutter(Reader reader) : reader_(std::move(reader)) {}

  bool fill(Records& records, Owners& owners) override {
    constexpr std::size_t kPieceBytes = 32 << 10;
    if (rest_.empty()) {
      whole_ = std::make_shared<Batch>();
      if (!reader_.next(*whole_)) return false;
      rest_ = whole_->records();
    }
    std::size_t count = 0;
    // A sample with deferred frames must stay with the mappings that follow it, for ProcessTracker looks ahead.
    bool is_tied = false;
    for (std::size_t bytes = 0; count < rest_.size() && (is_tied || bytes < kPieceBytes); ++count) {
      const Record& record = rest_[count];
      bytes += record.bytes().size();
      is_tied = is_tied || (record.is<Sample>() && record.is_derived() &&
                            record.event()->attr().flags().has(AttrFlag::defer_callchain));
    }
    records.assign(rest_.begin(), rest_.begin() + static_cast<std::ptrdiff_t>(count));
    owners.push_back(whole_);
    rest_ = rest_.subspan(count);
    return true;
  }
  std::uint64_t late_records() const override { return reader_.late_records(); }

 private:
  Reader reader_;
  std::shared_ptr<Batch> whole_;
  std::span<const Record> rest_;
};

/// A stack dump is larger than its text.
bool grows_as_text(const Event& event) {
  const Flags<SampleField> format = event.attr().sample_format();
  return format.has(SampleField::callchain) && !format.has(SampleField::stack_user);
}

}  // namespace

Reader records_for_text(const Recording& recording, const ReadOptions& options) {
  Reader reader = recording.records(options);
  if (std::ranges::none_of(recording.events(), grows_as_text)) return reader;
  return Reader(std::make_unique<Cutter>(std::move(reader)));
}

}  // namespace perfmill::exporting
