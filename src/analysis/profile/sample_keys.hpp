#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "perfmill/metadata.hpp"
#include "perfmill/profile.hpp"
#include "perfmill/recordings.hpp"
#include "perfmill/sample_pass.hpp"
#include "printfmt/printer.hpp"

namespace perfmill::analysis {

/// Reads the values of ProfileOptions::sample_keys. One thread at a time, in the order of the records.
class SampleKeys {
 public:
  SampleKeys(const Recording& recording, const Recordings::Run& run, const ProfileOptions& options)
      : recording_(recording), run_(run), options_(options) {}

  /// Learns the paths of cgroups.
  void follow(const SampleBatch& batch);
  /// They last until the next call.
  const std::vector<KeyValue>& values_of(const SampleBatch& batch, std::size_t index);
  /// Those that are known without a sample; none at all if no key is about the run.
  std::vector<KeyValue> values_of_run() const;

 private:
  KeyValue value_of_run(const std::string& key) const;
  KeyValue value_of(const std::string& key, const SampleBatch& batch, std::size_t index);
  KeyValue field_of(const Sample& sample, const TracepointField& field);
  KeyValue trace_of(const SampleBatch& batch, std::size_t index);
  KeyValue socket_of(const Sample& sample);
  const printfmt::Printer& printer_of(const TracepointFormat& format);
  const Metadata& metadata();

  const Recording& recording_;
  const Recordings::Run& run_;
  const ProfileOptions& options_;
  std::optional<Metadata> metadata_;
  std::unordered_map<const TracepointFormat*, printfmt::Printer> printers_;
  std::unordered_map<std::uint64_t, std::string> cgroups_;
  std::vector<KeyValue> values_;
};

}  // namespace perfmill::analysis
