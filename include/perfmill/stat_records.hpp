#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "perfmill/cpu_set.hpp"
#include "perfmill/record.hpp"

// Views of perf's records of counts, from `perf stat record` and `perf sched stats record`, and of the maps that say
// where it counted. A view, and the text and Bytes that it returns, live as long as the record's Batch. An index must
// be below size().
namespace perfmill {

/// The threads that perf was asked to watch.
class ThreadMap : public detail::View<RecordType::thread_map> {
 public:
  /// One thread.
  struct Entry {
    std::int64_t tid = 0;   ///< -1 for any.
    std::string_view name;  ///< Empty if perf did not know it.
  };
  using value_type = Entry;
  using View::View;

  std::size_t size() const { return at<std::uint64_t>(8); }
  Entry operator[](std::size_t index) const;
  detail::IndexIterator<ThreadMap> begin() const { return {*this, 0}; }
  detail::IndexIterator<ThreadMap> end() const { return {*this, size()}; }
};

/// The CPUs that perf was asked to watch.
class CpuMap : public detail::View<RecordType::cpu_map> {
 public:
  using View::View;

  /// Empty if the map is in an unknown encoding.
  std::optional<CpuSet> cpus() const;
  /// It has the entry "whichever CPU the thread is on".
  bool includes_any_cpu() const;
};

/// The options of `perf stat`.
class StatConfig : public detail::View<RecordType::stat_config> {
 public:
  /// Which option: `interval` is `-I` in milliseconds, `scale` is 0 for `--no-scale`, and the other two are perf's own
  /// numbers for options such as `--per-core`.
  enum class Term : std::uint64_t { aggregation_mode, interval, scale, aggregation_level };
  /// One option and its value.
  struct Entry {
    Term term{};
    std::uint64_t value = 0;
  };
  using value_type = Entry;
  using View::View;

  std::size_t size() const { return at<std::uint64_t>(8); }
  Entry operator[](std::size_t index) const {
    return {Term{at<std::uint64_t>(16 + 16 * index)}, at<std::uint64_t>(24 + 16 * index)};
  }
  detail::IndexIterator<StatConfig> begin() const { return {*this, 0}; }
  detail::IndexIterator<StatConfig> end() const { return {*this, size()}; }
};

/// A reading of one descriptor's counter, from `perf stat record`.
class Stat : public detail::View<RecordType::stat> {
 public:
  using View::View;

  /// Descriptor::id.
  std::uint64_t id() const { return at<std::uint64_t>(8); }
  /// Places in the event's CPU map and in the ThreadMap, not the numbers of a CPU and a thread.
  std::uint32_t cpu_index() const { return at<std::uint32_t>(16); }
  std::uint32_t thread_index() const { return at<std::uint32_t>(20); }
  /// The count since counting began, not scaled.
  std::uint64_t value() const { return at<std::uint64_t>(24); }
  /// In nanoseconds. It ran for less than it was enabled if it had to share the PMU.
  std::uint64_t time_enabled() const { return at<std::uint64_t>(32); }
  std::uint64_t time_running() const { return at<std::uint64_t>(40); }
};

/// Ends a set of Stat records.
class StatRound : public detail::View<RecordType::stat_round> {
 public:
  /// Whether the set is that of a `perf stat -I` interval, or of the end of the run.
  enum class Kind : std::uint64_t { interval, final };
  using View::View;

  Kind kind() const { return Kind{at<std::uint64_t>(8)}; }
  /// Nanoseconds since counting began.
  std::uint64_t elapsed() const { return at<std::uint64_t>(16); }
};

namespace detail {

/// The members that SchedstatCpu and SchedstatDomain share.
template <RecordType Type>
class SchedstatView : public View<Type> {
 public:
  using View<Type>::View;

  /// When the file was read, in the kernel's ticks.
  std::uint64_t jiffies() const { return this->template at<std::uint64_t>(8); }
  std::uint32_t cpu() const { return this->template at<std::uint32_t>(16); }
  /// Of the format of /proc/schedstat. Versions 15 to 17 are known.
  std::uint16_t version() const { return this->template at<std::uint16_t>(20); }
  /// The columns as they are stored.
  Bytes payload() const { return this->rest(24); }
};

}  // namespace detail

/// A `cpu` line of /proc/schedstat, from `perf sched stats record`.
class SchedstatCpu : public detail::SchedstatView<RecordType::schedstat_cpu> {
 public:
  /// The line's columns. They are running totals, so only the difference of two readings tells of the recording.
  struct Counts {
    std::uint32_t yields = 0;
    std::uint32_t array_expirations = 0;  ///< Of a scheduler that is long gone: always 0.
    std::uint32_t schedules = 0;
    std::uint32_t schedules_to_idle = 0;
    std::uint32_t wakeups = 0;
    std::uint32_t local_wakeups = 0;  ///< Those of a task on the waker's own CPU.
    std::uint64_t running_ns = 0;
    std::uint64_t waiting_ns = 0;  ///< Summed over the tasks that were ready to run.
    std::uint64_t timeslices = 0;
  };
  using SchedstatView::SchedstatView;

  /// Empty for an unknown version.
  std::optional<Counts> counts() const;
};

/// A `domain` line of /proc/schedstat, from `perf sched stats record`.
class SchedstatDomain : public detail::SchedstatView<RecordType::schedstat_domain> {
 public:
  using SchedstatView::SchedstatView;

  /// With cpu(), it finds the SchedulerDomain in Metadata::scheduler_domains.
  std::uint16_t domain() const { return at<std::uint16_t>(22); }
  /// In the order that the kernel documents for version(); none for an unknown version.
  std::vector<std::uint32_t> columns() const;
};

std::string_view name_of(StatConfig::Term);
std::string_view name_of(StatRound::Kind);

}  // namespace perfmill
