#pragma once

#include <atomic>
#include <bit>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "perfmill/damage.hpp"
#include "perfmill/error.hpp"
#include "perfmill/event.hpp"
#include "perfmill/reader.hpp"
#include "perfmill/source.hpp"

namespace perfmill {

struct Borrowing;
struct Metadata;

namespace detail {
struct RecordingState;
}

/// How it was recorded: `perf record -o FILE`, `-o -` (also if that went into a file), or `--threads`.
enum class Container : std::uint8_t { file, pipe, directory };
/// A wrapping of the whole file, as opposed to `perf record -z`.
enum class Packing : std::uint8_t { none, gzip, xz, zstd };

std::string_view name_of(Container);
std::string_view name_of(Packing);

/// How far one sweep over the input has come.
struct ReadProgress {
  enum class Stage : std::uint8_t {
    copying,   ///< To a temporary file, on opening.
    indexing,  ///< The scan with which a sorted pass over a file begins.
    reading,
  };

  Stage stage = Stage::reading;
  std::uint64_t bytes = 0;
  std::optional<std::uint64_t> total_bytes;  ///< Empty for a pipe, and while copying.
};

std::string_view name_of(ReadProgress::Stage);

/// They hold for all passes. What `cancel` points to must outlive the Recording and its readers.
struct OpenOptions {
  /// For nameless files: a copy of file-mode data that cannot be read twice, and records beyond the memory budget.
  std::string temp_directory = "/tmp";
  /// Once another thread or a signal handler sets this, reading throws Error (cancelled).
  const std::atomic<bool>* cancel = nullptr;
  /// Throw Error (damaged) at the first damage, rather than read past it.
  bool strict = false;
  /// Copy pipe-mode data that cannot be read twice, so that it can. Borrowing implies it.
  bool spool = false;
  /// A recording of the same boot, and a tracefs or a copy of one, to borrow missing event names and tracepoint formats
  /// from. Opening then checks every payload, and throws Error (invalid_argument) for what does not fit.
  std::string like;
  std::string tracefs;
  /// Called after each MiB or so of every pass, by whichever thread is reading. It must not use the Recording.
  std::function<void(const ReadProgress&)> on_progress;
};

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
  /// The paths of its files: one, unless it is a directory; an empty one if it was not opened by path.
  std::span<const std::string> files() const;

  /// Events and metadata are known on opening, but a stream may declare more as it goes. So reading ends the life of
  /// this span, and of references into the metadata; not that of Event handles.
  std::span<const Event> events() const;
  const Metadata& metadata() const;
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

  /// What has been found unreadable so far; all of it once a pass has reached the end. Reading ends its life.
  std::span<const Damage> damage() const;
  /// How many records have been found so far.
  std::uint64_t records_read() const;
  /// No damage has been found so far. Lost samples are no damage: see Statistics::loss.
  bool is_complete() const { return damage().empty(); }

 private:
  explicit Recording(std::shared_ptr<detail::RecordingState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::RecordingState> state_;
};

}  // namespace perfmill
