#pragma once

#include <vector>

#include "export/ctf/router.hpp"
#include "export/ctf/stream_set.hpp"

namespace perfmill::ctf {

/// The events of one batch, gathered by stream in one buffer, so that memory does not grow with the number of CPUs.
class EncodedBatch {
 public:
  explicit EncodedBatch(bool swapped) : events_(swapped) {}

  void encode(const Routes& routes);
  /// `routes` are those that were encoded.
  void write(const Routes& routes, StreamSet& streams) const;

 private:
  /// Items that go to their stream in one step: events of one lane, or any single item.
  struct Run {
    const Item* first;
    std::size_t first_bound;
    std::size_t events;
  };
  struct Entry {
    const Item* item;
    std::size_t encoded_at;  ///< In Routes::encoded.
  };

  void sort_by_stream(const Routes& routes);

  std::vector<std::size_t> next_in_group_;
  std::vector<Entry> sorted_;
  std::vector<Run> runs_;
  EventBuffer events_;
  std::vector<std::size_t> bounds_;  ///< As in EventRun.
};

}  // namespace perfmill::ctf
