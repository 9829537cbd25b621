#pragma once

#include "export/perfetto/wire.hpp"
#include "perfmill/metadata.hpp"
#include "perfmill/spans.hpp"

namespace perfmill::perfetto {

/// Turns spans into the ftrace events from which Perfetto makes its CPU tracks and thread states. The recording's own
/// would not do: they may be SWITCH records, tell only half of each switch, or have the ids of another PID namespace.
class Schedule {
 public:
  Schedule(Wire& wire, const Metadata& metadata);

  /// For a `running` span. False if it has no place on a CPU's track.
  bool add_run(const Span& span);
  /// For a `runnable` span that has a waker.
  void add_waking(const Span& span, const SpanThread& waker);
  void finish();

 private:
  /// The last on a CPU. Its end is held back, as the next may begin with the same switch.
  struct Run {
    std::int32_t tid = 0;
    std::string comm = "swapper";
    std::uint64_t state = 0;
    std::uint64_t end = 0;
  };

  std::uint64_t bits_of(std::string_view state) const;
  void write_switch(std::uint32_t cpu, std::uint64_t time, const Run& from, const Run& to);
  void write_event(std::uint32_t cpu, std::uint64_t time, std::int32_t tid, auto fill);

  Wire& wire_;
  bool has_old_states_ = true;
  const Run idle_{};
  std::vector<Run> runs_;  ///< By CPU.
};

}  // namespace perfmill::perfetto
