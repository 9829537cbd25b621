#include "analysis/made_trace.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;

TEST(LockSpans, NestAndKeepTheFirstBeginOfAMutex) {
  MadeTrace trace("x86_64", {{"lock", "contention_begin", {"long lock_addr", "long flags"}},
                             {"lock", "contention_end", {"long lock_addr", "long ret"}}});
  trace.hit(10, 0, {0x100, 33})
      .hit(12, 0, {0x108, 1})
      .hit(15, 1, {0x108, 0})
      .hit(20, 0, {0x100, 32})
      .hit(50, 1, {0x100, -4});
  // The idle tasks of two CPUs share a tid.
  trace.in({.tid = 0}).hit(60, 0, {0x200, 1}).in({.tid = 0, .cpu = 1}).hit(61, 0, {0x200, 1}).hit(63, 1, {0x200, 0});
  trace.in({.tid = 0}).hit(70, 1, {0x200, 0}).in({}).hit(80, 0, {0x300, 2}).exec(85).hit(90, 1, {0x300, 0});
  const FoundSpans found = trace.spans(SpanKind::lock);
  EXPECT_THAT(found.lines, ElementsAre(" spinlock 12+3", " mutex 10+40 EINTR", " spinlock 61+2", " spinlock 60+10"));
  EXPECT_EQ(found.all.at(1).address, 0x100U);
  EXPECT_EQ(found.gaps, "no_begin=1 task_change=1");
}

