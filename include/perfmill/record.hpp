#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "perfmill/bytes.hpp"
#include "perfmill/detail/layout.hpp"
#include "perfmill/detail/time.hpp"
#include "perfmill/record_type.hpp"

namespace perfmill {

namespace detail {

/// What framing found out about a record. Not part of the API.
struct RecordFrame {
  enum Mark : std::uint16_t {
    kSwapped = 1 << 0,
    kSample = 1 << 1,
    kTimed = 1 << 2,  ///< `time` is its own, not that of the record before it.
    kCompressed = 1 << 3,
    kDerived = 1 << 4,
    kFollowsLost = 1 << 5,  ///< The kernel record before it in the file is a LOST.
    kNoTrailer = 1 << 6,    ///< It is too short for the trailer that its layout has.
    kAfterRounds = 1 << 7,  ///< Only LOST_SAMPLES records stand between it and the last FINISHED_ROUND.
    kDecoded = 1 << 8,      ///< It was made of a hardware trace. The others tell what such a sample's branch did.
    kBranch = 1 << 9,
    kConditional = 1 << 10,
    kCall = 1 << 11,
    kReturn = 1 << 12,
    kMispredicted = 1 << 13,
    kNotTaken = 1 << 14,
    kInTransaction = 1 << 15,
  };

  const std::byte* data;  ///< At least 64 readable bytes follow the record, so that copies may overshoot.
  const Layout* layout;   ///< Null for perf's own records, and where not even the layout can be told.
  std::uint64_t time;
  std::uint64_t sequence;
  std::uint64_t offset;
  std::uint32_t size;
  std::uint16_t file;
  std::uint16_t marks;

  bool has(Mark mark) const { return (marks & mark) != 0; }
  bool swapped() const { return has(kSwapped); }
  template <class T>
  T at(std::size_t position) const {
    return load<T>(data + position, swapped());
  }
};

}  // namespace detail

/// One record, as a cheap view that lives as long as its Batch. It was checked when it was read, so no accessor
/// of it or of its typed views can fail. A field that was not recorded is empty.
class Record {
 public:
  /// Only to be assigned to.
  Record() {}  // NOLINT(modernize-use-equals-default): arrays of records are filled, not zeroed first.
  explicit Record(const detail::RecordFrame& frame) : frame_(frame) {}

  RecordType type() const { return RecordType{frame_.at<std::uint32_t>(0)}; }
  /// Whether as() would give that view.
  template <class View>
  bool is() const {
    return View::accepts(*this);
  }
  /// The typed view, such as Sample or Mmap, if the record is of its type. It lives as long as the record's bytes.
  template <class View>
  std::optional<View> as() const {
    if (View::accepts(*this)) return View(*this);
    return std::nullopt;
  }

  /// The header's bit word, whose meaning depends on the type. The typed views decode it.
  std::uint16_t misc() const { return frame_.at<std::uint16_t>(4); }
  /// For a sample, where its own address is.
  CpuMode cpu_mode() const { return static_cast<CpuMode>(misc() & 7U); }
  /// The whole record in the producer's byte order: header, body, and any payload that follows it in the file.
  Bytes bytes() const { return {frame_.data, frame_.size}; }
  std::endian byte_order() const {
    return detail::is_big_endian(frame_.swapped()) ? std::endian::big : std::endian::little;
  }

  /// An index into Recording::files(); 0 unless the recording is a directory.
  std::uint32_t file() const { return frame_.file; }
  /// Where it starts in that file, or where the compressed record that completed it starts.
  std::uint64_t offset() const { return frame_.offset; }
  /// Its place in file order, from 0.
  std::uint64_t sequence() const { return frame_.sequence; }
  /// It came out of other records: COMPRESSED ones, or simpleperf's SPLIT ones.
  bool was_wrapped() const { return frame_.has(detail::RecordFrame::kCompressed); }
  /// It is not stored like this, but was made by ReadOptions::expand_samples.
  bool is_derived() const { return frame_.has(detail::RecordFrame::kDerived); }

