#pragma once

#include <memory>
#include <vector>

#include "export/ctf/encoding.hpp"
#include "export/ctf/event_classes.hpp"
#include "export/ctf/lane.hpp"
#include "export/ctf/stream.hpp"

namespace perfmill::ctf {

/// All streams of a trace: a main one for each lane, and extra ones for the events that come too late for that.
class StreamSet {
 public:
  StreamSet(OutputFiles& files, bool swapped) : files_(&files), swapped_(swapped), late_bytes_(swapped) {}

  /// `origin` is Stream's, should this be the lane's first use.
  Stream& main(Lane lane, std::uint64_t origin);
  /// Late events are buffered and sorted, so that even a recording that runs backwards needs few extra streams.
  void add_late(Lane lane, Bytes event);
  /// Adds a class to `classes` if a stream has loss but no events.
  void mark_bare_loss(EventClasses& classes);
  void close();

  std::uint64_t size() const { return size_; }
  std::uint64_t discarded() const;
  bool has_cpuless_streams() const { return !lanes_.empty() && (lanes_[kNoCpu].main || !lanes_[kNoCpu].extra.empty()); }

 private:
  struct LaneStreams {
    std::unique_ptr<Stream> main;
    std::vector<Stream> extra;
  };
  struct LateEvent {
    Lane lane;
    std::uint64_t stamp;
    std::size_t begin;
    std::size_t end;
  };

  LaneStreams& streams_of(Lane lane);
  Stream make_stream(Lane lane, std::size_t ordinal, std::uint64_t origin);
  Stream& extra_for(Lane lane, std::uint64_t stamp);
  void write_late_events();

  OutputFiles* files_;
  bool swapped_;
  std::vector<LaneStreams> lanes_;
  std::uint64_t size_ = 0;
  std::vector<LateEvent> late_;
  EventBuffer late_bytes_;
};

}  // namespace perfmill::ctf
