#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "symbols/image.hpp"
#include "symbols/jit/code_history.hpp"

namespace perfmill::symbols {

/// All that it takes to read a process's jitdump and map file, and to read them again.
struct JitSources {
  struct File {
    std::string path;       ///< Empty if there is none to read.
    std::string live_path;  ///< Under the root of the running process, if there is one. It is tried first.
  };

  File dump;
  File map;
  bool is_in_container = false;      ///< The running process has other files than we do.
  bool has_monotonic_times = false;  ///< The samples.
  std::optional<detail::CounterClock> counter_clock;
};

/// What came of reading one file.
struct JitReading {
  BinaryStatus status = BinaryStatus::missing;
  std::string reason;  ///< Why it may leave an address without a name. Empty if there was none to read.
  bool has_code = false;
  bool is_damaged = false;
};

/// The code that a process's jitdump lists, and the code that only its map file does.
class JitTables {
 public:
  struct Hit {
    const CodeHistory* history = nullptr;
    const Placement* placement = nullptr;  ///< Null if the address has no name.
    bool is_from_dump = false;
    std::atomic<const std::string*>* shown_name = nullptr;  ///< A place for the caller to keep it.
  };

  JitReading read_dump(const JitSources& sources);
  JitReading read_map(const JitSources& sources);

  /// A sample without a time has 0.
  Hit find(std::uint64_t address, std::uint64_t time) const;
  /// Like find(), but only if it is known which compilation ran: they share a name, but not lines or unwind rules.
  Hit find_compilation(std::uint64_t address, std::uint64_t time) const;
  /// Without `owner`.
  std::optional<GeneratedEhFrame> eh_frame(std::uint64_t address, std::uint64_t time) const;
  bool has_ever_listed(std::uint64_t address) const;
  /// Whether the jitdump's times can be compared with those of the samples.
  bool has_times() const { return has_times_; }
  std::size_t footprint() const;

 private:
  struct Table {
    explicit Table(JitCode code) : history(std::move(code)), shown_names(history.code().placements.size()) {}

    CodeHistory history;
    mutable std::vector<std::atomic<const std::string*>> shown_names;  ///< By placement.
  };

  bool knows(std::uint64_t time) const { return has_times_ && time != 0; }
  Hit hit_in(const std::optional<Table>& table, const Placement* placement) const;

  std::optional<Table> dump_;
  std::optional<Table> map_;
  bool has_times_ = false;
  bool dump_is_whole_ = true;
  bool is_swapped_ = false;
};

}  // namespace perfmill::symbols
