#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "perfmill/recording.hpp"
#include "perfmill/sample.hpp"
#include "support/files.hpp"

namespace perfmill::test {

/// A whole pass, kept in memory.
class Pass {
 public:
  explicit Pass(const Recording& recording, const ReadOptions& options = {.order = Order::file}) {
    Reader reader = recording.records(options);
    for (Batch batch; reader.next(batch);) {
      batches_.push_back(batch);
      for (const Record& record : batch) {
        records.push_back(record);
        if (const auto sample = record.as<Sample>()) samples.push_back(*sample);
      }
    }
    late = reader.late_records();
  }

  /// The bytes of each record that the kernel wrote.
  std::vector<std::string> kernel_bytes() const {
    std::vector<std::string> all;
    for (const Record& record : records) {
      if (is_kernel_type(record.type())) all.emplace_back(detail::as_text(record.bytes()));
    }
    return all;
  }

  std::vector<Record> records;
  std::vector<Sample> samples;
  std::uint64_t late = 0;

 private:
  std::vector<Batch> batches_;
};

inline Recording open_bundled(std::string_view name) { return Recording::open(recording_path(name)); }

/// `bytes` must outlive it.
inline Recording open_bytes(const std::string& bytes) { return Recording::open_memory(bytes_of(bytes)); }
Recording open_bytes(std::string&&) = delete;

inline std::vector<std::uint64_t> to_vector(Words words) {
  std::vector<std::uint64_t> all;
  for (const std::uint64_t word : words) all.push_back(word);
  return all;
}

}  // namespace perfmill::test
