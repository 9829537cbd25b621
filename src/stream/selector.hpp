#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "perfmill/recording.hpp"
#include "stream/census.hpp"
#include "stream/name_history.hpp"
#include "stream/time_set.hpp"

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
  /// Percentages of the time may take a pass. One of several recordings need not have the selected events.
  Selector(const Selection& selection, const Recording& recording, bool is_one_of_several = false);
  /// For a selection that leaves the time alone.
  Selector(const Selection& selection, std::span<const Event> events, bool is_one_of_several = false);

  /// Makes a pass for the threads' names, if they matter. Records may then come in any order, not only a sorted one.
  void learn_names(const Recording& recording);

  /// Takes every record in turn. False for a sample that is not selected.
  bool keeps(const Record& record) { return is_everything_ || judge(record); }

  /// Set if keeps() has met samples, and kept none.
  std::optional<Mismatch> mismatch() const { return census_ ? census_->result() : std::nullopt; }

  // The parts of the decision.
  const TimeSet& times() const { return times_; }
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
  bool judge_for_census(const Record& sample, Census& census);
  bool has_time(const Record& record) const;
  bool has_cpu(const Record& record) const;
  bool has_name(std::optional<std::int32_t> tid, Moment moment) const;
  bool has_event_of(const Record& sample);

  Selection selection_;
  bool is_everything_;
  bool follows_names_;
  bool may_have_off_cpu_totals_;  ///< They come last, also for threads that ended long before.
  bool narrows_time_;
  TimeSet times_;
  NameHistory names_;
  std::optional<Census> census_;  ///< Until a sample is selected.
  std::vector<EventName> event_names_;
  std::vector<Verdict> verdicts_;  ///< By event.
};

}  // namespace perfmill::stream