TEST(LockSpans, AgreeWithPerfLockContention) {
  const TempDir directory;
  if (!perf_can_record(directory, "lock:contention_*")) GTEST_SKIP() << "perf cannot record contention here";
  const std::string data = directory / "perf.data";
  ASSERT_EQ(run({"perf", "record", "-N", "-m", "8M", "-g", "-o", data, "-e", "lock:contention_*", "perf", "bench",
                 "sched", "messaging", "-t", "-g", "1", "-l", "30"})
                .status,
            0);
  const FoundSpans found(Recording::open(data), SpanKind::lock);
  if (found.all.empty()) GTEST_SKIP() << "no lock was contended";
  double nanoseconds = 0;
  for (const FoundSpans::One& one : found.all) {
    nanoseconds += static_cast<double>(one.duration);
    EXPECT_THAT(one.name, testing::Not(testing::ContainsRegex("spin_lock|contention|^_*mutex_lock|rwsem_down")));
  }

  const std::map<std::string, double> units{{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
  const Outcome perf = run({"perf", "lock", "contention", "-i", data});
  std::size_t count = 0;
  double total = 0;
  for (const std::string& line : lines_of(perf.out + perf.err)) {
    const std::vector<std::string> words = words_in(line);
    if (words.size() < 8 || !units.contains(words[2])) continue;
    count += std::stoull(words[0]);
    total += std::stod(words[1]) * units.at(words[2]);
  }
  EXPECT_EQ(found.all.size(), count) << found.gaps;
  EXPECT_NEAR(nanoseconds, total, total / 200);  // perf prints three digits or more.
}

TEST(BlockIoSpans, RunFromTheFirstIssueToTheLastSector) {
  const std::vector<std::string> fields{"long dev", "long sector", "long nr_sector", "char rwbs[8]", "long error"};
  MadeTrace trace("x86_64", {{"block", "block_rq_insert", fields},
                             {"block", "block_rq_issue", fields},
                             {"block", "block_rq_requeue", fields},
                             {"block", "block_rq_complete", fields}});
  enum Step : std::uint8_t { insert, issue, requeue, complete };
  const auto step = [&trace](std::uint64_t time, Step what, std::int64_t sector, std::int64_t count, const char* rwbs,
                             std::int64_t error = 0) {
    trace.hit(time, what, {(259 << 20) + 3, sector, count, MadeTrace::text(rwbs), error});
  };
  step(5, insert, 800, 16, "RA");
  trace.in({.tid = 9});
  step(10, issue, 800, 16, "RA");
  step(12, requeue, 800, 16, "RA");
  step(13, insert, 800, 16, "RA");
  step(14, issue, 800, 16, "RA");
  step(15, issue, 800, 8, "FWFS");
  step(20, complete, 800, 8, "RA");
  step(30, complete, 808, 8, "RA");
  step(35, complete, 800, 8, "WFS", -5);
  step(40, issue, 0, 0, "FF");
  step(47, complete, -1, 0, "FF");
  step(48, complete, 800, 0, "WFS");
  step(50, issue, 64, 8, "D");
  step(60, complete, 72, 8, "R");
  const FoundSpans found = trace.spans(SpanKind::block_io);
  EXPECT_THAT(found.lines, ElementsAre("259:3 read 10+20", "259:3 write 15+20 EIO", "259:3 flush 40+7"));
  EXPECT_EQ(found.all.at(0).tid, 1);
  EXPECT_EQ(found.gaps, "no_begin=1 no_end=1");
}

TEST(IrqSpans, NestOnEachCpu) {
  MadeTrace trace("x86_64", {{"irq", "irq_handler_entry", {"long irq", "char name[8]"}},
                             {"irq", "irq_handler_exit", {"long irq"}},
                             {"irq", "softirq_entry", {"long vec"}},
                             {"irq", "softirq_exit", {"long vec"}},
                             {"irq_vectors", "local_timer_entry", {"long vector"}},
                             {"irq_vectors", "local_timer_exit", {"long vector"}}});
  trace.hit(10, 2, {3}).hit(12, 0, {3, MadeTrace::text("eth0")}).in({.tid = 2, .cpu = 1}).hit(13, 2, {3});
  trace.in({}).hit(15, 1, {3}).hit(16, 4, {236}).hit(18, 5, {236}).hit(20, 3, {3}).hit(25, 3, {9});
  trace.in({.tid = 2, .cpu = 1}).hit(30, 3, {3}).in({.period = 5}).hit(40, 2, {1}).hit(41, 3, {1});
  const FoundSpans found = trace.spans(SpanKind::irq);
  EXPECT_THAT(found.lines,
              ElementsAre("eth0 hard 12+3", "local_timer hard 16+2", "NET_RX soft 10+10", "NET_RX soft 13+17"));
  EXPECT_EQ(found.gaps, "no_begin=1 sampled=1");
}

MadeTrace probe_trace() {
  return {"x86_64",
          {{"probe", "f", {"long __probe_ip"}},
           {"probe", "f__return", {"long __probe_func"}},
           {"kprobes", "p_g_0", {"long __probe_ip"}},
           {"kprobes", "r_g_0", {"long __probe_func"}},
           {"probe", "mark", {"long __probe_ip"}}}};
}

TEST(ProbeSpans, FollowRecursionAndJumps) {
  MadeTrace trace = probe_trace();
  trace.hit(10, 0, {0x104}).hit(11, 4, {0x110}).hit(12, 0, {0x104}).hit(13, 2, {0x200}).hit(15, 3, {0x200});
  trace.hit(16, 2, {0x200}).hit(20, 1, {0x100}).hit(30, 1, {0x100});
  const FoundSpans found = trace.spans(SpanKind::probe);
  EXPECT_THAT(found.lines, ElementsAre("p_g_0 13+2", "f 12+8", "f 10+20"));
  EXPECT_EQ(found.gaps, "no_end=1");
}

TEST(ProbeSpans, KnowThatOnly64UserReturnsAreWatched) {
  MadeTrace trace = probe_trace();
  trace.in({.mode = PERF_RECORD_MISC_USER});
  for (std::uint64_t depth = 1; depth <= 70; ++depth) trace.hit(depth, 0, {0x100});
  for (std::uint64_t depth = 64; depth >= 1; --depth) trace.hit(200 - depth, 1, {0x100});
  const FoundSpans found = trace.spans(SpanKind::probe);
  ASSERT_EQ(found.lines.size(), 64U);
  EXPECT_EQ(found.lines.front(), "f 64+72");
  EXPECT_EQ(found.lines.back(), "f 1+198");
  EXPECT_EQ(found.gaps, "no_end=6");
}

TEST(ProbeSpans, GiveUpTheOutermostOfTooManyCalls) {
  MadeTrace trace = probe_trace();
  for (std::uint64_t depth = 1; depth <= 1025; ++depth) trace.hit(depth, 0, {0x100});
  for (std::uint64_t depth = 1025; depth >= 1; --depth) trace.hit(3000 - depth, 1, {0x100});
  const FoundSpans found = trace.spans(SpanKind::probe);
  EXPECT_EQ(found.lines.back(), "f 513+1974");
  EXPECT_EQ(found.gaps, "no_begin=512 no_end=512");
}

// Its kprobes are named `open` and `open_ret`.
TEST(ProbeSpans, PairRealProbesByNameOrAddress) {
  std::map<std::string, int> returns;
  const Pass pass(open_bundled("x86_64-probes.data"));
  for (const Sample& sample : pass.samples) ++returns[std::string(sample.event().name())];
  const FoundSpans found(open_bundled("x86_64-probes.data"), SpanKind::probe);
  EXPECT_EQ(std::ranges::count(found.all, "open", &FoundSpans::One::name), returns.at("probe:open_ret"));
  EXPECT_EQ(std::ranges::count(found.all, "probe_me", &FoundSpans::One::name),
            returns.at("probe_spin:probe_me__return"));
  EXPECT_EQ(found.gaps, "");
}

}  // namespace
}  // namespace perfmill::test
