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
  /// That in which the records will be given. It decides which FINISHED_ROUND records the file can have.
  Order order = Order::file;
  /// Gives the attr to store for an event, if not its own.
  std::function<Attr(const Event&)> adapt_attr;
  /// Says which features to store, if not all.
  std::function<bool(Feature)> keeps_feature;
  /// Has the last word on the features' contents.
  std::function<void(Sections&)> edit_sections;
};

/// Writes some or all records of a recording of any container as one whole file, with its events and metadata.
class Rewriter {
 public:
  /// Throws Error (invalid_argument) if the path is a part of the recording.
  Rewriter(const Recording& recording, const std::string& path, RewriteOptions options);

  /// Takes any record of one pass. It leaves out by itself what has no place in the file: wrappers, the declarations of
  /// a pipe, and records of unknown events.
  void add(const Record& record) { add(record, record.bytes()); }
  /// The same, but stores other bytes for it.
  void add(const Record& record, Bytes bytes);
  /// Counts one more of `what`, such as "BPF_METADATA records", for the summary.
  void leave_out(const std::string& what) { ++left_out_[what]; }
  /// For the summary and the file's Provenance.
  void note(std::string change) { summary_.changes.push_back(std::move(change)); }
  /// For the Provenance alone.
  void remember(std::string note) { notes_.push_back(std::move(note)); }

  /// Comes after the end of the pass. `loss` is that of the whole input, so that the file can inherit its doubt.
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
