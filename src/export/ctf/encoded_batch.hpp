#pragma once

#include <vector>

#include "export/ctf/router.hpp"
#include "export/ctf/stream_set.hpp"

namespace perfmill::ctf {

class Namer;

/// The events of one batch, gathered by stream in one buffer, so that memory does not grow with the number of CPUs.
class EncodedBatch {
 public:
  /// `namer` is null unless samples get names.
  EncodedBatch(bool swapped, Namer* namer) : namer_(namer), events_(swapped) {}

  /// If names make the events large, it leaves the rest to write().
  void encode(const Routes& routes);
  /// `routes` are those that were encoded.
  void write(const Routes& routes, StreamSet& streams);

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
  void encode_piece(const Routes& routes);
  void write_piece(const Routes& routes, StreamSet& streams) const;

  Namer* namer_;
  std::vector<std::size_t> next_in_group_;
  std::vector<Entry> sorted_;
  std::span<const Entry> pending_;
  std::vector<Run> runs_;
  EventBuffer events_;
  std::vector<std::size_t> bounds_;  ///< As in EventRun.
};

}  // namespace perfmill::ctf
