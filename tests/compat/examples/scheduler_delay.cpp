// Tells how long each thread waited for a CPU, after a wake-up or a preemption: scheduler_delay FILE
// Record with: perf sched record COMMAND
#include <algorithm>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "perfmill/kernel_records.hpp"
#include "perfmill/output.hpp"
#include "perfmill/recording.hpp"
#include "perfmill/sample.hpp"
#include "perfmill/statistics.hpp"

struct Thread {
  std::string name;
  bool is_running = false;
  std::optional<std::uint64_t> ready_since;
  std::uint64_t delays = 0;
  std::uint64_t total_ns = 0;
  std::uint64_t longest_ns = 0;
};
using Threads = std::map<std::int64_t, Thread>;

perfmill::TracepointValue field(const perfmill::Sample& sample, const std::string& name) {
  if (const auto value = sample.field(name)) return *value;
  throw perfmill::Error(perfmill::ErrorCode::unsupported, std::string(sample.event().name()) + " has no field " + name);
}

// A thread may be woken while it still runs, and again while it waits.
void wake(Threads& threads, const perfmill::Sample& sample) {
  Thread& thread = threads[field(sample, "pid").as_signed()];
  if (!thread.is_running && !thread.ready_since) thread.ready_since = sample.time();
}

void switch_out(Threads& threads, const perfmill::Sample& sample) {
  Thread& thread = threads[field(sample, "prev_pid").as_signed()];
  thread.name = field(sample, "prev_comm").as_string();
  thread.is_running = false;
  // The low byte holds the reasons to sleep. A thread without one could have run on.
  const bool is_ready = (field(sample, "prev_state").as_unsigned() & 0xffU) == 0;
  thread.ready_since = is_ready ? sample.time() : std::nullopt;
}

void switch_in(Threads& threads, const perfmill::Sample& sample) {
  Thread& thread = threads[field(sample, "next_pid").as_signed()];
  thread.name = field(sample, "next_comm").as_string();
  thread.is_running = true;
  const auto since = std::exchange(thread.ready_since, std::nullopt);
  const auto now = sample.time();
  if (!since || !now || *now < *since) return;
  ++thread.delays;
  thread.total_ns += *now - *since;
  thread.longest_ns = std::max(thread.longest_ns, *now - *since);
}

// What was lost may have ended any wait that is open, so none of them is measured.
void forget_states(Threads& threads) {
  for (auto& [tid, thread] : threads) {
    thread.is_running = false;
    thread.ready_since.reset();
  }
}

void print(const Threads& threads) {
  std::cout << "    tid  delays     mean ns      max ns  name\n";
  for (const auto& [tid, thread] : threads) {
    if (tid == 0 || thread.delays == 0) continue;  // The idle task waits for nothing.
    std::cout << std::setw(7) << tid << std::setw(8) << thread.delays << std::setw(12)
              << thread.total_ns / thread.delays << ' ' << std::setw(11) << thread.longest_ns << "  "
              << perfmill::printable(thread.name) << '\n';
  }
}

int main(int argc, char** argv) try {
  const auto recording = perfmill::Recording::open(argc > 1 ? argv[1] : "perf.data");
  if (!recording.find_event("sched:sched_switch")) {
    std::cerr << "there is no sched:sched_switch event: record with perf sched record\n";
    return 1;
  }
  Threads threads;
  perfmill::StatisticsCollector statistics(recording);

  perfmill::Reader reader = recording.records(perfmill::Order::time);
  for (perfmill::Batch batch; reader.next(batch);) {
    statistics.add(batch);
    for (const perfmill::Record& record : batch) {
      if (record.is<perfmill::Lost>()) forget_states(threads);
      const auto sample = record.as<perfmill::Sample>();
      if (!sample) continue;
      const std::string_view event = sample->event().name();
      if (event == "sched:sched_switch") {
        switch_out(threads, *sample);
        switch_in(threads, *sample);
      } else if (event == "sched:sched_waking" || event.starts_with("sched:sched_wakeup")) {
        wake(threads, *sample);
      }
    }
  }

  print(threads);
  const perfmill::Loss loss = statistics.result().loss;
  if (loss.total != 0) std::cerr << loss.total << " records were lost, so delays may be missing or too long\n";
  if (!loss.is_exact) std::cerr << "more may be lost: " << loss.doubt << '\n';
  if (reader.late_records() != 0) std::cerr << reader.late_records() << " records came out of order\n";
  for (const perfmill::Damage& damage : recording.damage()) std::cerr << damage.message << '\n';
} catch (const perfmill::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
