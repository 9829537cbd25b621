#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "perfmill/damage.hpp"

namespace perfmill::format {

/// Lists each damaged place once, however many passes meet it.
class DamageLog {
 public:
  std::span<const Damage> entries() const { return entries_; }

  /// From now on, damage throws Error (damaged).
  void make_strict() { is_strict_ = true; }

  /// Damage outside the records, or to a file as a whole.
  void add(Damage damage);
  /// Damage among the records. Each pass meets it in the same order, but a later pass may find more.
  void add_gap(Damage damage);
  /// A file ends in a partial record. Extends the entry that says the file is cut or unfinished, or adds a new one.
  void add_cut(Damage damage);

 private:
  bool is_strict_ = false;
  std::vector<Damage> entries_;
  std::pair<std::uint32_t, std::uint64_t> gaps_known_before_;
};

}  // namespace perfmill::format
