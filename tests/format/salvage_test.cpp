// Real recordings are damaged at seeded random places. What was there before is the expected value.

#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <random>
#include <set>

#include "support/reading.hpp"
#include "support/trickle_source.hpp"

namespace perfmill::test {
namespace {

struct Stored {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  bool is_sample = false;
  std::string bytes;
};

class Original {
 public:
  explicit Original(const std::string& name) : bytes(read_file(recording_path(name))) {
    const Pass pass(open_bytes(bytes));
    for (const Record& record : pass.records) {
      // Without the declarations before the first sample, nothing could be read.
      if (records.empty() && record.type() != RecordType::sample) continue;
      records.push_back({record.offset(), record.offset() + record.bytes().size(), record.type() == RecordType::sample,
                         std::string(detail::as_text(record.bytes()))});
    }
  }

  /// `begin` to `end` are the bytes that the damage touches; they are equal for an insertion. Says whether the record
  /// in which the damage begins, or which it directly follows, was misjudged: nothing can always tell the two apart.
  bool check(const Recording& damaged, std::uint64_t begin, std::uint64_t end) const {
    const Pass pass(damaged);
    EXPECT_FALSE(damaged.is_complete());
    std::multiset<std::string> found;
    for (const Sample& sample : pass.samples) found.emplace(detail::as_text(sample.record().bytes()));
    bool is_misjudged = false;
    for (const Stored& record : records) {
      if (!record.is_sample || !found.extract(record.bytes).empty()) continue;
      if (record.end <= begin && begin < record.end + 4) {
        is_misjudged = true;
      } else {
        EXPECT_TRUE(record.begin < end && record.end > begin) << "lost the sample at " << record.begin;
      }
    }
    for (const Sample& sample : pass.samples) {
      const Record& record = sample.record();
      if (!found.contains(std::string(detail::as_text(record.bytes())))) continue;
      EXPECT_TRUE(record.offset() < begin && begin < record.offset() + record.bytes().size())
          << "invented a sample at " << record.offset();
      is_misjudged = true;
    }
    return is_misjudged;
  }

  std::string bytes;
  std::vector<Stored> records;
};

class Salvage : public testing::TestWithParam<std::string> {
 protected:
  static constexpr int kTrials = 100;

  void TearDown() override {
    RecordProperty("misjudged", misjudged_);
    RecordProperty("trials", trials_);
    EXPECT_LE(misjudged_, trials_ / 10);
  }

  std::uint64_t between(std::uint64_t least, std::uint64_t most) { return least + random_() % (most - least + 1); }

  void overwrite_blocks(std::uint64_t alignment, const std::function<char()>& next_byte) {
    for (int trial = 0; trial < kTrials; ++trial) {
      const std::uint64_t size = 512 * between(1, 8);
      const std::uint64_t last = original_.records.back().end - size;
      const std::uint64_t begin = between(original_.records.front().begin + alignment, last) / alignment * alignment;
      const auto holds_it = [&](const Stored& record) { return record.begin < begin && begin + size <= record.end; };
      if (std::ranges::any_of(original_.records, holds_it)) continue;  // Nothing can show that.
      std::string bytes = original_.bytes;
      std::generate_n(bytes.begin() + static_cast<std::ptrdiff_t>(begin), size, next_byte);
      SCOPED_TRACE(std::to_string(size) + " bytes at " + std::to_string(begin));
      misjudged_ += original_.check(open_bytes(bytes), begin, begin + size) ? 1 : 0;
      ++trials_;
    }
  }

  Original original_{GetParam()};
  std::mt19937_64 random_{1};
  int trials_ = 0;
  int misjudged_ = 0;
};

TEST_P(Salvage, ZeroedSectors) {
  overwrite_blocks(512, [] { return '\0'; });
}

TEST_P(Salvage, ZerosAnywhere) {
  overwrite_blocks(1, [] { return '\0'; });
}

TEST_P(Salvage, NoiseSectors) {
  overwrite_blocks(512, [this] { return static_cast<char>(random_()); });
}

TEST_P(Salvage, NoiseAnywhere) {
  overwrite_blocks(1, [this] { return static_cast<char>(random_()); });
}

TEST_P(Salvage, OnesSectors) {
  overwrite_blocks(512, [] { return '\xff'; });
}

TEST_P(Salvage, TextOverBlocks) {
  overwrite_blocks(1, [this] { return static_cast<char>(between('a', 'z')); });
}

/// Without ids, nothing tells another recording's samples from its own.
class SalvageWithIds : public Salvage {};

TEST_P(SalvageWithIds, SectorsOfAnotherRecording) {
  const std::string other = read_file(recording_path("armhf-callgraph-dwarf.data"));
  std::size_t next = 0;
  overwrite_blocks(512, [&] { return other[next++ % other.size()]; });
}

class PipeSalvage : public Salvage {};

TEST_P(PipeSalvage, LinesOfTextPushedIn) {
  for (int trial = 0; trial < 4 * kTrials; ++trial) {
    const Stored& record = original_.records[between(0, original_.records.size() - 1)];
    const std::uint64_t at = trial % 2 == 0 ? record.begin : between(record.begin, record.end - 1);
    const std::string line = std::string("request handled in 12 ms; Done\t").substr(0, between(1, 31)) + "\n";
    const std::string bytes = std::string(original_.bytes).insert(at, line);
    SCOPED_TRACE(std::to_string(line.size()) + " bytes at " + std::to_string(at));
    misjudged_ += original_.check(Recording::open_source(trickle(bytes)), at, at) ? 1 : 0;
    ++trials_;
  }
}

INSTANTIATE_TEST_SUITE_P(Recordings, Salvage,
                         testing::Values("x86_64-mixed.data", "x86_64-callgraph-fp.data", "x86_64-tp-wide.data",
                                         "x86_64-lost.data", "x86_64-no-identifier.data", "x86_64-pipe.data",
                                         "x86_64-group-lost.data", "x86_64-sideband.data", "x86_64-throttle.data",
                                         "s390x-pipe.data", "s390x-tracepoints.data", "i386-pipe.data"));
INSTANTIATE_TEST_SUITE_P(Recordings, SalvageWithIds,
                         testing::Values("x86_64-mixed.data", "x86_64-tp-wide.data", "x86_64-lost.data",
                                         "x86_64-pipe.data", "x86_64-group-lost.data", "i386-pipe.data"));
INSTANTIATE_TEST_SUITE_P(Recordings, PipeSalvage,
                         testing::Values("x86_64-pipe.data", "s390x-pipe.data", "i386-pipe.data"));

}  // namespace
}  // namespace perfmill::test
