#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "perfmill/damage.hpp"

namespace perfmill::format {

/// Collects each damage once, however many passes meet it.
class DamageLog {
 public:
  std::span<const Damage> entries() const { return entries_; }

  /// From now on, damage throws Error (damaged).
  void make_strict() { is_strict_ = true; }

  /// Damage outside the records, or to a file as a whole.
  void add(Damage damage);
  /// Damage among the records, which each pass meets in the same order. A later pass knows more events, and can find
  /// more.
  void add_gap(Damage damage);
  /// A file's last bytes are no whole record. If the file is already known to be cut or unfinished, this completes that
  /// entry; otherwise it is one of its own.
  void add_cut(Damage damage);

 private:
  bool is_strict_ = false;
  std::vector<Damage> entries_;
  std::pair<std::uint32_t, std::uint64_t> gaps_known_before_;
};

}  // namespace perfmill::format
