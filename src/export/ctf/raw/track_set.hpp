#pragma once

#include <map>
#include <utility>

#include "export/ctf/raw/transcriber.hpp"
#include "export/ctf/stream_set.hpp"

namespace perfmill::ctf::raw {

/// All streams of a raw trace.
class TrackSet {
 public:
  TrackSet(OutputFiles& files, bool swapped) : files_(&files), swapped_(swapped), shuffled_(files, swapped) {}

  void write(const Transcript& transcript);
  void write(const Transcript::Gap& gap);
  void close();

  std::uint64_t size() const { return streams_.size() + shuffled_.size(); }
  std::uint64_t discarded() const;
  bool has_cpuless_streams() const { return !streams_.empty() && streams_.begin()->first.first == kNoCpu; }

 private:
  Stream& stream_of(Track track, std::uint64_t origin);

  OutputFiles* files_;
  bool swapped_;
  std::map<std::pair<Lane, std::uint32_t>, Stream> streams_;
  StreamSet shuffled_;
};

}  // namespace perfmill::ctf::raw
