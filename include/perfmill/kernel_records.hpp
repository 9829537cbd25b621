#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "perfmill/counters.hpp"
#include "perfmill/record.hpp"

// Views of the kernel's records other than Sample, for Record::as(). Their trailer fields are on record(). A view, and
// the text, Bytes, Words and Counters that it returns, live as long as the record's Batch.
namespace perfmill {

/// What a mapping allows: mmap()'s PROT_* bits.
enum class Protection : std::uint32_t { read = 1, write = 2, execute = 4 };

/// A mapped file's device and inode on the recording machine. Zeros for memory without a file.
struct FileIdentity {
  std::uint32_t major = 0;
  std::uint32_t minor = 0;
  std::uint64_t inode = 0;
  std::uint64_t generation = 0;  ///< Tells apart files that had the same inode number; 0 where perf read /proc.
};

/// MMAP or MMAP2: a mapping was made. There is no record for its end. Needs AttrFlag::mmap, mmap2 or mmap_data; perf
/// makes up those of the mappings that were there before.
class Mmap : public detail::View<RecordType::mmap, RecordType::mmap2> {
 public:
  using View::View;

  /// -1 for the kernel and its modules.
  std::int32_t pid() const { return at<std::int32_t>(8); }
  std::int32_t tid() const { return at<std::int32_t>(12); }
  /// The virtual address, and the bytes from there.
  std::uint64_t start() const { return at<std::uint64_t>(16); }
  std::uint64_t length() const { return at<std::uint64_t>(24); }
  /// In bytes. For the kernel, it is the address of the symbol named after `[kernel.kallsyms]` in path().
  std::uint64_t file_offset() const { return at<std::uint64_t>(32); }
  /// As on the recording machine, or a name such as `//anon`, `[heap]` or `[vdso]`.
  std::string_view path() const { return text(is_mmap2() ? 72 : 40); }
  /// It is not executable.
  bool is_data() const { return misc_bit(13); }
  /// perf gave up reading /proc/PID/maps here, so the process has mappings that are not recorded.
  bool has_timed_out() const { return misc_bit(12); }

  // Empty except in MMAP2, which has either a build id (AttrFlag::build_id) or a file's identity.
  Bytes build_id() const;
  std::optional<FileIdentity> file_identity() const;
  std::optional<Flags<Protection>> protection() const;
  /// mmap()'s flags, as the recording architecture numbers them.
  std::optional<std::uint32_t> map_flags() const;

 private:
  bool is_mmap2() const { return record().type() == RecordType::mmap2; }
};

/// A ring buffer refused records, of any type and of any event that writes to it.
class Lost : public detail::View<RecordType::lost> {
 public:
  using View::View;

  /// The descriptor that wrote next. It tells the buffer, not whose records were lost.
  std::uint64_t id() const { return at<std::uint64_t>(8); }
  /// Records refused since the buffer's previous Lost.
  std::uint64_t count() const { return at<std::uint64_t>(16); }
};

/// What one event lost or dropped. What count() means, and whether it adds to that of Lost records, depends on cause().
class LostSamples : public detail::View<RecordType::lost_samples> {
 public:
  /// Who wrote the record, and why. perf writes exit totals from version 6.1.
  enum class Cause : std::uint8_t {
    hardware,    ///< The PMU dropped them before they reached a buffer.
    exit_total,  ///< perf's sum, at exit, of all that a descriptor failed to write. Lost records count the same loss.
    bpf_filter,  ///< A filter rejected them on purpose.
  };
  using View::View;

  std::uint64_t count() const { return at<std::uint64_t>(8); }
  /// Only a filter's are marked; the others are told apart by trailer, read format and place in the file.
  Cause cause() const;
};

/// A thread got a name. Needs AttrFlag::comm; perf makes up those of the threads that were there before.
class Comm : public detail::View<RecordType::comm> {
 public:
  using View::View;

  std::int32_t pid() const { return at<std::int32_t>(8); }
  std::int32_t tid() const { return at<std::int32_t>(12); }
  /// The kernel keeps at most 15 bytes of it.
  std::string_view name() const { return text(16); }
  /// The name came from an exec. Old kernels never say so; see AttrFlag::comm_exec.
  bool is_exec() const { return misc_bit(13); }
};

namespace detail {

/// The members of Fork and Exit.
template <RecordType Type>
class TaskView : public View<Type> {
 public:
  using View<Type>::View;

