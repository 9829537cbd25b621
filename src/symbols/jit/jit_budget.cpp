#include "symbols/jit/jit_budget.hpp"

#include <vector>

#include "symbols/jit/jit_tables.hpp"

namespace perfmill::symbols {

std::unique_lock<std::mutex> JitBudget::hold() {
  static std::atomic<std::size_t> threads = 0;
  thread_local const std::size_t own = threads++ % kLocks;
  return std::unique_lock(locks_[own].mutex);
}

void JitBudget::keep(const std::shared_ptr<Slot>& slot, std::shared_ptr<const JitTables> tables, bool was_dropped) {
  std::vector<std::shared_ptr<const JitTables>> dropped;  // Freed after the locks.
  std::array<std::unique_lock<std::mutex>, kLocks> held;
  for (std::size_t i = 0; i < kLocks; ++i) held[i] = std::unique_lock(locks_[i].mutex);

  used_ += tables->footprint();
  if (was_dropped) limit_ += tables->footprint();
  while (used_ > limit_ && !filled_.empty()) {
    std::shared_ptr<Slot> oldest = std::move(filled_.front());
    filled_.pop_front();
    if (oldest->was_used.exchange(false)) {
      filled_.push_back(std::move(oldest));
    } else {
      used_ -= oldest->tables->footprint();
      dropped.push_back(std::move(oldest->tables));
    }
  }
  slot->tables = std::move(tables);
  filled_.push_back(slot);
}

}  // namespace perfmill::symbols
