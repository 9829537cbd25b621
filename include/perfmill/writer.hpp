#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "perfmill/attr.hpp"
#include "perfmill/bytes.hpp"
#include "perfmill/error.hpp"

namespace perfmill {

enum class Feature : std::uint32_t;

/// How a perf.data is written.
struct WriteOptions {
  /// zstd's level from 1 to 22, as in `perf record -z`; 0 for none.
  unsigned compression_level = 0;
  /// A file that is there already may be replaced.
  bool replace = false;
  /// Output for a pipe or a device is put together here first, as its header is known last.
  std::string temp_directory = "/tmp";
  /// Once another thread or a signal handler sets this, writing throws Error (cancelled).
  const std::atomic<bool>* cancel = nullptr;
};

/// An event, as the header of a file lists it.
struct EventEntry {
  Attr attr;
  std::vector<std::uint64_t> ids;  ///< Those of its descriptors.
};

/// Writes a file-mode perf.data. All that it is given must be in its byte order, and is stored as it is.
/// The file appears in finish(); a Writer that ends before that, or has thrown, leaves nothing behind.
class Writer {
 public:
  /// `-` is standard output. Throws Error (exists) if there is a file that may not be replaced.
  Writer(const std::string& path, std::endian byte_order, const WriteOptions& options = {});
  Writer(Writer&& other) noexcept;
  Writer& operator=(Writer&& other) noexcept;
  ~Writer();

  /// Replaces the list of events. If it does not change after the first record, it is stored ahead of the records,
  /// where a partial copy of the file still has it.
  void set_events(std::vector<EventEntry> events);
  /// A section as in Metadata::sections, with an id below 256. Those that describe the storage are the Writer's own:
  /// it makes COMPRESSED and AUXTRACE anew, and ignores DIR_FORMAT.
  void set_feature(Feature feature, Bytes body);
  /// One whole record as in Record::bytes(), but none that wraps others.
  void add_record(Bytes record);

  /// Gives the size of the file. Nothing may be called after it.
  std::uint64_t finish();

 private:
  class State;

  template <class Step>
  void advance(Step step);

  std::unique_ptr<State> state_;
};

/// What became of a recording that was written anew.
struct RewriteSummary {
  std::uint64_t records = 0;  ///< The samples too.
  std::uint64_t samples = 0;
  std::uint64_t bytes = 0;
  /// A clause for each thing that had to be left out or stood in for, or that keeps perf from reading it.
  std::vector<std::string> changes;
};

}  // namespace perfmill
