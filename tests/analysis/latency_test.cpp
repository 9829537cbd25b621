#include "perfmill/latency.hpp"

#include <gmock/gmock.h>

#include <deque>
#include <nlohmann/json.hpp>
#include <sstream>

#include "analysis/latency/durations.hpp"
#include "analysis/made_trace.hpp"
#include "analysis/spans/wait_names.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/tasks.hpp"
#include "symbols/elf_support.hpp"

namespace perfmill::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

TEST(Durations, GivePercentilesWithinTheStatedError) {
  std::vector<std::uint64_t> values;
  analysis::Durations durations;
  for (std::uint64_t index = 1; index <= 10'000; ++index)
    durations.add(values.emplace_back(index * index * 7919 % 1'000'000'007));
  std::ranges::sort(values);
  for (const std::uint64_t percent : {1, 50, 99}) {
    const auto exact = static_cast<double>(values[percent * 100 - 1]);
    EXPECT_NEAR(static_cast<double>(durations.percentile(percent)), exact, 0.008 * exact);
  }
  EXPECT_EQ(durations.most(), values.back());
}

/// A recording with only SWITCH records.
class Switches : public testing::Test {
 protected:
  Switches() { builder.event({.flags = kContextSwitch, .ids = {1}}); }

  void add(std::int32_t tid, std::uint64_t time, std::uint16_t misc, std::uint32_t cpu = 0) {
    builder.kernel_record(PERF_RECORD_SWITCH, builder.encoder(), {.pid = tid, .tid = tid, .time = time, .cpu = cpu},
                          misc);
  }
  void sleep(std::int32_t tid, std::uint64_t from, std::uint64_t to, std::uint32_t cpu = 0) {
    add(tid, from, PERF_RECORD_MISC_SWITCH_OUT, cpu);
    add(tid, to, 0, cpu);
  }
  LatencyReport report(const Selection& selection = {}) const {
    const TempDir folder;
    return report_latency(Recordings(Recording::open(folder.write("perf.data", builder.build()))),
                          {{.selection = selection}});
  }
  static std::vector<std::pair<SpanKind, std::uint64_t>> totals(const LatencyReport& report) {
    std::vector<std::pair<SpanKind, std::uint64_t>> all;
    all.reserve(report.rows.size());
    for (const LatencyRow& row : report.rows) all.emplace_back(row.kind, row.total_ns);
    return all;
  }

  static constexpr std::uint64_t kContextSwitch = kAttrSampleIdAll | std::uint64_t{1} << 26;
  RecordingBuilder builder;
};

TEST_F(Switches, TellSleepFromWaitingForACpu) {
  sleep(1, 100, 400);
  add(1, 500, PERF_RECORD_MISC_SWITCH_OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
  add(1, 520, 0);
  add(1, 600, PERF_RECORD_MISC_SWITCH_OUT);
  EXPECT_THAT(totals(report()), ElementsAre(Pair(SpanKind::blocked, 300), Pair(SpanKind::runnable, 20)));
  EXPECT_THAT(report().unmeasured, ElementsAre(Pair(Pair(SpanKind::blocked, SpanGap::no_end), 1)));
  EXPECT_THAT(totals(report({.time = {510, 550}})), ElementsAre(Pair(SpanKind::runnable, 20)));
}

TEST_F(Switches, AreNotPairedAcrossALossThatIsToldLater) {
  sleep(2, 50, 100, 1);
  // It may have run on CPU 1 meanwhile.
  sleep(1, 200, 900);
  builder.kernel_record(PERF_RECORD_LOST, builder.encoder().u64(1).u64(2), {.time = 1000, .cpu = 1});
  sleep(1, 1100, 1107);
  EXPECT_THAT(totals(report()), ElementsAre(Pair(SpanKind::blocked, 57)));
  EXPECT_THAT(report().unmeasured, ElementsAre(Pair(Pair(SpanKind::blocked, SpanGap::loss), 1)));
  const Outcome piped = run_perfmill({"latency", "-"}, builder.build());
  EXPECT_THAT(piped.out + piped.err,
              testing::AnyOf(HasSubstr("across lost records"), HasSubstr("records may be missing")));
}

TEST_F(Switches, AreNotPairedAcrossDamage) {
  for (std::uint64_t time = 1000; time < 400'000; time += 1000) sleep(1, time, time + 10);
  const TempDir folder;
  // Of the holes, one starts with a thread's return and another with its leaving.
  for (const std::size_t shift : {0, 24, 48}) {
    std::string bytes = builder.build();
    bytes.replace(bytes.size() / 16 * 8 + shift, 1000, 1000, '\0');
    const std::string path = folder.write("damaged.data", bytes);
    const LatencyReport report = report_latency(Recordings(Recording::open(path)));
    EXPECT_EQ(report.rows.at(0).max_ns, 10U);
    EXPECT_GT(report.rows.at(0).count, 350U);
    run_perfmill({"repair", "-f", "-o", folder / "repaired.data", path});
    EXPECT_THAT(run_perfmill({"latency", folder / "repaired.data"}).err, HasSubstr("records may be missing"));
  }
}

TEST_F(Switches, AreNotPairedAcrossAReusedId) {
  add(7, 100, PERF_RECORD_MISC_SWITCH_OUT);
  builder.kernel_record(PERF_RECORD_FORK, builder.encoder().u32(7).u32(1).u32(7).u32(1).u64(500), {.time = 500});
  add(7, 900, 0);
  EXPECT_THAT(totals(report()), ElementsAre());
  EXPECT_THAT(report().unmeasured, ElementsAre(Pair(Pair(SpanKind::blocked, SpanGap::task_change), 1)));
}

TEST(Latency, AgreesWithPerfSchedTimehist) {
  const TempDir folder;
  const std::string path = folder / "perf.data";
  run_perfmill({"repair", "--for-perf", "6.1", "-o", path, recording_path("x86_64-sched.data")});
  // A line is of the end of a run: its time, CPU and thread, and in milliseconds the wait before.
  std::map<std::int32_t, double> expected;
  std::map<std::int32_t, double> last_seen;
  std::map<std::int32_t, bool> is_dead;
  for (const std::string& line : lines_of(run({"perf", "sched", "timehist", "--state", "-i", path}).out)) {
    const std::size_t name_end = line.rfind(']');
    if (line.find('[') == line.rfind('[') || name_end == std::string::npos) continue;
    const std::int32_t tid = std::stoi(line.substr(line.rfind('[') + 1));
    double wait = 0;
    double delay = 0;
    double ran = 0;
    std::istringstream(line.substr(name_end + 1)) >> wait >> delay >> ran;
    const bool dies = line.find_first_of("XZ", name_end) != std::string::npos;
    // perf 6.12 gives 0 for a thread's last wait, which the times of its runs still tell.
    if (dies && wait == 0 && last_seen.contains(tid)) wait = (std::stod(line) - last_seen[tid]) * 1e3 - ran;
    last_seen[tid] = std::stod(line);
    // perf goes on from a thread that died to the one that takes its id in an exec.
    const bool was_dead = std::exchange(is_dead[tid], dies);
    if (wait != 0 && !was_dead) expected[tid] += wait;
  }
  std::map<std::int32_t, double> waited;
  std::map<std::int32_t, bool> has_left;
  find_spans(Recordings(Recording::open(path)), {.running = true}, [&](const Span& span, const auto& /*run*/) {
    const std::int32_t tid = span.thread.tid;
    if (span.kind == SpanKind::blocked || span.name == "preempted") has_left[tid] = true;
    const bool is_listed = static_cast<double>(span.begin_ns + span.duration_ns) / 1e9 <= last_seen[tid];
    if (span.kind != SpanKind::running && has_left[tid] && is_listed)
      waited[tid] += static_cast<double>(span.duration_ns) / 1e6;
  });
  ASSERT_GE(expected.size(), 4U);
  for (const auto& [tid, time] : expected) EXPECT_NEAR(waited[tid], time, 0.05) << tid;
}

constexpr const char* kStalls = R"(
#include <pthread.h>
#include <unistd.h>
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER, queue = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t work = PTHREAD_COND_INITIALIZER;
volatile int is_held, is_wanted, is_done;
void flush_cache(void) {
  pthread_mutex_lock(&lock);
  for (is_held = 1; !is_wanted;) {}
  usleep(60000);
  pthread_mutex_unlock(&lock);
}
void* update_cache(void* none) {
  while (!is_held) {}
  is_wanted = 1;
  pthread_mutex_lock(&lock);
  pthread_mutex_unlock(&lock);
  return none;
}
void* await_work(void* none) {
  pthread_mutex_lock(&queue);
  while (!is_done) pthread_cond_wait(&work, &queue);
  pthread_mutex_unlock(&queue);
  return none;
}
int main(void) {
  pthread_t threads[5];
  for (int i = 1; i < 5; ++i) pthread_create(&threads[i], 0, await_work, 0);
  usleep(100000);
  pthread_create(&threads[0], 0, update_cache, 0);
  flush_cache();
  pthread_mutex_lock(&queue); is_done = 1; pthread_mutex_unlock(&queue);
  pthread_cond_broadcast(&work);
  for (int i = 0; i < 5; ++i) pthread_join(threads[i], 0);
})";

TEST(Latency, PutsAPlantedStallFirstWithItsWaker) {
  const TempDir folder;
  folder.write("stalls.c", kStalls);
  elf::shell(folder, "cc -g -pthread -o stalls stalls.c");
  const std::string data = folder / "perf.data";
  const Outcome recorder = run({"perf", "record", "-N", "-o", data, "--call-graph", "dwarf,2048", "--switch-events",
                                "-e", "sched:sched_switch,sched:sched_waking,cpu-clock", folder / "stalls"});
  if (recorder.status != 0) GTEST_SKIP() << "tracepoints cannot be recorded here: " << recorder.err;

  const json report = json::parse(run_perfmill({"latency", "--json", "--kind", "blocked", data}).out);
  // The machine may add waits in state D: for the disk, or in `clone` for a kernel mutex that another perf holds.
  const auto is_planted = [&](const json& wait) {
    return std::ranges::none_of(report.at("longest"), [&](const json& span) {
      return span.at("state") == "D" && span.at("name") == wait.at("name") && span.at("detail") == wait.at("detail");
    });
  };
  const auto first_planted = [&](const json& all) {
    const auto found = std::find_if(all.begin(), all.end(), is_planted);
    return found == all.end() ? json() : *found;
  };
  const json stall = first_planted(report.at("longest"));
  EXPECT_EQ(stall.at("name"), "update_cache");
  EXPECT_EQ(first_planted(report.at("rows")).at("name"), "update_cache");
  EXPECT_THAT(stall.at("stack").get<std::vector<std::string>>(), Contains("update_cache"));
  EXPECT_THAT(stall.at("waker").at("stack").get<std::vector<std::string>>(), Contains("flush_cache"));
  EXPECT_EQ(stall.at("waker").at("tid"), stall.at("pid"));
  EXPECT_THAT(run_perfmill({"latency", "--histogram", data}).out,
              testing::ContainsRegex("Idle.*await_work \\(condition\\).*#"));

  // The profiles have the same time.
  std::uint64_t waited = 0;
  const json all = json::parse(run_perfmill({"latency", "--json", data}).out);
  for (const json& row : all.at("rows")) waited += row.at("total_ns").get<std::uint64_t>();
  const auto period_of = [&](const std::string& event) {
    const json events = json::parse(run_perfmill({"report", "--json", "--event", event, data}).out).at("events");
    return events.empty() ? 0 : events.at(0).at("period").get<std::uint64_t>();
  };
  EXPECT_EQ(period_of("off-cpu"), waited);
  EXPECT_EQ(period_of("wall-clock"), waited + period_of("cpu-clock"));
  EXPECT_THAT(run_perfmill({"report", "--event", "off-cpu", data}).out,
              testing::ContainsRegex(" ms +[0-9]+ +stalls +update_cache"));
  EXPECT_THAT(run_perfmill({"convert", "--to-folded", "-", "--event", "off-cpu", data}).out,
              HasSubstr(";update_cache;"));
}

TEST(Latency, DoesNotGuessAtAWaitWhoseStackWasThinnedAway) {
  constexpr std::uint64_t kSecond = 1'000'000'000;
  RecordingBuilder builder;
  builder.event({.name = "context-switches",
                 .type = PERF_TYPE_SOFTWARE,
                 .config = PERF_COUNT_SW_CONTEXT_SWITCHES,
                 .sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN,
                 .flags = kAttrSampleIdAll | kAttrFreq | std::uint64_t{1} << 26,
                 .ids = {1}});
  builder.sample(0, {.pid = 1, .tid = 1, .time = 99, .period = 1, .callchain = {PERF_CONTEXT_USER, 0x1000}});
  // The second wait has no sample, and is long enough to pass for idle.
  for (const std::uint64_t time : {std::uint64_t{100}, std::uint64_t{200}, std::uint64_t{300}, kSecond}) {
    builder.kernel_record(PERF_RECORD_SWITCH, builder.encoder(), {.pid = 1, .tid = 1, .time = time},
                          time == 100 || time == 300 ? PERF_RECORD_MISC_SWITCH_OUT : 0);
  }
  const TempDir folder;
  const std::string path = folder.write("perf.data", builder.build());
  const LatencyReport report = report_latency(Recordings(Recording::open(path)));
  ASSERT_EQ(report.longest.size(), 2U);
  EXPECT_EQ(report.longest[0].duration_ns, kSecond - 300);
  EXPECT_FALSE(report.longest[0].is_idle);
  EXPECT_THAT(report.longest[0].thread.stack, ElementsAre());
  for (std::vector<std::string> command : {std::vector<std::string>{"latency"},
                                           {"report", "--event", "off-cpu"},
                                           {"flamegraph", "-o", "-"},
                                           {"convert", "--to-firefox", "-"},
                                           {"convert", "--to-perfetto", "-"}}) {
    command.insert(command.end(), {"-i", path});
    EXPECT_THAT(run_perfmill(command).err, HasSubstr("context-switches did not record every hit")) << command[0];
  }
  EXPECT_THAT(run_perfmill({"doctor", path}).out, HasSubstr("thinned_events: context-switches did not"));
}

// The main thread waits 200 times, and only another thread ends those waits.
constexpr const char* kTurns = R"(
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>
sem_t turn;
void* give(void* none) { for (int i = 0; i < 200; ++i) { usleep(200); sem_post(&turn); } return none; }
int main(void) {
  pthread_t other;
  sem_init(&turn, 0, 0);
  pthread_create(&other, 0, give, 0);
  for (int i = 0; i < 200; ++i) sem_wait(&turn);
})";

TEST(Latency, CallsNoWaitIdleForWantOfAThinnedWakeUp) {
  const TempDir folder;
  folder.write("turns.c", kTurns);
  elf::shell(folder, "cc -pthread -o turns turns.c");
  const std::string data = folder / "perf.data";
  const Outcome recorder = run({"perf", "record", "-N", "-o", data, "-F", "9", "-g", "--switch-events", "-e",
                                "sched:sched_switch,sched:sched_waking", folder / "turns"});
  if (recorder.status != 0) GTEST_SKIP() << "tracepoints cannot be recorded here: " << recorder.err;
  std::size_t without_stack = 0;
  find_spans(Recordings(Recording::open(data)), {}, [&](const Span& span, const auto& /*run*/) {
    if (span.kind != SpanKind::blocked || span.thread.tid != span.thread.pid) return;
    without_stack += span.thread.stack.addresses.empty() ? 1 : 0;
    EXPECT_FALSE(span.is_idle && !span.waker);
  });
  EXPECT_GT(without_stack, 0U);
  EXPECT_THAT(run_perfmill({"latency", data}).err,
              HasSubstr("sched:sched_switch, sched:sched_waking did not record every hit"));
}

/// The name and reason of a wait at that stack, which is innermost first.
std::string wait_at(const std::vector<std::pair<std::string, std::string>>& stack) {
  std::deque<Binary> binaries;
  std::deque<Frame> frames;
  std::deque<Site> sites;
  std::vector<SiteAddress> addresses;
  for (const auto& [binary, function] : stack) {
    binaries.push_back({.kind = binary == "jit" ? BinaryKind::jit : BinaryKind::file, .name = binary});
    frames.push_back({.function = function});
    sites.push_back({.id = static_cast<SiteId>(sites.size()),
                     .binary = &binaries.back(),
                     .cpu_mode = CpuMode::user,
                     .symbol = function,
                     .frames = {&frames.back(), 1}});
    addresses.push_back({.site = &sites.back()});
  }
  analysis::WaitNames names;
  const analysis::WaitName name = names.of({.addresses = addresses});
  return std::string(name.function) + " (" + std::string(name.reason) + ")";
}

// The stacks are shortened from recordings of Python 3.13, OpenJDK 17, Node.js and Go.
TEST(Latency, NamesAWaitAfterTheProgramRatherThanItsRuntime) {
  const std::pair<std::string, std::string> futex("libc.so.6", "__futex_abstimed_wait_common");
  const std::pair<std::string, std::string> condition("libc.so.6", "pthread_cond_wait");
  const std::pair<std::string, std::string> acquire("libpython3.13.so.1.0", "PyThread_acquire_lock_timed");
  EXPECT_EQ(wait_at({futex, acquire, {"jit", "py::work:/app/lock.py"}, {"jit", "py::<module>:/app/lock.py"}}),
            "py::work:/app/lock.py (futex)");
  EXPECT_EQ(wait_at({futex,
                     acquire,
                     {"jit", "py::Condition.wait:/usr/lib/python3.13/threading.py"},
                     {"jit", "py::take:/usr/lib/python3.13/site-packages/app.py"}}),
            "py::take:/usr/lib/python3.13/site-packages/app.py (condition)");
  EXPECT_EQ(wait_at({futex, acquire, {"python3.13", "_start"}}), "PyThread_acquire_lock_timed (futex)");
  EXPECT_EQ(wait_at({condition,
                     {"libjvm.so", "os::PlatformEvent::park(long)"},
                     {"libjvm.so", "ObjectMonitor::enter(JavaThread*)"},
                     {"jit", "Interpreter"},
                     {"jit", "void W.book(int)"}}),
            "void W.book(int) (lock)");
  EXPECT_EQ(wait_at({condition,
                     {"libjvm.so", "Unsafe_Park"},
                     {"jit", "void java.util.concurrent.locks.ReentrantLock.lock()"},
                     {"jit", "java.lang.String W.name()"}}),
            "java.lang.String W.name() (lock)");
  EXPECT_EQ(wait_at({{"libc.so.6", "epoll_pwait"},
                     {"node", "uv__io_poll"},
                     {"jit", "JS:~execSync node:child_process:954:18"},
                     {"jit", "JS:~child /app/w.js:1:106"}}),
            "JS:~child /app/w.js:1:106 (poll)");
  EXPECT_EQ(wait_at({{"app", "runtime.futex.abi0"},
                     {"app", "runtime.notesleep"},
                     {"app", "runtime.mPark"},
                     {"app", "runtime.stopm"},
                     {"app", "runtime.findRunnable"},
                     {"app", "runtime.mcall"}}),
            "runtime.findRunnable (condition)");
  EXPECT_EQ(wait_at({{"app", "syscall.read"},
                     {"app", "internal/poll.(*FD).Read"},
                     {"app", "os.(*File).Read"},
                     {"app", "main.load"}}),
            "main.load ()");
}

TEST(Latency, TakesNoContentionForAnAnswer) {
  const TempDir folder;
  const auto latency_of = [&](const std::vector<MadeTrace::Tracepoint>& tracepoints) {
    return run_perfmill(
        {"latency", "--kind", "lock", folder.write("perf.data", MadeTrace("x86_64", tracepoints).bytes())});
  };
  const Outcome calm = latency_of({{"lock", "contention_begin", {}}, {"lock", "contention_end", {}}});
  EXPECT_EQ(calm.status, 0);
  EXPECT_THAT(calm.err, testing::AllOf(HasSubstr("show none"), testing::Not(HasSubstr("perf record"))));
  EXPECT_THAT(latency_of({{"lock", "contention_begin", {}}}).err, HasSubstr("lock:contention_end -- COMMAND"));
}

TEST(Latency, TakesTheWaitsOfPerfsOwnOffCpuSamples) {
  const std::string path = recording_path("x86_64-off-cpu.data");
  std::uint64_t total = 0;
  for (const LatencyRow& row : report_latency(Recordings(Recording::open(path))).rows) total += row.total_ns;
  std::uint64_t periods = 0;
  for (const std::string& line : lines_of(run_perfmill({"script", "--event", "offcpu-time", "-F", "period", path}).out))
    periods += std::stoull(line);
  EXPECT_EQ(total, periods);
}

TEST(Latency, SaysHowToRecord) {
  const Outcome outcome = run_perfmill({"latency", recording_path("x86_64-callgraph-fp.data")});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("--switch-events -e sched:sched_switch,sched:sched_waking"));
  for (const std::string command : {"sched", "trace", "lock"})
    EXPECT_THAT(run_perfmill({command}).err, HasSubstr("perfmill latency"));
}

}  // namespace
}  // namespace perfmill::test
