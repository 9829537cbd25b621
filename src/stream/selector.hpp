#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "perfmill/recording.hpp"
#include "stream/name_history.hpp"

namespace perfmill::stream {

/// A name that a user gave for some of `events`.
class EventName {
 public:
  EventName(std::string_view text, std::span<const Event> events);

  bool matches(const Event& event) const;

 private:
  std::string text_;
  bool is_whole_;  ///< An event has just this name, so it does not stand for those that add modifiers.
};

/// Applies a Selection to records. It serves the stage behind ReadOptions::selection, and those who must also see the
/// samples that are not selected.
class Selector {
 public:
  /// Throws Error (unsupported) if no event records a selected field, and (invalid_argument) for an unknown event.
  Selector(const Selection& selection, std::span<const Event> events);

  /// Makes a pass for the threads' names, if they matter. Records may then come in any order, not only a sorted one.
  void learn_names(const Recording& recording);

  /// Takes every record in turn. False for a sample that is not selected.
  bool keeps(const Record& record) { return is_everything_ || judge(record); }

  // The parts of the decision.
  void follow(const Record& other);
  bool has_event(const Event& event);
  bool has_time_and_cpu(const Record& record) const;
  bool has_thread(std::optional<std::int32_t> pid, std::optional<std::int32_t> tid, Moment moment) const;

  /// Whether loss on this CPU, or told by this record, may have cost selected samples. What is unknown may have.
  bool may_concern(std::optional<std::uint32_t> cpu) const;
  bool may_concern(const Record& loss) const;

 private:
  struct Verdict {
    const Attr* of = nullptr;  ///< Changes when a stream describes the event anew.
    bool is_selected = false;
  };

  bool judge(const Record& record);

  Selection selection_;
  bool is_everything_;
  bool follows_names_;
  bool may_have_off_cpu_totals_;  ///< They come last, also for threads that ended long before.
  NameHistory names_;
  std::vector<EventName> event_names_;
  std::vector<Verdict> verdicts_;  ///< By event.
};

}  // namespace perfmill::stream
