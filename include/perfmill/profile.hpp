#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "perfmill/data_source.hpp"
#include "perfmill/recordings.hpp"
#include "perfmill/statistics.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill {

/// What a sample has for one of ProfileOptions::sample_keys, if anything. An address is hexadecimal text.
using KeyValue = std::variant<std::monostate, std::int64_t, std::uint64_t, std::string>;

/// Each distinction that is asked for makes more entries.
struct ProfileOptions {
  Selection selection{};
  SymbolOptions symbols{};
  /// Without them, a stack is just the sample's own address.
  bool stacks = true;
  /// Fills Profile::totals. Without `stacks`, memory then follows the distinct addresses sampled in each thread and
  /// the call sites, however many stacks there are.
  bool totals = false;
  bool by_cpu = false;  ///< Fills Entry::cpu.
  /// Cuts the time into at most this many slices of one length; 0 for none.
  std::uint32_t time_slices = 0;
  /// Adds an event for the time that threads spent off the CPU, if the recording has context switches. The names
  /// `off-cpu` and `wall-clock` among the selection's events imply this and `waits_at_callers`. `wall-clock` is an
  /// event of running and waiting together, which needs samples of a clock, or of cycles at a frequency.
  bool off_cpu = false;
  bool branches = false;  ///< Fills Profile::branches.
  bool accesses = false;  ///< Fills Profile::accesses.
  /// 0 chooses by the number of CPUs. The profile is the same for any number.
  unsigned threads = 0;
  /// Without it, all entries have one thread, whose ids and names are unknown.
  bool by_thread = true;
  /// Tells the functions without a symbol apart by their unwind entries: see Profile::Site::unnamed_start.
  bool split_unnamed = false;
  /// Fills Thread::values. A key is `time`, `socket`, `cgroup`, `data_address`, `file` for Recordings::Run::name,
  /// `host`, `trace` for a tracepoint's text, or else a tracepoint's field, as `fd` or `sys_enter_read.fd`.
  std::vector<std::string> sample_keys{};
  std::uint64_t time_quantum_ns = 100'000'000;  ///< The key `time` is rounded down to a multiple of it.
  /// A wait's own site is the program's frame that waited, rather than the scheduler.
  bool waits_at_callers = false;

  /// By `off_cpu`, or by an event's name in the selection.
  bool wants_waits() const;
};

/// A recording's samples, as perf counts them, summed by all that they have in common. Its tables refer to each other
/// by index, are in the order of first use, and own their texts. A name that cannot be told is empty.
struct Profile {
  using Index = std::uint32_t;
  static constexpr Index kNone = ~Index{0};  ///< For an index that refers to nothing.

