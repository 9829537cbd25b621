#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "perfmill/recording.hpp"
#include "perfmill/statistics.hpp"
#include "perfmill/writer.hpp"
#include "rewrite/event_sections.hpp"

namespace perfmill::rewrite {

struct RewriteOptions {
  WriteOptions write;
  /// The order in which records will be added. It decides which FINISHED_ROUND records the file can have.
  Order order = Order::file;
  /// If set, returns the attr to store for an event.
  std::function<Attr(const Event&)> adapt_attr;
  /// If set, selects the features to store.
  std::function<bool(Feature)> keeps_feature;
  /// If set, edits the feature sections just before they are written.
  std::function<void(Sections&)> edit_sections;
};

/// Writes records of any recording (file, pipe or directory) to one perf.data file, with events and metadata.
class Rewriter {
 public:
  /// Throws Error (invalid_argument) if the path is a part of the recording.
  Rewriter(const Recording& recording, const std::string& path, RewriteOptions options);

  /// Skips the records that do not belong in a file: wrappers, a pipe's declarations, and those of unknown events.
  void add(const Record& record) { add(record, record.bytes()); }
  /// Like add(record), but stores `bytes` in place of the record's own.
  void add(const Record& record, Bytes bytes);
  /// Counts a dropped record for the summary. `what` is a plural, such as "BPF_METADATA records".
  void leave_out(const std::string& what) { ++left_out_[what]; }
  /// Notes a change in the summary and in the file's Provenance.
  void note(std::string change) { summary_.changes.push_back(std::move(change)); }
  /// Notes a fact in the file's Provenance only.
  void remember(std::string note) { notes_.push_back(std::move(note)); }

  /// Call it after the pass. `loss` is that of the whole input; any doubt about it is stored in the file.
  RewriteSummary finish(const Loss& loss);

 private:
  bool has_place(const Record& record);
  bool absorb_declaration(const Record& record);
  void check_late_events() const;
  std::vector<EventEntry> event_entries() const;
  void write_features(const std::vector<EventEntry>& events);
  void write_provenance(const Loss& loss);

  Recording recording_;
  RewriteOptions options_;
  Writer writer_;
  bool keeps_rounds_;
  RewriteSummary summary_;
  std::vector<std::string> notes_;
  std::map<std::string, std::uint64_t> left_out_;
  std::vector<std::byte> build_ids_;
  std::uint64_t bytes_in_round_ = 0;
  bool has_counts_ = false;
  bool relies_on_sole_event_ = false;
  bool has_left_out_loss_ = false;
};

}  // namespace perfmill::rewrite
