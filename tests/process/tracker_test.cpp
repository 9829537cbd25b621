#include <gmock/gmock.h>

#include <functional>
#include <map>

#include "perfmill/process.hpp"
#include "perfmill/report.hpp"
#include "support/process.hpp"
#include "support/reading.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::Pair;

void for_each_sample(const Recording& recording, const std::function<void(const Sample&, const ThreadState&)>& visit) {
  ProcessTracker tracker(recording);
  ThreadStates states;
  Reader reader = recording.records(Order::time);
  for (Batch batch; reader.next(batch);) {
    tracker.follow(batch, states);
    std::size_t index = 0;
    for (const Record& record : batch) {
      if (const auto sample = record.as<Sample>()) visit(*sample, states[index]);
      ++index;
    }
  }
}

/// The thread's name, and that of the binary at the sample's address.
std::string describe(const Sample& sample, const ThreadState& thread) {
  const AddressSpace& space = sample.record().cpu_mode() == CpuMode::kernel ? thread.kernel : thread.user;
  const Mapping* mapping = space.find(sample.ip().value_or(0));
  return thread.name.value_or("?") + " " + (mapping != nullptr ? mapping->binary->name : "?");
}

using Runs = std::vector<std::pair<std::string, int>>;

/// By thread: the stretches of equal samples in the test programs, with their lengths.
std::map<std::int32_t, Runs> runs_in(std::string_view name) {
  std::map<std::int32_t, Runs> threads;
  for_each_sample(open_bundled(name), [&](const Sample& sample, const ThreadState& thread) {
    const std::string text = describe(sample, thread);
    if (text.find("/opt/w/") == std::string::npos) return;
    Runs& runs = threads[thread.tid];
    if (runs.empty() || runs.back().first != text) runs.emplace_back(text, 0);
    ++runs.back().second;
  });
  return threads;
}

// The counts in these two are perf 7.2's.
TEST(ProcessTracker, SeesOneLibraryLoadedWhereAnotherWas) {
  EXPECT_EQ(runs_in("x86_64-dlopen.data")[416],
            (Runs{{"life /opt/w/libalpha.so", 27}, {"life /opt/w/libbeta.so", 25}, {"life /opt/w/libalpha.so", 27}}));
}

TEST(ProcessTracker, FollowsForkExecAndAnExecFromAnotherThread) {
  EXPECT_THAT(runs_in("x86_64-fork-exec.data"),
              ElementsAre(Pair(399, Runs{{"life /opt/w/life", 19}}), Pair(401, Runs{{"life /opt/w/life", 15}}),
                          Pair(402, Runs{{"life /opt/w/life", 23}, {"spin-nopie /opt/w/spin-nopie", 22}}),
                          Pair(403, Runs{{"spin /opt/w/spin", 14}}), Pair(404, Runs{{"life /opt/w/life", 8}})));
}

struct Thread {
  std::int32_t pid = 0;
  std::int32_t tid = pid;
};

/// Records in the order of the calls.
class Tracker : public testing::Test {
 public:
  Tracker() { builder_.event({}); }

  void fork(Thread child, Thread parent, std::uint16_t misc = 0) { task(PERF_RECORD_FORK, child, parent, misc); }
  void exit(Thread thread) { task(PERF_RECORD_EXIT, thread, {1}, 0); }
  void rename(Thread thread, std::string_view name, std::uint16_t misc = 0) {
    add(PERF_RECORD_COMM, ids(thread).cstr(name), misc);
  }
  void map(Thread thread, std::uint64_t start, std::string_view path, std::uint16_t misc = PERF_RECORD_MISC_USER) {
    add(PERF_RECORD_MMAP, ids(thread).words({start, 0x1000, 0}).cstr(path), misc);
  }
  void map_range(Thread thread, std::uint64_t start, std::uint64_t end, std::uint64_t offset, std::string_view path) {
    add(PERF_RECORD_MMAP, ids(thread).words({start, end - start, offset}).cstr(path), PERF_RECORD_MISC_USER);
  }
  /// As perf makes them up from /proc.
  void list_range(Thread thread, std::uint64_t start, std::uint64_t end, std::uint64_t offset, std::string_view path) {
    builder_.kernel_record(PERF_RECORD_MMAP, ids(thread).words({start, end - start, offset}).cstr(path), {},
                           PERF_RECORD_MISC_USER);
  }
  void list_build_id(std::string_view path, std::uint16_t misc) {
    const Encoder entry = Encoder().u32(~0U).bytes(std::string(20, 'a')).zeros(4).cstr(path).align(4);
    builder_.feature(2, Encoder().u32(0).u16(misc).u16(8 + entry.size()).bytes(entry.data()));
  }
  std::string bytes() const { return builder_.build(); }
  void kernel_symbol(std::uint64_t start, std::string_view name, std::uint16_t flags) {
    add(PERF_RECORD_KSYMBOL, Encoder().u64(start).u32(0x100).u16(PERF_RECORD_KSYMBOL_TYPE_BPF).u16(flags).cstr(name),
        0);
  }
  void sample(Thread thread, std::uint64_t address, std::uint16_t misc = PERF_RECORD_MISC_USER) {
    builder_.sample(0, {.ip = address, .pid = thread.pid, .tid = thread.tid, .time = ++time_, .misc = misc});
  }