  struct Event {
    std::string name;
    std::uint64_t samples = 0;
    std::uint64_t period = 0;
    bool counts_nanoseconds = false;  ///< Its periods are times, as those of `cpu-clock` are.
    /// Made from context switches. A sample is one wait, with the stack at its start if that was recorded.
    bool is_off_cpu = false;
    bool is_wall_clock = false;  ///< Made of the waits, and of the samples of running threads.
  };
  /// A thread that was renamed has one for each name, and for each distinct set of `values`.
  struct Thread {
    std::int32_t pid = -1;
    std::int32_t tid = -1;
    std::string name;
    std::string process_name;        ///< The one that its process had in most of its samples.
    std::vector<KeyValue> values{};  ///< One for each of `sample_keys`; a wait has only `file` and `host`.
    std::string host{};              ///< Empty unless the profile is of several hosts.
  };
  /// One for all processes that mapped it. Its addresses are those that it had in one of them.
  struct Binary {
    BinaryKind kind{};
    std::string name;  ///< As perfmill::Binary::name.
    std::vector<std::byte> build_id;
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::uint64_t file_offset = 0;  ///< Of `start`.
  };
  /// A binary's addresses without a name share one.
  struct Function {
    std::string name;
    Index binary = kNone;
  };
  /// One frame of a site. Its file and line need SymbolOptions::source_lines; a line that cannot be told is 0.
  struct Line {
    Index function = 0;
    Index file = kNone;
    std::uint32_t line = 0;
    std::uint32_t start_line = 0;  ///< See Frame::start_line.
  };
  /// A place in the code.
  struct Site {
    std::uint64_t address = 0;
    Index binary = kNone;
    Index symbol = 0;  ///< The function by the symbol table, which is what `perf report` goes by.
    bool is_kernel = false;
    /// Innermost first, and at least one. Each but the last is inlined into the next.
    std::vector<Line> lines;
    /// As objdump and addr2line have it. Empty without the ELF file, which for the kernel is its vmlinux.
    std::optional<std::uint64_t> linked_address{};
    /// For code without a symbol, the linked address at which its unwind entry starts. It needs
    /// ProfileOptions::split_unnamed.
    std::optional<std::uint64_t> unnamed_start{};
  };
  /// Each distinct one once. Read it with sites_of().
  struct Stack {
    std::uint64_t first = 0;  ///< Into `stack_sites`.
    std::uint32_t size = 0;   ///< 0 only for a wait whose stack was not recorded.
    /// The sample's own address. That is the stack's first, unless the kernel's part or a precise address differs.
    Index own_site = kNone;
    StackEnd end{};
  };
  /// The samples that agree in event, thread, stack, CPU and slice.
  struct Entry {
    Index event = 0;
    Index thread = 0;
    Index stack = 0;
    Index cpu = kNone;    ///< The CPU's number.
    Index slice = kNone;  ///< A wait's period is shared among its slices, and its sample counts in the first.
    std::uint64_t samples = 0;
    std::uint64_t period = 0;
  };
  /// The samples that have a function in their stack or at their own address, each counted once.
  struct Total {
    Index event = 0;
    std::string binary;    ///< Its name.
    std::string function;  ///< By the symbol table, or else like `app+0x1a2b30` by Site::unnamed_start.
    std::uint64_t samples = 0;
    std::uint64_t period = 0;
  };
  /// From the samples' branch stacks.
  struct Branch {
    Index event = 0;
    Index from = 0;  ///< A site, as is `to`.
    Index to = 0;
    std::uint64_t count = 0;
    std::uint64_t predicted = 0;  ///< The hardware may tell neither.
    std::uint64_t mispredicted = 0;
    std::uint64_t cycles = 0;
  };
  /// From the samples that have a data source.
  struct Access {
    Index event = 0;
    Index site = 0;
    DataSource source{0};
    std::optional<std::uint64_t> latency;
    std::uint64_t samples = 0;
  };

  /// Those of the recording in their order, and then, if any wait was measured, the wall-clock and the off-CPU one.
  std::vector<Event> events;
  std::vector<Thread> threads;
  std::vector<Binary> binaries;
  std::vector<Function> functions;
  std::vector<std::string> files;
  std::vector<Site> sites;
  std::vector<Stack> stacks;
  std::vector<Index> stack_sites;
  std::vector<Entry> entries;
  /// Sorted by event, binary and function. Only the recording's own events that have stacks are in it.
  std::vector<Total> totals;
  std::vector<Branch> branches;
  std::vector<Access> accesses;

  /// The times of the first and the last sample that has one. Slice N starts at `first + N * slice_ns`.
  TimeRange time;
  std::uint64_t slice_ns = 0;
  /// Waits that are in no entry, as the recording does not show their end.
  std::uint64_t unmeasured_waits = 0;

  std::uint64_t late_records = 0;  ///< See Reader::late_records().
  SymbolSummary symbols;
  Statistics statistics;
  std::vector<std::string> sample_keys{};

  /// Innermost first.
  std::span<const Index> sites_of(const Stack& stack) const {
    return std::span(stack_sites).subspan(stack.first, stack.size);
  }
};

/// Whether the event's samples have a value for that one of ProfileOptions::sample_keys.
bool has_sample_key(const Event& event, std::string_view key);

/// Makes a pass of its own. Memory follows the number of entries and distinct stacks, not that of samples.
Profile build_profile(const Recording& recording, const ProfileOptions& options = {});
/// The sum of all runs. Events that differ only in how they were sampled are one, under the first name. The selection
/// applies to each run by itself. Runs may not share a clock, so in Profile::time, the slices and the spans of the
/// statistics, each run is moved to follow the one before.
Profile build_profile(const Recordings& recordings, const ProfileOptions& options = {});

}  // namespace perfmill
