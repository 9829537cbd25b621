#include "perfmill/dump.hpp"

#include <memory>
#include <string>
#include <utility>

#include "export/escape.hpp"
#include "export/json_sink.hpp"
#include "export/record_fields.hpp"
#include "export/text_sink.hpp"
#include "perfmill/parallel.hpp"

namespace perfmill {
namespace {

/// A batch of records with stacks grows to ten times its size as text. So only this much is made ahead of its turn;
/// the rest is made when it can be written at once.
constexpr std::size_t kMostTextAhead = std::size_t{16} << 20;
constexpr std::size_t kPieceSize = std::size_t{1} << 20;

class DumpWorker final : public BatchWorker {
 public:
  DumpWorker(TextFormat format, const Output& output, DumpSummary& summary)
      : format_(format), output_(output), summary_(summary) {}

  void work(const Batch& batch) override { pending_ = add_until(kMostTextAhead, batch.records()); }

  void commit(const Batch& batch) override {
    flush();
    while (!pending_.empty()) {
      pending_ = add_until(kPieceSize, pending_);
      flush();
    }
    summary_.records += batch.size();
    summary_.unattributed_samples += std::exchange(unattributed_samples_, 0);
  }

 private:
  /// Returns the records that it did not get to.
  std::span<const Record> add_until(std::size_t size, std::span<const Record> records) {
    for (; !records.empty() && text_.size() < size; records = records.subspan(1)) {
      const Record& record = records.front();
      if (record.type() == RecordType::sample && record.event() == nullptr) ++unattributed_samples_;
      if (format_ == TextFormat::json) {
        add_json(record);
      } else {
        add_readable(record);
      }
    }
    return records;
  }

  void add_json(const Record& record) {
    json_.begin_object("");
    exporting::describe_record(record, json_);
    json_.end_object();
  }

  void add_readable(const Record& record) {
    heading_.assign(to_string(record.type()));
    heading_ += " at ";
    exporting::append_hex(heading_, record.offset());
    if (record.file() != 0) {
      heading_ += " of file ";
      exporting::append_decimal(heading_, std::uint64_t{record.file()});
    }
    readable_.begin_object(heading_);
    exporting::describe_contents(record, readable_);
    readable_.end_object();
  }

  void flush() {
    output_(text_);
    text_.clear();
  }

  TextFormat format_;
  const Output& output_;
  DumpSummary& summary_;
  std::span<const Record> pending_;
  std::uint64_t unattributed_samples_ = 0;
  std::string heading_;
  std::string text_;
  exporting::JsonSink json_{text_};
  exporting::TextSink readable_{text_};
};

}  // namespace

DumpSummary write_dump(const Recording& recording, const DumpOptions& options, const Output& output) {
  DumpSummary summary;
  Reader reader = recording.records(ReadOptions{.order = options.order, .selection = options.selection});
  process_batches(reader, options.threads,
                  [&] { return std::make_unique<DumpWorker>(options.format, output, summary); });
  summary.late_records = reader.late_records();
  return summary;
}

DumpSummary write_dump(const Batch& batch, TextFormat format, const Output& output) {
  DumpSummary summary;
  DumpWorker worker(format, output, summary);
  worker.work(batch);
  worker.commit(batch);
  return summary;
}

}  // namespace perfmill