  void visit(const std::function<void(const Sample&, const ThreadState&)>& visitor) const {
    const std::string bytes = builder_.build();
    for_each_sample(open_bytes(bytes), visitor);
  }
  std::vector<std::string> samples() const {
    std::vector<std::string> all;
    visit([&](const Sample& sample, const ThreadState& thread) { all.push_back(describe(sample, thread)); });
    return all;
  }

 private:
  static Encoder ids(Thread thread) { return Encoder().u32(unsigned_id(thread.pid)).u32(unsigned_id(thread.tid)); }
  static std::uint32_t unsigned_id(std::int32_t id) { return static_cast<std::uint32_t>(id); }

  void task(std::uint32_t type, Thread thread, Thread parent, std::uint16_t misc) {
    add(type, ids({thread.pid, parent.pid}).bytes(ids({thread.tid, parent.tid}).data()).u64(time_ + 1), misc);
  }
  void add(std::uint32_t type, const Encoder& body, std::uint16_t misc) {
    builder_.kernel_record(type, body, {.time = ++time_}, misc);
  }

  RecordingBuilder builder_;
  std::uint64_t time_ = 0;
};

TEST_F(Tracker, AThreadSharesMappingsAndAChildCopiesThem) {
  rename({1}, "parent");
  map({1}, 0x1000, "/early");
  fork({1, 2}, {1});
  fork({3}, {1});
  map({1}, 0x1000, "/late");
  map({3}, 0x2000, "/own");
  sample({1, 2}, 0x1000);
  sample({3}, 0x1000);
  sample({1}, 0x2000);
  EXPECT_THAT(samples(), ElementsAre("parent /late", "parent /early", "parent ?"));
}

TEST_F(Tracker, AProcessThatWasAlreadyRunningInheritsNoMappings) {
  map({1}, 0x1000, "/parent");
  fork({2}, {1}, PERF_RECORD_MISC_FORK_EXEC);
  sample({2}, 0x1000);
  EXPECT_THAT(samples(), ElementsAre("? ?"));
}

TEST_F(Tracker, ARenameIsOfOneThreadFromThenOn) {
  rename({1}, "server");
  fork({1, 2}, {1});
  sample({1, 2}, 0);
  rename({1, 2}, "worker");
  sample({1, 2}, 0);
  sample({1}, 0);
  EXPECT_THAT(samples(), ElementsAre("server ?", "worker ?", "server ?"));
  visit([](const Sample&, const ThreadState& thread) { EXPECT_EQ(thread.process_name, "server"); });
}

TEST_F(Tracker, TheLastSamplesOfAThreadFollowItsExit) {
  rename({1}, "done");
  map({1}, 0x1000, "/a");
  exit({1});
  sample({1}, 0x1000);
  sample({0}, 0x1000);
  EXPECT_THAT(samples(), ElementsAre("done /a", "swapper ?"));
}

TEST_F(Tracker, AReusedPidKeepsNothingEvenIfTheExitWasLost) {
  rename({1}, "shell");
  for (const bool has_exit : {true, false}) {
    rename({2}, "old", PERF_RECORD_MISC_COMM_EXEC);
    map({2}, 0x1000, "/old");
    if (has_exit) exit({2});
    fork({2}, {1});
    sample({2}, 0x1000);
  }
  EXPECT_THAT(samples(), ElementsAre("shell ?", "shell ?"));
}

