#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>

namespace perfmill::symbols {

class JitTables;

/// Bounds the memory of the parsed map files and jitdumps of a pass, by dropping those that were not used lately.
/// Most are of processes that have ended. One that is needed again widens the bound, so that none is parsed over and
/// over.
class JitBudget {
 public:
  /// Where one process's tables are kept.
  struct Slot {
    std::shared_ptr<const JitTables> tables;  ///< Null once dropped. Read it under hold().
    std::atomic<bool> was_used = false;
  };

  explicit JitBudget(std::size_t bytes = 16 << 20) : limit_(bytes) {}

  /// Keeps all slots as they are. Threads get different locks, so they do not wait for each other.
  std::unique_lock<std::mutex> hold();
  /// Fills an empty slot, and may empty others. Not under hold().
  void keep(const std::shared_ptr<Slot>& slot, std::shared_ptr<const JitTables> tables, bool was_dropped);

 private:
  static constexpr std::size_t kLocks = 16;
  struct alignas(128) Lock {
    std::mutex mutex;
  };

  std::array<Lock, kLocks> locks_;            ///< A change takes them all.
  std::deque<std::shared_ptr<Slot>> filled_;  ///< The next to be dropped first.
  std::size_t used_ = 0;
  std::size_t limit_;
};

}  // namespace perfmill::symbols
