#pragma once

#include <string>
#include <vector>

#include "base/index_table.hpp"
#include "export/perfetto/wire.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill::perfetto {

/// The number of something interned, from 1.
using Iid = std::uint32_t;

/// The interned strings of one packet sequence. What is new goes to `wire` as a packet, so none may be open there.
class Sequence {
 public:
  /// Tells the reader to forget what was interned under this id before.
  Sequence(Wire& wire, std::uint64_t id);

  Iid intern(Interned table, std::string_view text);
  /// For what is no string. `fill` writes its fields.
  void define(Interned table, auto fill) {
    wire_->packet(id_, [&] { wire_->message(Packet::interned_data, [&] { wire_->message(table, fill); }); });
  }

  std::uint64_t id() const { return id_; }
  /// Roughly the bytes that it holds.
  std::size_t weight() const { return weight_; }

 private:
  Wire* wire_;
  std::uint64_t id_;
  std::vector<std::pair<Interned, std::string>> strings_;
  base::IndexTable index_;
  std::size_t weight_ = 0;
};

/// Whoever holds more interned data than this starts anew, which bounds memory.
inline constexpr std::size_t kMostInternedBytes = std::size_t{16} << 20;

/// The function, or else the site's binary in brackets.
std::string label_of(const Site& site, const Frame& frame);

}  // namespace perfmill::perfetto