TEST_F(Tracker, NamesJitCodeModulesAndBpfProgramsAsPerfDoes) {
  constexpr std::uint16_t kKernel = PERF_RECORD_MISC_KERNEL;
  map({7}, 0x1000, "//anon");
  map({-1, 0}, 0x1000, "/lib/modules/7.0/snd-pcm.ko.xz", kKernel);
  kernel_symbol(0x3000, "bpf_prog_1", 0);
  sample({7}, 0x1000);
  sample({7}, 0x1000, kKernel);
  sample({7}, 0x3000, kKernel);
  kernel_symbol(0x3000, "bpf_prog_1", PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER);
  sample({7}, 0x3000, kKernel);
  EXPECT_THAT(samples(), ElementsAre("? /tmp/perf-7.map", "? [snd_pcm]", "? bpf_prog_1", "? ?"));
}

TEST_F(Tracker, TextThatIsCopiedToHugePagesKeepsItsFile) {
  rename({1}, "db", PERF_RECORD_MISC_COMM_EXEC);
  map_range({1}, 0x401000, 0xf23000, 0x1000, "/db");
  map_range({1}, 0x7001000, 0x7623000, 0x1000, "/lib.so");
  map_range({1}, 0x600000, 0xa00000, 0x600000, "//anon");
  map_range({1}, 0xe00000, 0x1000000, 0, "/anon_hugepage (deleted)");
  map_range({1}, 0x7200000, 0x7600000, 0x7200000, "//anon");
  for (const std::uint64_t address : {0x700000, 0xe00010, 0x7300000}) sample({1}, address);
  EXPECT_THAT(samples(), ElementsAre("db /db", "db /db", "db /lib.so"));
}

TEST_F(Tracker, JitCodeWhereALibraryOrAnEarlierProgramWasIsNoCopy) {
  for (const std::int32_t pid : {1, 2, 3}) {
    rename({pid}, "vm", PERF_RECORD_MISC_COMM_EXEC);
    map_range({pid}, 0x401000, 0xf23000, 0x1000, "/vm");
    map_range({pid}, 0x7001000, 0x7823000, 0x1000, "/unloaded.so");
  }
  map_range({1}, 0x7400000, 0x7600000, 0, "//anon");
  map_range({2}, 0x7001000, 0x7823000, 0, "//anon");
  rename({3}, "vm", PERF_RECORD_MISC_COMM_EXEC);
  map_range({3}, 0x5001000, 0x5002000, 0x1000, "/next");
  map_range({3}, 0x600000, 0x800000, 0, "//anon");
  sample({1}, 0x7400000);
  sample({2}, 0x7400000);
  sample({3}, 0x600000);
  EXPECT_THAT(samples(), ElementsAre("vm /tmp/perf-1.map", "vm /tmp/perf-2.map", "vm /tmp/perf-3.map"));
}

TEST_F(Tracker, HolesInTheTextOfARunningProcessAreItsFile) {
  list_range({1}, 0x401000, 0x600000, 0x1000, "/db");
  list_range({1}, 0x600000, 0xa00000, 0, "//anon");
  list_range({1}, 0x7200000, 0x7600000, 0, "//anon");
  list_range({1}, 0x7600000, 0x7623000, 0x600000, "/lib.so");
  list_range({1}, 0x9200000, 0x9400000, 0, "//anon");
  list_range({1}, 0x9400000, 0x9423000, 0, "/after-jit.so");
  for (const std::uint64_t address : {0x700000, 0x7300000, 0x9300000}) sample({1}, address);
  EXPECT_THAT(samples(), ElementsAre("? /db", "? /lib.so", "? /tmp/perf-1.map"));
  std::vector<std::uint64_t> offsets;
  visit([&](const Sample& sample, const ThreadState& thread) {
    offsets.push_back(thread.user.find(*sample.ip())->to_file_offset(*sample.ip()));
  });
  EXPECT_THAT(offsets, ElementsAre(0x300000, 0x300000, 0x9300000));
}

TEST_F(Tracker, A32BitVdsoIsNotTheListed64BitOne) {
  list_build_id("[vdso]", PERF_RECORD_MISC_USER);
  map({1}, 0x7fff00000000, "[vdso]");
  map({2}, 0xf7000000, "[vdso]");
  sample({1}, 0x7fff00000000);
  sample({2}, 0xf7000000);
  EXPECT_THAT(samples(), ElementsAre("? [vdso]", "? [vdso32]"));
  visit([](const Sample& sample, const ThreadState& thread) {
    EXPECT_EQ(thread.user.find(*sample.ip())->binary->build_id.empty(), thread.pid == 2);
  });
}

