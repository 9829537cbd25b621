#pragma once

#include <cstdint>

#include "format/spe/packets.hpp"

namespace perfmill::format::spe {

/// What the records of one CPU mean. The numbers of the Data Source packet are up to the core's maker.
struct Core {
  enum class Sources : std::uint8_t { unknown, arm, ampere, hisilicon };

  Sources sources = Sources::unknown;
  bool tells_snoops = false;

  /// `event_filter` has the bits of the Events packet that the core can filter by.
  static Core of(std::uint64_t midr, std::uint64_t event_filter);
};

/// The word of a DataSource, as perf makes it.
std::uint64_t data_source_of(const Operation& operation, Core core);

}  // namespace perfmill::format::spe
