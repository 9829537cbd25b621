#pragma once

#include <map>

#include "analysis/spans/span_log.hpp"
#include "export/firefox/code_tables.hpp"
#include "perfmill/firefox.hpp"
#include "perfmill/metadata.hpp"

namespace perfmill::exporting::firefox {

/// In the place of an event's number.
inline constexpr Index kOffCpu = kNone - 1;

/// The samples of one event in one thread. The profiler calls it a thread, and sums all of its samples.
struct Track {
  struct Sample {
    std::uint64_t time = 0;  ///< 0 if it has none.
    std::uint64_t weight = 0;
    Index stack = kNone;
  };

  Index event = kNone;
  std::vector<Sample> samples{};
};

struct SpanMarker {
  std::uint64_t begin = 0;
  std::uint64_t duration = 0;
  std::optional<std::uint64_t> address{};
  Index thread = 0;
  Index stack = kNone;
  Index cpu = kNone;
  Index kind_name = 0;  ///< This and the next five are strings.
  Index name = kNone;
  Index detail = kNone;
  Index state = kNone;
  Index error = kNone;
  Index waker = kNone;
  Category category{};
  bool has_waker_stack = false;
};

/// A time in which records were lost, or an event was throttled.
struct GapMarker {
  Index name = 0;
  std::optional<std::uint64_t> begin{};
  std::uint64_t end = 0;
  std::optional<std::uint32_t> cpu{};
  std::uint64_t lost = 0;
  Index event = kNone;  ///< The name of the one that was throttled.
};

struct Run {
  std::string name{};
  Metadata metadata{};
  std::uint64_t first = ~std::uint64_t{0};  ///< Of all that is shown. Each run starts at the profile's time 0.
  std::uint64_t last = 0;
  std::vector<GapMarker> gaps{};
};

/// The last name that a task had. A span tells of it only at its end, when a sample may have outdated it.
struct LastName {
  std::string text{};
  std::uint64_t time = 0;

  void update(const std::optional<std::string>& name, std::uint64_t when) {
    if (!name || when < time) return;
    time = when;
    if (text != *name) text = *name;
  }
};

struct Process {
  Index run = 0;
  std::int32_t pid = -1;
  LastName name{};
};

struct Thread {
  Index process = 0;
  std::int32_t tid = -1;
  LastName name{};
  std::vector<Track> tracks{};
  std::span<const SpanMarker> markers{};
};

struct EventLabel {
  std::string name;
  bool counts_nanoseconds = false;
  bool is_cpu_time = false;
};

/// The error for a profile that outgrows FirefoxOptions::max_bytes.
Error too_large(std::uint64_t max_bytes);

/// All that goes into a profile, gathered in time order by one thread at a time.
class Timeline {
 public:
  Timeline(const FirefoxOptions& options, FirefoxSummary& summary) : options_(options), summary_(summary) {}

  void begin_run(const std::string& name);
  /// An index into `threads`.
  Index thread(const ThreadState& state, std::uint64_t time);
  void add_sample(Index thread, Index event, std::uint64_t time, std::uint64_t period,
                  std::span<const Site* const> sites);
  void add_span(const Span& span, const analysis::Opening& begin);
  void end_run(const Metadata& metadata, const Statistics& statistics);
  /// Sorts the samples, and gives each thread its markers.
  void finish();

  /// Throws too_large() if what was gathered would take more than the options allow.
  void check_size() const;

  CodeTables code;
  std::vector<EventLabel> events;
  std::vector<Run> runs;
  std::vector<Process> processes;
  std::vector<Thread> threads;

 private:
  Index thread(std::uint64_t process_number, std::int32_t pid, std::int32_t tid, const std::optional<std::string>& name,
               const std::optional<std::string>& process_name, std::uint64_t time);
  void add(Index thread, Index event, const Track::Sample& sample);
  void cover(std::uint64_t time);
  Index stack_of(const SiteStack& stack, Index hint);
  bool make_room_for_marker(std::uint64_t duration);
  SpanMarker marker_of(const Span& span, Index thread);

  const FirefoxOptions& options_;
  FirefoxSummary& summary_;
  std::map<std::pair<std::uint64_t, std::int32_t>, Index> process_of_number_;  ///< Of this run, with the pid.
  std::vector<std::uint64_t> process_numbers_;                                 ///< By process.
  base::IndexTable thread_index_;                                              ///< Of this run.
  std::vector<SpanMarker> markers_;  ///< Until finish(), a heap with the shortest first.
  std::uint64_t sample_count_ = 0;
  std::uint64_t track_count_ = 0;
  Index blocked_frame_ = code.label("[blocked]", Category::blocked);
  Index runnable_frame_ = code.label("[runnable]", Category::runnable);
  std::vector<const Site*> sites_;
};

}  // namespace perfmill::exporting::firefox
