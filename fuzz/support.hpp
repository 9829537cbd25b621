#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "perfmill/recording.hpp"

namespace perfmill::fuzz {

/// Each target defines this. It may end by an Error that blames the input; any other exception is a finding.
void test_one(Bytes input);

void require(bool holds, const char* invariant);

/// Doing everything to every input would be slow, so an input's size picks among the options, and mutation tries all.
class Choices {
 public:
  explicit Choices(Bytes input) : rest_(input.size() * 0x9e3779b97f4a7c15 >> 32) {}

  unsigned below(unsigned count) {
    const auto choice = static_cast<unsigned>(rest_ % count);
    rest_ /= count;
    return choice;
  }
  bool flag() { return below(2) != 0; }
  /// The default, or one so small that records go to the temporary file.
  std::size_t memory_budget() { return flag() ? ReadOptions{}.memory_budget : 512; }

 private:
  std::uint64_t rest_;
};

/// What a pass delivered, whatever its order.
struct Digest {
  std::uint64_t records = 0;
  std::uint64_t hash = 0;

  bool operator==(const Digest&) const = default;
};

/// Makes a pass, and checks its order.
Digest read_all(const Recording& recording, const ReadOptions& options);

/// Makes a pass through an exporter, which calls every accessor, and checks that the output is harmless text.
void export_all(const Recording& recording, Choices& choices);

}  // namespace perfmill::fuzz
