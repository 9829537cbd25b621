#pragma once

// Random recordings, and a plain model of the order that their records belong in.

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "perfmill/recording.hpp"
#include "support/files.hpp"

namespace perfmill::test {

enum class Rounds { right, wrong, absent };
enum class Medium { file, saved_pipe, pipe, directory, compressed_file, compressed_pipe, compressed_directory };

struct Scenario {
  std::uint64_t seed = 0;
  Rounds rounds = Rounds::right;
  std::size_t records = 1000;
  std::size_t longest_run = 40;  ///< Of one CPU's records, from one draining of its buffer.
  std::size_t most_frames = 8;
  bool newest_first = false;
  bool has_odd_times = true;  ///< Time 0, times from 2^63, and records without a time.
};

struct Planned {
  enum class Kind { sample, comm, round };

  Kind kind = Kind::sample;
  std::uint32_t cpu = 0;
  std::optional<std::uint64_t> time;
};

/// Where a record belongs in time order.
struct Place {
  std::uint64_t time = 0;
  std::size_t serial = 0;  ///< Counts the samples and COMM records in file order.
  bool is_sample = false;
  bool has_real_time = false;  ///< One of its own, and not 0.

  auto operator<=>(const Place&) const = default;
};

class OrderModel {
 public:
  OrderModel(const Scenario& scenario, Medium medium);

  Recording open() const;
  /// In file order.
  const std::vector<Place>& places() const { return places_; }
  /// Empty for perf's own records. Throws if the record's bytes are not those that were written.
  std::optional<Place> place_of(const Record& record) const;

 private:
  std::string write(const std::vector<Planned>& plan, bool is_bare);
  std::vector<std::uint64_t> callchain_of(std::size_t serial) const;

  Scenario scenario_;
  Medium medium_;
  TempDir directory_;
  std::vector<Place> places_;
};

}  // namespace perfmill::test