  /// Null for perf's own records, and for those whose event cannot be told.
  const Event* event() const {
    return frame_.layout != nullptr && frame_.layout->event ? &*frame_.layout->event : nullptr;
  }

  // Of a sample, or from the trailer of another kernel record. These say who was running when the record was
  // written, which need not be whom it is about. Records that perf made up hold zeros here.

  /// Nanoseconds on the event's clock.
  std::optional<std::uint64_t> time() const {
    return frame_.has(detail::RecordFrame::kTimed) ? std::optional(frame_.time) : std::nullopt;
  }
  std::optional<std::int32_t> pid() const { return context<std::int32_t>(detail::Slot::tid); }
  std::optional<std::int32_t> tid() const { return context<std::int32_t>(detail::Slot::tid, 4); }
  std::optional<std::uint32_t> cpu() const { return context<std::uint32_t>(detail::Slot::cpu); }
  /// Descriptor::id; an inherited event reports its parent's.
  std::optional<std::uint64_t> id() const { return context<std::uint64_t>(detail::Slot::id); }
  /// Like id(), but an inherited event reports its own.
  std::optional<std::uint64_t> stream_id() const { return context<std::uint64_t>(detail::Slot::stream_id); }

  /// A record of a kernel type that perf made up, at start or exit, as its blank trailer shows.
  bool is_synthesized() const;
  /// The CPU that it really comes from: cpu() unless that is a filler, or else the CPU that its descriptor is bound to.
  std::optional<std::uint32_t> origin_cpu() const {
    const std::uint32_t stored =
        frame_.has(detail::RecordFrame::kSample) && detail::is_clock_time(frame_.time) ? cpu().value_or(~0U) : ~0U;
    return stored != ~0U ? stored : infer_cpu();
  }

 private:
  friend const detail::RecordFrame& frame_of(const Record& record) { return record.frame_; }
  friend detail::RecordFrame& frame_of(Record& record) { return record.frame_; }

  std::optional<std::uint32_t> infer_cpu() const;

  template <class T>
  std::optional<T> context(detail::Slot slot, std::size_t skip = 0) const {
    if (frame_.layout == nullptr || frame_.has(detail::RecordFrame::kNoTrailer)) return std::nullopt;
    const bool is_sample = frame_.has(detail::RecordFrame::kSample);
    const std::size_t at = is_sample ? frame_.layout->in_sample(slot) : frame_.layout->in_trailer(slot);
    if (at == detail::Layout::kAbsent) return std::nullopt;
    return frame_.at<T>((is_sample ? at : frame_.size - at) + skip);
  }

  detail::RecordFrame frame_;
};

namespace detail {

/// The base of the typed views, for records of the given types.
template <RecordType... Types>
class View {
 public:
  static bool accepts(const Record& record) { return ((record.type() == Types) || ...); }
  /// Record::is() must hold.
  explicit View(const Record& record) : record_(record) {}

  /// For what all records have, such as the time and the CPU mode.
  const Record& record() const { return record_; }

 protected:
  template <class T>
  T at(std::size_t offset) const {
    return frame_of(record_).template at<T>(offset);
  }
  bool swapped() const { return frame_of(record_).swapped(); }
  bool misc_bit(unsigned bit) const { return ((record_.misc() >> bit) & 1U) != 0; }
  /// From `offset` up to the trailer.
  Bytes rest(std::size_t offset) const {
    const RecordFrame& frame = frame_of(record_);
    const bool has_trailer = frame.layout != nullptr && !frame.has(RecordFrame::kNoTrailer);
    return {frame.data + offset, frame.size - offset - (has_trailer ? frame.layout->trailer_size : 0U)};
  }
  std::string_view text(std::size_t offset) const { return up_to_nul(rest(offset)); }
  Words words(std::size_t offset, std::size_t count) const {
    return {{}, frame_of(record_).data + offset, count, swapped()};
  }

 private:
  Record record_;
};

}  // namespace detail
}  // namespace perfmill
