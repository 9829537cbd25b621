#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "perfmill/damage.hpp"
#include "perfmill/error.hpp"
#include "perfmill/metadata.hpp"
#include "perfmill/opening.hpp"

namespace perfmill::format::raw_trace {

/// All of a recording but its records.
struct Header {
  struct StoredEvent {
    std::vector<std::byte> attr;
    std::vector<std::uint64_t> ids;
    std::string name;  ///< Empty unless it was recorded.
  };

  std::endian byte_order = std::endian::little;
  Container container = Container::file;
  /// For each file of the recording, the sequence number that follows its last record.
  std::vector<std::uint64_t> file_ends;
  /// Both are empty for a pipe, whose records declare them.
  std::vector<StoredEvent> events;
  std::map<Feature, std::vector<std::byte>> features;
  std::vector<Damage> damage;

  std::vector<std::byte> encode() const;
  /// Throws Error (damaged), or (unsupported) for a later version.
  static Header decode(Bytes bytes);
};

}  // namespace perfmill::format::raw_trace
