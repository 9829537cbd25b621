// The expected values are babeltrace2's text of what `perf data convert --all --to-ctf` 6.1 makes of the same files.

#include <gmock/gmock.h>

#include <algorithm>

#include "export/ctf_trace.hpp"
#include "support/files.hpp"

namespace perfmill::test {
namespace {

using testing::HasSubstr;

/// One event of a class, and the number of them all.
struct PerfsEvent {
  std::string name;
  std::ptrdiff_t count;
  std::uint64_t time;
  std::string payload;
};

/// Our payloads start with perf's.
void expect_like_perf(std::string_view recording, const std::vector<PerfsEvent>& expected) {
  const Trace trace = convert_and_read(recording, {.all_records = true});
  for (const PerfsEvent& wanted : expected) {
    EXPECT_EQ(std::ranges::count(trace.events, wanted.name, &TraceEvent::name), wanted.count) << wanted.name;
    std::string found;
    for (const TraceEvent& event : trace.events) {
      if (event.name == wanted.name && event.time == wanted.time) found += event.fields + "\n";
    }
    EXPECT_THAT(found, HasSubstr("{ " + wanted.payload + ", ")) << wanted.name;
  }
}

TEST(CtfLikePerf, OnX86) {
  const std::vector<PerfsEvent> expected = {
      {"cpu-clock/call-graph=fp,period=2000000/", 122, 227871864335,
       "perf_ip = 0x7F04B68BDACF, perf_tid = 1093, perf_pid = 1093, perf_id = 2346, perf_data_src = 128933429281, "
       "perf_callchain_size = 2, perf_callchain = [ [0] = 0xFFFFFFFFFFFFFE00, [1] = 0x7F04B68BDACF ]"},
      {"mem:0x404070", 13, 227862509249,
       "perf_ip = 0x40135A, perf_tid = 1095, perf_pid = 1093, perf_id = 2359, perf_data_src = 128933429281"},
      {"page-faults/period=5/", 17, 227851205478,
       "perf_ip = 0x4013CB, perf_tid = 1093, perf_pid = 1093, perf_id = 2354, perf_data_src = 128933429281"},
      {"perf_comm", 4, 227793406233, "pid = 1093, tid = 1096, comm = \"worker-2\""},
      {"perf_exit", 3, 227872375674, "pid = 1093, ppid = 1090, tid = 1093, ptid = 1090, time = 227872392806"},
      {"perf_fork", 2, 227782308879, "pid = 1093, ppid = 1093, tid = 1096, ptid = 1093, time = 227782320581"},
      {"perf_mmap", 6, 0,
       "pid = 4294967295, tid = 0, start = 0xFFFFFFFFC0428000, filename = "
       "\"/lib/modules/7.2.13+deb14-amd64/kernel/fs/9p/9p.ko\""},
      {"perf_mmap2", 39, 227861743263, "pid = 1093, tid = 1095, start = 0x7F04B5874000, filename = \"//anon\""},
      {"sched:sched_switch", 21, 227862866018,
       "perf_ip = 0xFFFFFFFF822B6DBC, perf_tid = 1095, perf_pid = 1093, perf_id = 2351, perf_period = 1, perf_data_src "
       "= 128933429281, common_type = 310, common_flags = 1, common_preempt_count = 3, common_pid = 1095, prev_comm = "
       "\"worker-1\", prev_pid = 1095, prev_prio = 120, prev_state = 1, next_comm = \"swapper/1\", next_pid = 0, "
       "next_prio = 120"},
  };
  expect_like_perf("x86_64-mixed-perf61.data", expected);
}

TEST(CtfLikePerf, OnABigEndianMachine) {
  const std::vector<PerfsEvent> expected = {
      {"cpu-clock/call-graph=fp,period=2000000/", 203, 227654099198,
       "perf_ip = 0x3FF98B9D008, perf_tid = 544, perf_pid = 544, perf_id = 449, perf_callchain_size = 2, "
       "perf_callchain = [ [0] = 0xFFFFFFFFFFFFFE00, [1] = 0x3FF98B9D008 ]"},
      {"perf_comm", 4, 227526108984, "pid = 548, tid = 548, comm = \"spin\""},
      {"perf_exit", 5, 227654820172, "pid = 544, ppid = 542, tid = 544, ptid = 542, time = 227654834549"},
      {"perf_fork", 4, 227489631444, "pid = 548, ppid = 548, tid = 549, ptid = 548, time = 227489645750"},
      {"perf_mmap", 6, 0,
       "pid = 4294967295, tid = 0, start = 0x3FF600DE400, filename = "
       "\"/lib/modules/7.2.13+deb14-s390x/kernel/fs/9p/9p.ko\""},
      {"perf_mmap2", 12, 227579177647,
       "pid = 548, tid = 548, start = 0x3FF8C280000, filename = \"/usr/lib/s390x-linux-gnu/libc.so.6\""},
      {"sched:sched_process_exec", 3, 227537044323,
       "perf_ip = 0x3FFE019CBB0, perf_tid = 548, perf_pid = 548, perf_id = 446, perf_period = 1, common_type = 228, "
       "common_flags = 2, common_preempt_count = 1, common_pid = 548, filename = \"/opt/w/spin\", pid = 548, old_pid = "
       "549"},
      {"sched:sched_switch", 41, 227638240310,
       "perf_ip = 0x3FFE019C898, perf_tid = 548, perf_pid = 548, perf_id = 444, perf_period = 1, common_type = 235, "
       "common_flags = 1, common_preempt_count = 3, common_pid = 548, prev_comm = \"spin\", prev_pid = 548, prev_prio "
       "= 120, prev_state = 1, next_comm = \"swapper/0\", next_pid = 0, next_prio = 120"},
  };
  expect_like_perf("s390x-mixed-perf61.data", expected);
}

TEST(CtfLikePerf, InItsEnvironment) {
  const TempDir trace;
  write_ctf(Recording::open(recording_path("x86_64-mixed-perf61.data")), trace.path());
  EXPECT_THAT(read_file(trace / "metadata"),
              HasSubstr("env {\n\thost = \"guest\";\n\tsysname = \"Linux\";\n\trelease = \"7.2.13+deb14-amd64\";\n"
                        "\tversion = \"6.1.187\";\n\tmachine = \"x86_64\";\n\tdomain = \"kernel\";\n"
                        "\ttracer_name = \"perf\";\n};"));
}

TEST(CtfLikePerf, BabeltraceReadsTheTraceOfEveryBundledRecording) {
  for (const std::string& name : all_recordings()) {
    SCOPED_TRACE(name);
    const TempDir directory;
    const CtfSummary summary =
        write_ctf(Recording::open(recording_path(name)), directory.path(), {.all_records = true});
    const Trace trace = read_trace(directory.path());
    EXPECT_EQ(trace.events.size(), summary.samples + summary.other_records);
    EXPECT_EQ(trace.discarded(), summary.statistics.loss.total);
  }
}

}  // namespace
}  // namespace perfmill::test
