#include "stream/batch_source.hpp"
#include "stream/selector.hpp"

namespace perfmill::stream {
namespace {

class Selected : public BatchSource {
 public:
  Selected(std::unique_ptr<BatchSource> source, Selector selector)
      : source_(std::move(source)), selector_(std::move(selector)) {}

  bool fill(Records& records, Owners& owners) override {
    while (source_->fill(records, owners)) {
      std::size_t kept = 0;
      for (const Record& record : records) {
        if (selector_.keeps(record)) records[kept++] = record;
      }
      records.resize(kept);
      if (kept != 0) return true;
      owners.clear();
    }
    return false;
  }

  std::uint64_t late_records() const override { return source_->late_records(); }
  std::optional<Mismatch> mismatch() const override { return selector_.mismatch(); }

 private:
  std::unique_ptr<BatchSource> source_;
  Selector selector_;
};

}  // namespace

std::unique_ptr<BatchSource> selected(std::unique_ptr<BatchSource> source, Selector selector) {
  return std::make_unique<Selected>(std::move(source), std::move(selector));
}

}  // namespace perfmill::stream
