#include "perfmill/dump.hpp"

#include <memory>
#include <string>
#include <utility>

#include "base/escape.hpp"
#include "export/fields/json_sink.hpp"
#include "export/fields/record_fields.hpp"
#include "export/fields/text_sink.hpp"
#include "export/text/worker.hpp"
#include "perfmill/parallel.hpp"

namespace perfmill {
namespace {

class DumpWorker final : public exporting::TextWorker<BatchWorker, Batch> {
 public:
  DumpWorker(TextFormat format, exporting::TextOutlet& outlet, DumpSummary& summary)
      : TextWorker(outlet), format_(format), summary_(summary) {}

  void prepare(const Batch& /*batch*/) override { done_ = 0; }

  void commit(const Batch& batch) override {
    TextWorker::commit(batch);
    summary_.records += batch.size();
    summary_.unattributed_samples += std::exchange(unattributed_samples_, 0);
  }

 private:
  void make_text(const Batch& batch, std::size_t size) override {
    for (; done_ < batch.size() && text_.size() < size; ++done_) {
      const Record& record = batch.records()[done_];
      if (record.type() == RecordType::sample && record.event() == nullptr) ++unattributed_samples_;
      if (format_ == TextFormat::json) {
        add_json(record);
      } else {
        add_readable(record);
      }
    }
  }

  bool flush(const Output& output) override {
    if (text_.empty()) return false;
    output(text_);
    text_.clear();
    return true;
  }

  void add_json(const Record& record) {
    json_.begin_object("");
    exporting::describe_record(record, json_);
    json_.end_object();
  }

  void add_readable(const Record& record) {
    heading_.assign(to_string(record.type()));
    heading_ += " at ";
    base::append_hex(heading_, record.offset());
    if (record.file() != 0) {
      heading_ += " of file ";
      base::append_decimal(heading_, std::uint64_t{record.file()});
    }
    readable_.begin_object(heading_);
    exporting::describe_contents(record, readable_);
    readable_.end_object();
  }

  TextFormat format_;
  DumpSummary& summary_;
  std::size_t done_ = 0;
  std::uint64_t unattributed_samples_ = 0;
  std::string heading_;
  std::string text_;
  exporting::JsonSink json_{text_};
  exporting::TextSink readable_{text_};
};

}  // namespace

DumpSummary write_dump(const Recording& recording, const DumpOptions& options, const Output& output) {
  DumpSummary summary;
  exporting::TextOutlet outlet{output};
  Reader reader = recording.records(ReadOptions{.order = options.order, .selection = options.selection});
  process_batches(reader, options.threads,
                  [&] { return std::make_unique<DumpWorker>(options.format, outlet, summary); });
  summary.late_records = reader.late_records();
  summary.mismatch = reader.mismatch();
  return summary;
}

DumpSummary write_dump(const Batch& batch, TextFormat format, const Output& output) {
  DumpSummary summary;
  exporting::TextOutlet outlet{output};
  DumpWorker(format, outlet, summary).commit(batch);
  return summary;
}

}  // namespace perfmill
