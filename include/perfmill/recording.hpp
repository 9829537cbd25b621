#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "perfmill/damage.hpp"
#include "perfmill/error.hpp"
#include "perfmill/event.hpp"
#include "perfmill/opening.hpp"
#include "perfmill/reader.hpp"
#include "perfmill/source.hpp"

namespace perfmill {

struct Borrowing;
struct Metadata;
class NamedSamples;
struct NamingOptions;
class Recordings;
enum class AuxtraceKind : std::uint32_t;

namespace detail {
struct RecordingState;
}

/// An open perf.data, which its copies share. They and their readers are for one thread at a time; batches may go
/// anywhere.
class Recording {
 public:
  /// A file, a FIFO, the directory of `perf record --threads`, or a raw CTF trace. All of these throw Error if there is
  /// no recording.
  static Recording open(const std::string& path, const OpenOptions& options = {});
  /// Reads from the descriptor's present position. The caller keeps the descriptor, and may close it at once.
  static Recording open_descriptor(int descriptor, const OpenOptions& options = {});
  /// The memory must outlive the Recording and its readers, but not its batches.
  static Recording open_memory(Bytes memory, const OpenOptions& options = {});
  /// The Recording owns the source from then on.
  static Recording open_source(std::unique_ptr<ByteSource> source, const OpenOptions& options = {});

  Container container() const;
  Packing packing() const;
  /// The producer's. Accessors give values in the host's.
  std::endian byte_order() const;
  /// The paths of its files: one, unless it is a directory or several pieces; an empty one if it was not opened by
  /// path.
  std::span<const std::string> files() const;

  /// Events and metadata are known on opening, but a stream may declare more as it goes. So reading ends the life of
  /// this span, and of references into the metadata; not that of Event handles.
  std::span<const Event> events() const;
  const Metadata& metadata() const;
  /// Set if a hardware trace has been found so far of which no samples are made.
  std::optional<AuxtraceKind> undecoded_trace() const;
  /// The first that Selection::events would take for the name.
  std::optional<Event> find_event(std::string_view name) const;

  /// Empty unless OpenOptions asked for it.
  const Borrowing& borrowing() const;

  /// False for pipe-mode data from a source that cannot seek, which allows only one pass.
  bool can_be_reread() const;
  /// Starts a pass. Throws Error for a selection by a field that no event records, or by a name that none has.
  /// The reader keeps the recording open.
  Reader records(const ReadOptions& options = {}) const;
  /// A template, so that `{}` means the default options and not the first Order.
  Reader records(std::same_as<Order> auto order) const { return records(ReadOptions{.order = order}); }

  /// Starts a pass over the samples as `report` counts them. These two need named_samples.hpp and the whole library.
  NamedSamples samples() const;
  NamedSamples samples(const NamingOptions& options) const;

  /// What has been found unreadable so far; all of it once a pass has reached the end. Reading ends its life.
  std::span<const Damage> damage() const;
  /// How many records have been found so far, less those that were gone when a shrinking file was read again.
  std::uint64_t records_read() const;
  /// No damage has been found so far. Lost samples are no damage: see Statistics::loss.
  bool is_complete() const { return damage().empty(); }

 private:
  friend class Recordings;
  explicit Recording(std::shared_ptr<detail::RecordingState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::RecordingState> state_;
};

}  // namespace perfmill
