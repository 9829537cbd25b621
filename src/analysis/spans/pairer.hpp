#pragma once

#include <memory>
#include <optional>

#include "analysis/spans/span_log.hpp"
#include "perfmill/kernel_records.hpp"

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
  virtual void follow_mapping(const Mmap& /*mapping*/) {}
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
[[gnu::always_inline]] inline std::optional<std::int64_t> integer_of(const Sample& sample,
                                                                     const TracepointField* field) {
  if (field == nullptr || field->kind != TracepointField::Kind::integer) return std::nullopt;
  // A system call's number and result, of which there are millions.
  if (const Bytes payload = sample.raw(); field->size == 8 && field->location == TracepointField::Location::fixed &&
                                          std::size_t{field->offset} + 8 <= payload.size()) {
    return detail::load<std::int64_t>(payload.data() + field->offset,
                                      sample.record().byte_order() != std::endian::native);
  }
  const std::optional<TracepointValue> value = sample.field(*field);
  return value ? std::optional(value->as_signed()) : std::nullopt;
}

/// Empty if the field is null, is no string, or lies outside the payload.
inline std::string_view text_of(const Sample& sample, const TracepointField* field) {
  if (field == nullptr || field->kind != TracepointField::Kind::string) return {};
  const std::optional<TracepointValue> value = sample.field(*field);
  return value ? value->as_string() : std::string_view();
}

inline bool records_stacks(const Event& event) {
  const Flags<SampleField> format = event.attr().sample_format();
  return format.has(SampleField::callchain) || format.has(SampleField::stack_user);
}

/// Where code runs: a thread, whose key is its tid, or a CPU.
using ContextKey = std::int64_t;

inline ContextKey key_of_cpu(std::uint32_t cpu) { return (ContextKey{2} << 32) + cpu; }

/// For a tracepoint's sample. The tid is 0 for every CPU's idle task, and for all outside perf's PID namespace.
inline ContextKey key_of_thread(const Hit& hit) {
  if (hit.thread.tid > 0) [[likely]]
    return hit.thread.tid;
  const Sample sample = hit.sample();
  const std::int64_t outer = integer_of(sample, sample.event().tracepoint()->find("common_pid")).value_or(0);
  return outer != 0 ? (ContextKey{1} << 32) + static_cast<std::uint32_t>(outer) : key_of_cpu(hit.cpu.value_or(0));
}

/// Whether a record that Pairer::follow() got is an exit, an exec, or the start of a thread with its id.
inline bool changes_task(const Hit& hit) {
  const auto comm = hit.record.as<Comm>();
  return comm ? comm->is_exec() : !Switch::accepts(hit.record);
}

/// `blocked` and `runnable`, and `running` if asked.
std::unique_ptr<Pairer> scheduler_pairer(SpanLog& log, bool gives_running, bool gives_waker_stacks);
/// `machine` is the recorded one, as from `uname -m`.
std::unique_ptr<Pairer> syscall_pairer(SpanLog& log, std::string_view machine);
std::unique_ptr<Pairer> lock_pairer(SpanLog& log, std::string_view machine);
std::unique_ptr<Pairer> block_io_pairer(SpanLog& log, std::string_view machine);
std::unique_ptr<Pairer> irq_pairer(SpanLog& log);
std::unique_ptr<Pairer> probe_pairer(SpanLog& log);

}  // namespace perfmill::analysis