  std::int32_t pid() const { return this->template at<std::int32_t>(8); }
  std::int32_t parent_pid() const { return this->template at<std::int32_t>(12); }
  std::int32_t tid() const { return this->template at<std::int32_t>(16); }
  std::int32_t parent_tid() const { return this->template at<std::int32_t>(20); }
  /// In nanoseconds. It is there even without a trailer; records are ordered by Record::time(), not by this.
  std::uint64_t time() const { return this->template at<std::uint64_t>(24); }
};

}  // namespace detail

/// A process began, or a thread if pid() equals parent_pid(). Comes with AttrFlag::task, comm or mmap.
class Fork : public detail::TaskView<RecordType::fork> {
 public:
  using TaskView::TaskView;

  /// False for a task that was there before the recording began, and whose mappings perf lists itself.
  bool inherits_mappings() const { return !misc_bit(13); }
};

/// A thread ended. Its process lives on while it has others. Comes with the same flags as Fork.
class Exit : public detail::TaskView<RecordType::exit> {
 public:
  using TaskView::TaskView;
};

/// THROTTLE or UNTHROTTLE: the kernel stopped sampling an event and its group as too frequent, or went on.
class Throttle : public detail::View<RecordType::throttle, RecordType::unthrottle> {
 public:
  using View::View;

  /// True for THROTTLE: no samples are taken until the UNTHROTTLE.
  bool is_start() const { return record().type() == RecordType::throttle; }
  /// In nanoseconds. It is there even without a trailer, as are the two ids.
  std::uint64_t time() const { return at<std::uint64_t>(8); }
  /// They mean the same as Record::id() and Record::stream_id().
  std::uint64_t id() const { return at<std::uint64_t>(16); }
  std::uint64_t stream_id() const { return at<std::uint64_t>(24); }
};

/// A thread's final counts. Needs AttrFlag::inherit_stat: `perf record -s`.
class Read : public detail::View<RecordType::read> {
 public:
  using View::View;

  std::int32_t pid() const { return at<std::int32_t>(8); }
  std::int32_t tid() const { return at<std::int32_t>(12); }
  /// Empty if the record's event, and so its read format, cannot be told.
  Counters counters() const;
};

/// The state of a piece of trace. `truncated`: cut to fit the buffer. `overwrite`: from a buffer in snapshot mode.
/// `partial`: it has gaps. `collision`: a sample collided with another.
enum class AuxFlag : std::uint64_t { truncated = 1, overwrite = 2, partial = 4, collision = 8 };

/// There is new hardware trace in the AUX buffer. The trace itself is in Auxtrace records.
class Aux : public detail::View<RecordType::aux> {
 public:
  using View::View;

  /// Where it starts in the buffer's stream, and its length, in bytes.
  std::uint64_t aux_offset() const { return at<std::uint64_t>(8); }
  std::uint64_t aux_size() const { return at<std::uint64_t>(16); }
  Flags<AuxFlag> flags() const { return Flags<AuxFlag>(at<std::uint64_t>(24) & ~std::uint64_t{0xff00}); }
  /// The PMU's own number for the trace's format. CoreSight: 0 framed, 1 raw.
  std::uint8_t pmu_format() const { return static_cast<std::uint8_t>(at<std::uint64_t>(24) >> 8); }
};

/// Instruction tracing began for a thread.
class ItraceStart : public detail::View<RecordType::itrace_start> {
 public:
  using View::View;

  std::int32_t pid() const { return at<std::int32_t>(8); }
  std::int32_t tid() const { return at<std::int32_t>(12); }
};

/// SWITCH or SWITCH_CPU_WIDE: the trailer's thread left its CPU, or got it. Needs AttrFlag::context_switch:
/// `perf record --switch-events`.
class Switch : public detail::View<RecordType::context_switch, RecordType::context_switch_cpu_wide> {
 public:
  using View::View;

  bool is_out() const { return misc_bit(13); }
  /// It left although it could have run on.
  bool is_preempted() const { return misc_bit(14); }
  /// The thread that comes next, or that came before. Only in SWITCH_CPU_WIDE, which events that watch a whole CPU get.
  std::optional<std::int32_t> other_pid() const { return other(8); }
  std::optional<std::int32_t> other_tid() const { return other(12); }

