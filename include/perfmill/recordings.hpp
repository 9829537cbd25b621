#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "perfmill/recording.hpp"

namespace perfmill {

/// Several recordings, to be summed. Only one is open at a time, so there can be any number. Copies share the list, and
/// are for one thread at a time.
class Recordings {
 public:
  /// One run of the recorder: a recording, or all pieces that it wrote with `--switch-output`.
  struct Run {
    std::string name;                ///< The path of its first piece, as it was given.
    std::vector<std::string> files;  ///< Recording::files(). Pieces are in the order in which they were written.
    std::string host;                ///< Empty if the recording does not tell.
    /// These two are what the Recording said when for_each() last left it.
    std::vector<Damage> damage{};
    std::uint64_t records_read = 0;
    std::optional<AuxtraceKind> undecoded_trace{};  ///< Likewise.
  };
  /// A path that is in no run.
  struct LeftOut {
    std::string path;
    bool is_duplicate = false;  ///< Of an earlier one, by identity or by content. If not, it cannot be opened.
    std::string reason;         ///< A sentence, which names the path.
  };

  /// Looks into each in turn, and reads through those that may be pieces, for their times. Throws Error if none can be
  /// opened; with OpenOptions::strict, if one cannot.
  static Recordings open(std::span<const std::string> paths, const OpenOptions& options = {});
  /// Just this one, which stays open.
  explicit Recordings(const Recording& recording);

  /// At least one, in the order in which a piece of each was first given.
  std::span<const Run> runs() const;
  std::span<const LeftOut> left_out() const;

  /// Opens one of runs(). Its pieces read as one recording, with the events and metadata of the first.
  Recording open_run(std::size_t index) const;
  /// Opens each run in turn. If there are several, an Error that is thrown meanwhile gets the run's name.
  void for_each(const std::function<void(const Recording&, const Run&)>& visit) const;

 private:
  struct State;
  explicit Recordings(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

}  // namespace perfmill
