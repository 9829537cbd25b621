#pragma once

#include <array>
#include <string>
#include <unordered_map>

#include "perfmill/recording.hpp"

namespace perfmill::stream {

/// Counts what the samples have in the fields that a selection narrows, to explain it if none is selected. A field's
/// values are counted only until its filter passes a sample.
class Census {
 public:
  /// Whether a sample passes each filter, by Mismatch::Field.
  using Verdicts = std::array<bool, 6>;

  explicit Census(const Selection& selection);

  /// Takes the records that are no samples, for the threads' names.
  void follow(const Record& other);
  void add(const Record& sample, const Verdicts& verdicts);
  /// Counts the names in a sorted pass of their own, for a caller whose samples will come in file order.
  void count_name_early(const Record& sample);

  std::optional<Mismatch> result() const;

 private:
  struct Tally {
    Mismatch::Field field{};
    std::uint64_t matches = 0;
    std::unordered_map<std::int64_t, std::uint64_t> by_number{};
    std::unordered_map<std::string, std::uint64_t> by_name{};
  };

  void count_value(const Record& sample, Tally& tally);
  const std::string* name_of_thread(std::int64_t tid) const;
  Mismatch::Filter summarize(const Tally& tally) const;

  std::vector<Tally> tallies_;
  std::unordered_map<std::int64_t, std::string> thread_names_{{0, "swapper"}};
  std::unordered_map<std::int64_t, std::string> event_names_;
  bool needs_thread_names_;
  bool has_counted_names_ = false;
  std::uint64_t samples_ = 0;
  TimeRange times_;
};

}  // namespace perfmill::stream
