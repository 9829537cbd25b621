#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace perfmill {

/// How it was recorded: `perf record -o FILE`, `-o -` (also if that went into a file), or `--threads`.
enum class Container : std::uint8_t { file, pipe, directory };
/// A wrapping of the whole file, as opposed to `perf record -z`.
enum class Packing : std::uint8_t { none, gzip, xz, zstd };

std::string_view name_of(Container);
std::string_view name_of(Packing);

/// Whether an input that starts with these bytes is a recording, packed or not. Empty if it takes more bytes to tell,
/// as after text, which may come before a recording in a pipe.
std::optional<bool> starts_a_recording(std::string_view start);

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
  std::string like{};
  std::string tracefs{};
  /// Called after each MiB or so of every pass, by whichever thread is reading. It must not use the Recording.
  std::function<void(const ReadProgress&)> on_progress{};
  /// Whether an Arm SPE trace gets events of its own, whose samples ReadOptions::expand_samples then makes.
  bool decodes_trace = true;
  /// Which events, by the letters of perf's `--itrace`; empty for all. Opening throws as check_itrace() does.
  std::string itrace{};
};

/// Throws Error (invalid_argument) for a letter that has no meaning for Arm SPE.
void check_itrace(std::string_view letters);

}  // namespace perfmill
