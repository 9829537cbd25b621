#include <csignal>

#include "analysis/made_trace.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;

constexpr std::size_t kSysEnter = 0;
constexpr std::size_t kSysExit = 1;
constexpr std::uint64_t kWideVdso = 0x7fff00000000;
constexpr std::uint64_t kNarrowVdso = 0xf7f00000;

MadeTrace syscall_trace(const std::string& machine = "x86_64", std::uint64_t vdso = kWideVdso) {
  MadeTrace trace(machine, {{"raw_syscalls", "sys_enter", {"long id"}},
                            {"raw_syscalls", "sys_exit", {"long id", "long ret"}},
                            {"syscalls", "sys_enter_futex", {"long __syscall_nr", "long uaddr", "long op"}},
                            {"syscalls", "sys_exit_futex", {"long __syscall_nr", "long ret"}}});
  if (vdso != 0) trace.vdso(1, vdso);
  return trace;
}

FoundSpans::One one_syscall(const std::string& machine, std::uint64_t vdso, std::int64_t number,
                            std::int64_t result = 0) {
  return syscall_trace(machine, vdso)
      .hit(10, kSysEnter, {number})
      .hit(20, kSysExit, {number, result})
      .spans(SpanKind::syscall)
      .all.at(0);
}

TEST(SyscallSpans, AreNamedForTheAbiOfTheProcess) {
  EXPECT_EQ(one_syscall("x86_64", kWideVdso, 3).name, "close");
  EXPECT_EQ(one_syscall("x86_64", kNarrowVdso, 3).name, "read");
  EXPECT_EQ(one_syscall("x86_64", kNarrowVdso, 0x40000000 + 514).name, "ioctl");
  EXPECT_EQ(one_syscall("aarch64", kWideVdso, 63).name, "read");
  EXPECT_EQ(one_syscall("aarch64", kNarrowVdso, 0xf0005).name, "set_tls");
  EXPECT_EQ(one_syscall("riscv64", kWideVdso, 259).name, "riscv_flush_icache");
  EXPECT_EQ(one_syscall("s390x", kWideVdso, 238).name, "futex");
  EXPECT_EQ(one_syscall("ppc64le", kWideVdso, 221).name, "futex");
  EXPECT_EQ(one_syscall("x86_64", 0, 3).name, "syscall_3");
  EXPECT_EQ(one_syscall("x86_64", kWideVdso, 400).name, "syscall_400");
  EXPECT_EQ(one_syscall("mips64", kWideVdso, 3).name, "syscall_3");
}

TEST(SyscallSpans, NameErrorsAndIdleCalls) {
  EXPECT_EQ(one_syscall("x86_64", kWideVdso, 0, -110).error, "ETIMEDOUT");
  EXPECT_EQ(one_syscall("x86_64", kWideVdso, 0, -516).error, "ERESTART_RESTARTBLOCK");
  EXPECT_EQ(one_syscall("x86_64", kWideVdso, 0, -4096).error, "");
  EXPECT_EQ(one_syscall("mips64", kWideVdso, 0, -110).error, "errno_110");
  EXPECT_TRUE(one_syscall("x86_64", kWideVdso, 232).is_idle);
  EXPECT_FALSE(one_syscall("x86_64", kWideVdso, 74).is_idle);
}

TEST(SyscallSpans, CountACallOnceThoughTwoEventsTellOfIt) {
  MadeTrace trace = syscall_trace();
  trace.hit(10, 2, {202, 0x5000, 128 + 9})
      .hit(11, kSysEnter, {202})
      .hit(30, 3, {202, -11})
      .hit(31, kSysExit, {202, -11});
  trace.hit(40, kSysEnter, {15}).hit(45, kSysExit, {-1, -4});
  const FoundSpans found = trace.spans(SpanKind::syscall);
  EXPECT_THAT(found.lines, ElementsAre("futex wait_bitset 10+20 EAGAIN", "rt_sigreturn 40+5"));
  EXPECT_EQ(found.all.at(0).address, 0x5000U);
  EXPECT_EQ(found.gaps, "");
}