 private:
  std::optional<std::int32_t> other(std::size_t offset) const;
};

/// What a namespace isolates, named as in /proc/PID/ns.
enum class NamespaceKind : std::uint64_t { net, uts, ipc, pid, user, mnt, cgroup };

/// One namespace. Threads share it if both numbers are equal.
struct Namespace {
  NamespaceKind kind{};
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
};

/// The namespaces of a thread that began, or changed them. Needs AttrFlag::namespaces: `perf record --namespaces`.
class Namespaces : public detail::View<RecordType::namespaces> {
 public:
  using View::View;

  std::int32_t pid() const { return at<std::int32_t>(8); }
  std::int32_t tid() const { return at<std::int32_t>(12); }
  std::vector<Namespace> namespaces() const;
};

/// What the code is: a BPF program's, or `out_of_line` code such as kprobe pages and ftrace trampolines.
enum class KsymbolKind : std::uint16_t { unknown, bpf, out_of_line };

/// The kernel made or dropped code at run time. Needs AttrFlag::ksymbol.
class Ksymbol : public detail::View<RecordType::ksymbol> {
 public:
  using View::View;

  /// The code's address, and the bytes from there.
  std::uint64_t start() const { return at<std::uint64_t>(8); }
  std::uint32_t length() const { return at<std::uint32_t>(16); }
  KsymbolKind kind() const { return KsymbolKind{at<std::uint16_t>(20)}; }
  /// As stored. The only known bit is is_removal().
  std::uint16_t flags() const { return at<std::uint16_t>(22); }
  bool is_removal() const { return (flags() & 1U) != 0; }
  std::string_view name() const { return text(24); }
};

/// What happened to the program.
enum class BpfEventKind : std::uint16_t { unknown, program_load, program_unload };

/// A BPF program was loaded or unloaded. Needs AttrFlag::bpf_event, which `perf record --no-bpf-event` turns off.
class BpfEvent : public detail::View<RecordType::bpf_event> {
 public:
  using View::View;

  BpfEventKind kind() const { return BpfEventKind{at<std::uint16_t>(8)}; }
  /// As stored. No bit is known.
  std::uint16_t flags() const { return at<std::uint16_t>(10); }
  /// As in BpfProgram::id.
  std::uint32_t program_id() const { return at<std::uint32_t>(12); }
  /// The kernel's hash of the program's instructions: 8 bytes.
  Bytes tag() const { return rest(16).first(8); }
};

/// Names the id that samples carry as SampleField::cgroup. Needs AttrFlag::cgroup: `perf record --all-cgroups`.
class Cgroup : public detail::View<RecordType::cgroup> {
 public:
  using View::View;

  std::uint64_t id() const { return at<std::uint64_t>(8); }
  /// From the root of the cgroup hierarchy.
  std::string_view path() const { return text(16); }
};

/// The kernel changed its own code. Needs AttrFlag::text_poke.
class TextPoke : public detail::View<RecordType::text_poke> {
 public:
  using View::View;

  std::uint64_t address() const { return at<std::uint64_t>(8); }
  /// Empty where code was added, as new_bytes() is where it was removed.
  Bytes old_bytes() const { return rest(20).first(at<std::uint16_t>(16)); }
  Bytes new_bytes() const { return rest(20).subspan(at<std::uint16_t>(16), at<std::uint16_t>(18)); }
};

/// The number by which a hardware trace refers to the record's event. See AttrFlag::aux_output.
class AuxOutputHwId : public detail::View<RecordType::aux_output_hw_id> {
 public:
  using View::View;

  std::uint64_t hardware_id() const { return at<std::uint64_t>(8); }
};

/// The user frames of the thread's earlier samples whose callchains end in this cookie. Needs AttrFlag::defer_output.
class DeferredCallchain : public detail::View<RecordType::callchain_deferred> {
 public:
  using View::View;

  std::uint64_t cookie() const { return at<std::uint64_t>(8); }
  /// Addresses, the innermost first.
  Words callchain() const { return words(24, at<std::uint64_t>(16)); }
};

std::string_view name_of(Protection);
std::string_view name_of(LostSamples::Cause);
std::string_view name_of(AuxFlag);
std::string_view name_of(NamespaceKind);
std::string_view name_of(KsymbolKind);
std::string_view name_of(BpfEventKind);

}  // namespace perfmill
