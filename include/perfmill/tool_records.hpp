#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "perfmill/attr.hpp"
#include "perfmill/cpu_set.hpp"
#include "perfmill/record.hpp"
#include "perfmill/stat_records.hpp"

// Views of the records that perf and simpleperf write themselves, for Record::as(). They have no trailer and no event.
// A view, and the text, Bytes and Words that it returns, live as long as the record's Batch. An index must be below
// size(). A stream is pipe-mode data (`perf record -o -`), which has records for what a file keeps in its header.
namespace perfmill {

/// Defined in metadata.hpp.
enum class Feature : std::uint32_t;

/// Declares an event in a stream.
class HeaderAttr : public detail::View<RecordType::header_attr> {
 public:
  using View::View;

  /// A copy, which may outlive the batch.
  Attr attr() const;
  /// The Descriptor::id of each of its descriptors; there may be none.
  Words ids() const;
};

/// Names the events of a config, in the streams of perf 3.x.
class HeaderEventType : public detail::View<RecordType::header_event_type> {
 public:
  using View::View;

  std::uint64_t config() const { return at<std::uint64_t>(8); }
  std::string_view name() const { return text(16); }
};

/// The formats of the tracepoints, as in Feature::tracing_data.
class HeaderTracingData : public detail::View<RecordType::header_tracing_data, RecordType::simpleperf_tracing_data> {
 public:
  using View::View;

  /// As stored. Metadata::tracing_data has it parsed.
  Bytes payload() const;
};

/// The build id of an object that has samples. Record::cpu_mode() tells whether it is the kernel's, or a guest's. A
/// stream has them after `perf inject -b`.
class HeaderBuildId : public detail::View<RecordType::header_build_id> {
 public:
  using View::View;

  /// The guest machine's process, or -1 for the host.
  std::int32_t machine_pid() const { return at<std::int32_t>(8); }
  /// Padded to 20 bytes with zeros where the producer did not say how long it is.
  Bytes build_id() const;
  std::string_view path() const { return text(36); }
};

/// A section of metadata in a stream.
class HeaderFeature : public detail::View<RecordType::header_feature> {
 public:
  using View::View;

  /// Of the end marker, it is only the first number that its producer did not know.
  Feature feature() const { return static_cast<Feature>(at<std::uint64_t>(8)); }
  /// As stored, in the producer's byte order. Recording::metadata() has it parsed.
  Bytes payload() const { return rest(16); }
  /// It is no section, but follows the last one. The streams of perf 4.x may lack it.
  bool is_end_marker() const { return payload().empty(); }
};

/// The recorder has drained each ring buffer once more. The times of neighbouring rounds overlap.
class FinishedRound : public detail::View<RecordType::finished_round> {
 public:
  using View::View;
};

/// Ends the records that describe what was there before the recording began. With `perf record --overwrite` those come
/// after it.
class FinishedInit : public detail::View<RecordType::finished_init> {
 public:
  using View::View;
};

/// Tells what each descriptor was opened for. perf 6.1 and later always write it; older versions mostly do not.
class IdIndex : public detail::View<RecordType::id_index> {
 public:
  /// One descriptor.
  struct Entry {
    std::uint64_t id = 0;                      ///< Descriptor::id.
    std::uint64_t buffer = 0;                  ///< The index of the ring buffer that it writes to.
    std::optional<std::uint32_t> cpu;          ///< Empty for any.
    std::optional<std::int32_t> tid;           ///< Empty for any.
    std::optional<std::int32_t> machine_pid;   ///< The process that runs the guest. Only of a guest's descriptor.
    std::optional<std::uint32_t> virtual_cpu;  ///< The guest's own number for the CPU; likewise.
  };
  using value_type = Entry;
  using View::View;

  std::size_t size() const { return at<std::uint64_t>(8); }
  Entry operator[](std::size_t index) const;
  detail::IndexIterator<IdIndex> begin() const { return {*this, 0}; }
  detail::IndexIterator<IdIndex> end() const { return {*this, size()}; }
};

/// Adds one property to an event. The accessors of the others are empty.
class EventUpdate : public detail::View<RecordType::event_update> {
 public:
  /// Which property it is.
  enum class Kind : std::uint64_t { unit, scale, name, cpus };
  using View::View;

  Kind kind() const { return Kind{at<std::uint64_t>(8)}; }
  /// One of the event's Descriptor::id.
  std::uint64_t id() const { return at<std::uint64_t>(16); }
  /// Of a count that has been multiplied by the scale, such as `Joules`.
  std::optional<std::string_view> unit() const;
  std::optional<double> scale() const;
  std::optional<std::string_view> name() const;
  /// Also empty if the map names no certain CPU, or is in an unknown encoding.
  std::optional<CpuSet> cpus() const;
  /// The map has the entry "whichever CPU the thread is on".
  bool includes_any_cpu() const;
  /// The property as it is stored.
  Bytes value() const { return rest(24); }
};

/// The hardware that made a trace, which decides its format.
enum class AuxtraceKind : std::uint32_t {
  unknown,
  intel_pt,
  intel_bts,
  coresight,
  arm_spe,
  s390_cpumsf,
  hisilicon_ptt,
  vpa_dtl,
};

/// What a decoder needs to know of the hardware trace.
class AuxtraceInfo : public detail::View<RecordType::auxtrace_info> {
 public:
  using View::View;

