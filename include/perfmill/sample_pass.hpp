#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "perfmill/named_samples.hpp"

namespace perfmill {

namespace detail {
class SamplePass;
}

/// Consecutive records of a pass, with their threads. An index is a place in records().
class SampleBatch {
 public:
  /// In time order, with the side-band records and the samples that are not selected.
  std::span<const Record> records() const { return batch_.records(); }
  /// The indexes of the selected samples whose event is known.
  std::span<const std::uint32_t> selected() const { return {selected_.data(), selected_count_}; }

  const ThreadState& thread(std::size_t index) const { return threads_[index]; }
  /// A sample counts in the SymbolSummary each time that a worker comes back to it for names.
  NamedSample sample(std::size_t index) const { return {records()[index], thread(index), resolver_, first_ + index}; }

 private:
  friend class detail::SamplePass;
  Batch batch_;
  ThreadStates threads_;
  std::vector<std::uint32_t> selected_;
  std::size_t selected_count_ = 0;
  std::vector<std::uint32_t> left_out_;
  detail::SiteResolver* resolver_ = nullptr;
  std::uint64_t first_ = 0;  ///< How many records the pass gave before these.
};

/// One thread's part in process_samples(). The steps are those of BatchWorker.
class SampleWorker {
 public:
  SampleWorker() = default;
  SampleWorker(const SampleWorker&) = delete;
  SampleWorker& operator=(const SampleWorker&) = delete;
  virtual ~SampleWorker() = default;

  virtual void prepare(const SampleBatch& /*batch*/) {}
  virtual void work(const SampleBatch& /*batch*/) {}
  virtual void commit(const SampleBatch& /*batch*/) {}

 private:
  friend class detail::SamplePass;
  /// The library's streaming outputs bound their memory by letting the pass number its sites anew between batches.
  virtual void forget_sites() {}
};

/// NamedSamples on `threads` threads, the caller's among them; 0 chooses by the number of CPUs. `make_worker` is called
/// once for each, beforehand. The workers share the numbers of sites, functions and stacks, which therefore differ from
/// run to run. The first exception stops them all and is thrown here.
PassSummary process_samples(const Recording& recording, const NamingOptions& options, unsigned threads,
                            const std::function<std::unique_ptr<SampleWorker>()>& make_worker);

}  // namespace perfmill