// The text is that of perf 7.2 for a recording with such an entry.
TEST_F(Tracker, ScriptShowsTheKernelByItsListedPath) {
  list_build_id("/boot/vmlinux-9.9", PERF_RECORD_MISC_KERNEL);
  map({-1, 0}, 0xffffffff81000000, "[kernel.kallsyms]_text", PERF_RECORD_MISC_KERNEL);
  sample({1}, 0xffffffff81000010, PERF_RECORD_MISC_KERNEL);
  EXPECT_EQ(run_perfmill({"script", "-i", "-", "-F", "ip,dso"}, bytes()).out,
            " ffffffff81000010 (/boot/vmlinux-9.9)\n");
}

TEST_F(Tracker, KernelTextBeyondItsMappingIsNamedAsFarAsItIsListed) {
  map({-1, 0}, 0xffffffff81000000, "[kernel.kallsyms]_text", PERF_RECORD_MISC_KERNEL);
  for (const std::uint64_t offset : {0x1800, 0x2800, 0x3044, 0x3200}) {
    sample({0}, 0xffffffff81000000 + offset, PERF_RECORD_MISC_KERNEL);
  }
  const TempDir directory;
  const std::string list = directory.write("kallsyms",
                                           "ffffffff81000000 T _text\nffffffff81001000 T _etext\n"
                                           "ffffffff81002000 D jiffies\nffffffff81003000 T _sinittext\n"
                                           "ffffffff81003040 T start_kernel\nffffffff81003100 T _einittext\n");
  EXPECT_THAT(
      lines_of(run_perfmill({"script", "-i", "-", "-F", "ip,sym,dso", "--kallsyms", list}, bytes()).out),
      ElementsAre(" ffffffff81001800 [unknown] ([unknown])", " ffffffff81002800 [unknown] ([unknown])",
                  " ffffffff81003044 start_kernel ([kernel.kallsyms])", " ffffffff81003200 [unknown] ([unknown])"));
}

TEST_F(Tracker, AProfileCallsAProcessByTheNameUnderWhichItMostlyRan) {
  rename({2}, "pyenv-exec", PERF_RECORD_MISC_COMM_EXEC);
  sample({2}, 0);
  rename({2}, "python3", PERF_RECORD_MISC_COMM_EXEC);
  fork({2, 3}, {2});
  for (int i = 0; i < 3; ++i) sample({2, 3}, 0);
  rename({2}, "exiting");
  sample({2}, 0);
  exit({2});
  rename({1}, "shell");
  fork({2}, {1});
  sample({2}, 0);

  const std::string recording = bytes();
  const Profile profile = build_profile(open_bytes(recording));
  std::vector<std::string> names;
  for (const Profile::Thread& thread : profile.threads) {
    names.push_back(thread.name + " of " + thread.process_name);
  }
  EXPECT_THAT(names,
              ElementsAre("pyenv-exec of python3", "python3 of python3", "exiting of python3", "shell of shell"));
}

TEST_F(Tracker, ThreadsWithoutANameHaveARowEach) {
  for (const std::int32_t tid : {5, 5, 6}) sample({5, tid}, 0);
  const std::string recording = bytes();
  const auto report = report_costs(build_profile(open_bytes(recording)), {.keys = {ReportKey::comm}});
  std::vector<std::string> names;
  for (const CostRow& row : report.sections.at(0).rows) names.push_back(row.label.comm);
  EXPECT_THAT(names, ElementsAre(":5", ":6"));
}

// Copying the parent's mappings for each child would be 200 million steps.
TEST_F(Tracker, ForgetsAHundredThousandShortLivedProcesses) {
  constexpr std::int32_t kChildren = 100'000;
  for (std::uint64_t page = 2; page < 2000; ++page) map({1}, page << 12, "/parent");
  for (std::int32_t pid = 2; pid < 2 + kChildren; ++pid) {
    fork({pid}, {1});
    map({pid}, 0x1000, "/" + std::to_string(pid));
    sample({pid}, 0x1000);
    exit({pid});
  }
  // Each child has a binary of its own, which lives as long as anything of the child does.
  std::vector<std::weak_ptr<const Binary>> binaries;
  std::ptrdiff_t most_alive = 0;
  visit([&](const Sample&, const ThreadState& thread) {
    ASSERT_EQ(thread.user.find(0x1000)->binary->path, "/" + std::to_string(thread.pid));
    binaries.emplace_back(thread.user.find(0x1000)->binary);
    if (binaries.size() % 10'000 != 0) return;
    most_alive =
        std::max(most_alive, std::ranges::count_if(binaries, [](const auto& each) { return !each.expired(); }));
  });
  EXPECT_EQ(binaries.size(), kChildren);
  EXPECT_LT(most_alive, kChildren / 5);
}

}  // namespace
}  // namespace perfmill::test
