#pragma once

#include <memory>
#include <optional>

#include "analysis/spans/span_log.hpp"

namespace perfmill::analysis {

/// Makes the spans of one kind from their begins and ends, which come in time order. It keeps only what is open.
class Pairer {
 public:
  /// A number of the pairer's own choice, which tells what an event is to it.
  using Role = std::uint32_t;

  Pairer() = default;
  Pairer(const Pairer&) = delete;
  Pairer& operator=(const Pairer&) = delete;
  virtual ~Pairer() = default;

  /// Whether take() looks at the stacks of the event. Any thread may ask at any time, so it goes by the event alone.
  virtual bool needs_stack(const Event& event) const = 0;
  /// Empty unless it wants the event's samples. Each event is asked about once, before its first sample.
  virtual std::optional<Role> claim(const Event& event, std::span<const Event> all) = 0;
  virtual void take(Role role, const Hit& hit) = 0;
  /// Gets SWITCH, FORK, EXIT and COMM records.
  virtual void follow(const Hit& hit) = 0;
  /// Drops all that is open, after a loss or at the end.
  virtual void drop_all(SpanGap why) = 0;
};

/// Null unless the event is that tracepoint.
inline const TracepointFormat* tracepoint_named(const Event& event, std::string_view system, std::string_view name) {
  const TracepointFormat* const format = event.tracepoint();
  return format != nullptr && format->system() == system && format->name() == name ? format : nullptr;
}

inline bool is_off_cpu_of_perf(const Event& event) { return event.name().starts_with("offcpu-time"); }

/// Whether the sample stands for several hits of its event, or may.
inline bool skips_hits(const Sample& sample) {
  return sample.event().attr().frequency().has_value() || sample.period() > 1;
}

/// Empty if the field is null, or lies outside the payload.
inline std::optional<std::int64_t> integer_of(const Sample& sample, const TracepointField* field) {
  if (field == nullptr || field->kind != TracepointField::Kind::integer) return std::nullopt;
  const std::optional<TracepointValue> value = sample.field(*field);
  return value ? std::optional(value->as_signed()) : std::nullopt;
}

/// `blocked` and `runnable`, and `running` if asked.
std::unique_ptr<Pairer> scheduler_pairer(SpanLog& log, bool gives_running, bool gives_waker_stacks);

}  // namespace perfmill::analysis