TEST(SyscallSpans, FollowAnExecByAnotherThreadIntoAnotherAbi) {
  MadeTrace trace = syscall_trace();
  trace.hit(5, kSysEnter, {0}).in({.tid = 2, .pid = 1}).hit(10, kSysEnter, {59});
  trace.in({}).task(15, PERF_RECORD_EXIT).exec(20).vdso(21, kNarrowVdso).hit(30, kSysExit, {11, 0});
  trace.hit(40, kSysEnter, {4}).hit(42, kSysExit, {4, 1}).hit(50, kSysEnter, {252}).task(51, PERF_RECORD_EXIT);
  const FoundSpans found = trace.spans(SpanKind::syscall);
  EXPECT_THAT(found.lines, ElementsAre("execve 10+20", "write 40+2"));
  EXPECT_EQ(found.gaps, "task_change=1");
}

TEST(SyscallSpans, TakeTheAbiFromTheParentButNotFromTheProgramBefore) {
  MadeTrace trace = syscall_trace();
  trace.exec(2).vdso(3, kNarrowVdso).in({.tid = 7}).task(4, PERF_RECORD_FORK);
  trace.hit(10, kSysEnter, {4}).hit(12, kSysExit, {4, 1}).exec(20).hit(30, kSysEnter, {4}).hit(32, kSysExit, {4, 1});
  EXPECT_THAT(trace.spans(SpanKind::syscall).lines, ElementsAre("write 10+2", "syscall_4 30+2"));
}

TEST(SyscallSpans, TakeTheAbiOfARunningProcessFromTheMappingsThatPerfLists) {
  MadeTrace trace = syscall_trace("x86_64", 0);
  trace.vdso(0, kNarrowVdso).hit(10, kSysEnter, {4}).hit(12, kSysExit, {4, 1});
  EXPECT_THAT(trace.spans(SpanKind::syscall).lines, ElementsAre("write 10+2"));
}

TEST(SyscallSpans, NeverPairAcrossLossReuseOrSampling) {
  MadeTrace trace = syscall_trace();
  trace.hit(10, kSysEnter, {0}).lose(20).hit(30, kSysExit, {0, 0});
  trace.in({.tid = 7}).hit(40, kSysEnter, {56}).task(45, PERF_RECORD_FORK).hit(50, kSysExit, {56, 0});
  trace.in({.period = 2}).hit(60, kSysEnter, {0}).hit(70, kSysExit, {0, 0});
  const FoundSpans found = trace.spans(SpanKind::syscall);
  EXPECT_THAT(found.lines, ElementsAre());
  EXPECT_EQ(found.gaps, "no_begin=1 loss=1 task_change=1 sampled=1");
}

// These have the kernel's own event for openat beside raw_syscalls.
TEST(SyscallSpans, AgreeWithTheKernelsNameOnEachArchitecture) {
  for (const char* name :
       {"x86_64-tp-wide.data", "i386-tracepoints.data", "armhf-tracepoints.data", "s390x-tracepoints.data"}) {
    const Pass pass(open_bundled(name));
    const auto is_openat = [](const Sample& sample) { return sample.event().name() == "syscalls:sys_exit_openat"; };
    const FoundSpans found(open_bundled(name), SpanKind::syscall);
    EXPECT_GT(std::ranges::count_if(pass.samples, is_openat), 0) << name;
    EXPECT_EQ(std::ranges::count(found.all, "openat", &FoundSpans::One::name),
              std::ranges::count_if(pass.samples, is_openat))
        << name;
    for (const FoundSpans::One& one : found.all) EXPECT_FALSE(one.name.starts_with("syscall_")) << name << one.name;
    // Only the exec that started the recording lacks its entry.
    EXPECT_THAT(found.gaps, testing::AnyOf("", "no_begin=1")) << name;
  }
}