  AuxtraceKind kind() const { return AuxtraceKind{at<std::uint32_t>(8)}; }
  /// Their meaning depends on kind().
  Words parameters() const { return words(16, rest(16).size() / 8); }
};

/// A piece of hardware trace, from an event such as `intel_pt//` or `arm_spe//`.
class Auxtrace : public detail::View<RecordType::auxtrace> {
 public:
  using View::View;

  /// Where the piece starts in its buffer's stream, as in Aux::aux_offset().
  std::uint64_t aux_offset() const { return at<std::uint64_t>(16); }
  /// Tells the pieces apart; usually the hardware's clock when it was copied.
  std::uint64_t reference() const { return at<std::uint64_t>(24); }
  /// The index of the buffer that it was copied from, as in IdIndex::Entry::buffer.
  std::uint32_t buffer() const { return at<std::uint32_t>(32); }
  /// Empty if the buffer is not bound to one.
  std::optional<std::int32_t> tid() const;
  std::optional<std::uint32_t> cpu() const;
  /// The trace, not decoded.
  Bytes payload() const { return rest(at<std::uint16_t>(6)).first(at<std::uint64_t>(8)); }
};

/// Which of perf's decoders failed.
enum class AuxtraceErrorKind : std::uint32_t { instruction_trace = 1 };

/// perf failed to decode some hardware trace.
class AuxtraceError : public detail::View<RecordType::auxtrace_error> {
 public:
  using View::View;

  AuxtraceErrorKind kind() const { return AuxtraceErrorKind{at<std::uint32_t>(8)}; }
  /// The decoder's own.
  std::uint32_t code() const { return at<std::uint32_t>(12); }
  /// Empty if the decoder did not know it.
  std::optional<std::uint32_t> cpu() const;
  std::int32_t pid() const { return at<std::int32_t>(20); }
  std::int32_t tid() const { return at<std::int32_t>(24); }
  std::uint64_t ip() const { return at<std::uint64_t>(32); }
  /// In nanoseconds. Empty in the first version of the record.
  std::optional<std::uint64_t> time() const;
  std::string_view message() const;
  /// The process that runs the guest, and the guest's own number for the CPU. Only of a guest's trace.
  std::optional<std::int32_t> machine_pid() const;
  std::optional<std::uint32_t> virtual_cpu() const;

 private:
  std::uint32_t version() const { return at<std::uint32_t>(28); }
};

/// Turns the hardware's clock into the recording's nanoseconds: `zero + (cycles * multiplier >> shift)`. The product
/// can exceed 64 bits.
class TimeConv : public detail::View<RecordType::time_conv> {
 public:
  /// What newer versions of perf add, for clocks of fewer than 64 bits.
  struct Extension {
    std::uint64_t cycles = 0;
    std::uint64_t mask = 0;
    bool has_zero = false;  ///< zero() is valid.
    bool is_short = false;  ///< The clock wraps: take `cycles + ((reading - cycles) & mask)` for a reading.
  };
  using View::View;

  std::uint64_t shift() const { return at<std::uint64_t>(8); }
  std::uint64_t multiplier() const { return at<std::uint64_t>(16); }
  std::uint64_t zero() const { return at<std::uint64_t>(24); }
  /// Empty in the short record of older versions of perf.
  std::optional<Extension> extension() const;
};

/// COMPRESSED or COMPRESSED2, from `perf record -z`. The records inside are delivered too.
class Compressed : public detail::View<RecordType::compressed, RecordType::compressed2> {
 public:
  using View::View;

  /// The next piece of its file's one zstd stream, without padding.
  Bytes payload() const;
};

/// The `bpf_metadata_` variables of a BPF program.
class BpfMetadata : public detail::View<RecordType::bpf_metadata> {
 public:
  /// One variable, with its value as text.
  struct Entry {
    std::string_view key;
    std::string_view value;
  };
  using value_type = Entry;
  using View::View;

  std::string_view program_name() const { return detail::up_to_nul(rest(8).first(512)); }
  std::size_t size() const { return at<std::uint64_t>(520); }
  Entry operator[](std::size_t index) const;
  detail::IndexIterator<BpfMetadata> begin() const { return {*this, 0}; }
  detail::IndexIterator<BpfMetadata> end() const { return {*this, size()}; }
};

/// The symbols of the device's kernel, where simpleperf could read them.
class SimpleperfKernelSymbols : public detail::View<RecordType::simpleperf_kernel_symbol> {
 public:
  using View::View;

  /// The text of /proc/kallsyms.
  std::string_view kallsyms() const { return detail::up_to_nul(rest(12).first(at<std::uint32_t>(8))); }
};

/// Gives more ids to events, as simpleperf opens descriptors while it records.
class SimpleperfEventId : public detail::View<RecordType::simpleperf_event_id> {
 public:
  /// One new descriptor.
  struct Entry {
    std::uint64_t event = 0;  ///< Meant as an index into Recording::events(), but as stored and so unchecked.
    std::uint64_t id = 0;     ///< Descriptor::id.
  };
  using value_type = Entry;
  using View::View;

  std::size_t size() const { return at<std::uint64_t>(8); }
  Entry operator[](std::size_t index) const {
    return {at<std::uint64_t>(16 + 16 * index), at<std::uint64_t>(24 + 16 * index)};
  }
  detail::IndexIterator<SimpleperfEventId> begin() const { return {*this, 0}; }
  detail::IndexIterator<SimpleperfEventId> end() const { return {*this, size()}; }
};

std::string_view name_of(EventUpdate::Kind);
std::string_view name_of(AuxtraceKind);
std::string_view name_of(AuxtraceErrorKind);

}  // namespace perfmill
