#pragma once

#include <set>

#include "format/writer/sections.hpp"
#include "rewrite/filter/dependencies.hpp"
#include "rewrite/rewriter.hpp"

namespace perfmill::rewrite {

/// Cuts a recording down to the selected samples and what they need, for `filter` and `pack`.
class Cut {
 public:
  /// Makes a pass over the recording.
  Cut(const Recording& recording, const Selection& selection);

  /// Takes each stored record, keeping the order within each ring buffer. Gives what to store of it, until the next
  /// call; nothing if it is left out.
  Bytes keep(const Record& record);

  // The rest is for after the pass.
  void prune(Sections& sections) const;
  /// Marks the loss as doubtful if it includes that of threads, events or times that were filtered out.
  Loss qualified(Loss loss) const;
  /// For the file's provenance.
  std::string note() const;
  std::uint64_t samples_read() const { return samples_read_; }
  const Dependencies& dependencies() const { return dependencies_; }

 private:
  Bytes keep_sample(const Record& record);
  void prune_thread_names(format::Body& section) const;

  const Recording& recording_;
  const Selection& selection_;
  stream::Selector selector_;
  Dependencies dependencies_;
  SampleCut samples_;
  std::set<std::string, std::less<>> paths_;
  std::optional<SampleTimes> times_;
  std::uint64_t samples_read_ = 0;
  std::uint64_t samples_kept_ = 0;
  bool round_is_empty_ = false;
};

}  // namespace perfmill::rewrite