TEST(SyscallSpans, AgreeWithAProgramAndWithPerfTrace) {
  const TempDir directory;
  if (!perf_can_record(directory, "raw_syscalls:*")) GTEST_SKIP() << "perf cannot record system calls here";
  const std::string source = directory.write("calls.c", R"(
    #include <linux/futex.h>
    #include <stdio.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    int main(void) {
      static int word;
      for (int i = 0; i < 100; ++i) syscall(SYS_getppid);
      for (int i = 0; i < 7; ++i) syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 1, 0);
      printf("%lu", (unsigned long)&word);
    })");
  ASSERT_EQ(run({"gcc", source, "-o", directory / "calls"}).status, 0);
  const std::string data = directory / "perf.data";
  const Outcome recorded = run({"perf", "record", "-N", "-B", "-o", data, "-e", "raw_syscalls:*", directory / "calls"});
  ASSERT_EQ(recorded.status, 0) << recorded.err;

  struct Sum {
    std::uint64_t calls = 0, errors = 0, nanoseconds = 0;
  };
  std::map<std::string, Sum> sums;
  for (const FoundSpans::One& one : FoundSpans(Recording::open(data), SpanKind::syscall).all) {
    Sum& sum = sums[one.name];
    sum = {sum.calls + 1, sum.errors + (one.error.empty() ? 0 : 1), sum.nanoseconds + one.duration};
    if (one.name != "futex") continue;
    EXPECT_EQ(one.address, std::stoull(recorded.out));
    EXPECT_EQ(one.detail + ' ' + one.error, "wait EAGAIN");
  }
  EXPECT_EQ(sums["getppid"].calls, 100U);
  EXPECT_EQ(sums["futex"].calls, 7U);

  const Outcome perf = run({"perf", "trace", "-i", data, "-s"});
  if (perf.status == 128 + SIGSEGV) GTEST_SKIP() << "perf trace -i crashes, as that of perf 6.12 does";
  std::size_t rows = 0;
  for (const std::string& line : lines_of(perf.out + perf.err)) {
    const std::vector<std::string> words = words_in(line);
    // perf counts the exec whose entry came before the recording.
    if (words.size() != 8 || !line.ends_with('%') || words[0] == "execve") continue;
    ++rows;
    EXPECT_EQ(sums[words[0]].calls, std::stoull(words[1])) << line;
    EXPECT_EQ(sums[words[0]].errors, std::stoull(words[2])) << line;
    EXPECT_NEAR(static_cast<double>(sums[words[0]].nanoseconds) / 1e6, std::stod(words[3]), 0.00051) << line;
  }
  EXPECT_EQ(rows, sums.size());
}

TEST(SyscallSpans, NameTheCallsOfA32BitProgram) {
  const TempDir directory;
  const std::string source = directory.write(
      "narrow.s", ".globl _start\n_start: mov $20, %eax; int $0x80; mov $1, %eax; xor %ebx, %ebx; int $0x80\n");
  if (!perf_can_record(directory, "raw_syscalls:*") ||
      run({"sh", "-c", R"(gcc -m32 -nostdlib -static "$0" -o "$1" && "$1")", source, directory / "narrow"}).status != 0)
    GTEST_SKIP() << "no i386 program can be recorded here";
  const std::string data = directory / "perf.data";
  ASSERT_EQ(run({"perf", "record", "-N", "-B", "-o", data, "-e", "raw_syscalls:*", "env", directory / "narrow"}).status,
            0);
  const FoundSpans found(Recording::open(data), SpanKind::syscall);
  ASSERT_GT(found.all.size(), 2U);
  EXPECT_EQ(found.all[found.all.size() - 2].name, "execve");
  EXPECT_EQ(found.all.back().name, "getpid");
}

}  // namespace
}  // namespace perfmill::test
