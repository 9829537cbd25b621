#pragma once

#include <memory>
#include <mutex>
#include <set>

#include "export/ctf/event_classes.hpp"
#include "export/ctf/stream_set.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill::ctf {

/// The binaries that a trace's names refer to.
class UsedBinaries {
 public:
  /// Any thread may call it.
  void add(const Binary& binary);
  /// Writes a `perf_binary` event for each, in the order of their names.
  void write(const Symbolizer& symbolizer, std::uint64_t stamp, EventClasses& classes, StreamSet& streams,
             bool swapped) const;

 private:
  /// A binary is described anew when it has been unmapped everywhere, so its address does not identify it.
  struct ByContent {
    bool operator()(const Binary& one, const Binary& other) const;
  };

  std::mutex mutex_;
  std::set<Binary, ByContent> binaries_;
};

}  // namespace perfmill::ctf
