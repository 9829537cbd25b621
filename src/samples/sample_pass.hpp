#pragma once

#include <deque>
#include <thread>

#include "perfmill/sample_pass.hpp"
#include "samples/site_resolver.hpp"
#include "samples/statistics/record_tally.hpp"

namespace perfmill::detail {

/// What an output needs of the pass.
struct PassOptions {
  Selection selection{};
  std::optional<SymbolOptions> symbols{};  ///< Without them, no sample may be asked for a site.
  unsigned threads = 0;
  bool follows_threads = true;  ///< Without this, nothing may ask for a record's thread.
  /// For an output that keeps no numbers across SampleWorker::forget_sites(), and so has bounded memory.
  bool may_forget_sites = false;
  /// Broken stacks bring ever new addresses outside all mappings. With this, or with `may_forget_sites`, those share a
  /// site.
  bool merges_unmapped_callers = false;
  bool counts_left_out = false;  ///< See RecordTally.
  Order order = Order::time;
  bool expands_samples = true;     ///< Without this, samples come as they are stored.
  bool is_one_of_several = false;  ///< See stream::Selector.
};

/// Joins reader, selection, statistics, process state and names, for every output that reads samples.
class SamplePass {
 public:
  /// Throws for a selection or symbol options that cannot be right. It reads nothing yet.
  /// With the symbolizer of an earlier pass, which must be over, this one goes on with its images and sites.
  SamplePass(const Recording& recording, const PassOptions& options, std::optional<Symbolizer> earlier = {});

  /// Throws now, before an output has written anything, if the recording cannot be read again.
  void start();
  /// Works until the recording ends, or until `wants_more` says no; false at the end. Only the first call makes
  /// workers.
  bool run(
      const std::function<std::unique_ptr<SampleWorker>()>& make_worker,
      const std::function<bool()>& wants_more = [] { return true; });
  /// For a pass without workers: the next batch, or null at the end.
  const SampleBatch* next();

  PassSummary summary() const;
  /// Fills the members that an output's own result shares with PassSummary.
  void summarize(auto& result) const {
    result.late_records = late_records();
    result.statistics = tally_.result();
    if (symbolizer_) result.symbols = symbolizer_->summary();
  }
  Statistics statistics() const { return tally_.result(); }
  std::uint64_t late_records() const { return reader_ ? reader_->late_records() : 0; }
  const Symbolizer& symbolizer() const { return *symbolizer_; }
  const stream::Selector& selector() { return tally_.selector(); }
  /// Without PassOptions::may_forget_sites, all resolvers have the same table.
  SiteResolver& resolver() { return *threads_.front().resolver; }
  static const SiteResolver& resolver_of(const SampleBatch& batch) { return *batch.resolver_; }
  /// The indexes of the samples that the selection leaves out.
  static std::span<const std::uint32_t> left_out(const SampleBatch& batch) { return batch.left_out_; }
  /// Names a kernel address in any record of the batch.
  static const Site& kernel_site(const SampleBatch& batch, std::size_t index, std::uint64_t address) {
    return *batch.resolver_->locate(batch.records()[index], batch.thread(index), address, CpuMode::kernel).site;
  }

 private:
  struct alignas(128) PerThread {
    std::optional<SiteResolver> resolver;
    SampleBatch batch;
    std::unique_ptr<SampleWorker> worker;
  };

  bool read(SampleBatch& batch);

  Recording recording_;
  PassOptions options_;
  RecordTally tally_;
  std::optional<ProcessTracker> tracker_;
  std::optional<Symbolizer> symbolizer_;
  std::jthread kernel_loader_;
  std::optional<Reader> reader_;
  std::deque<PerThread> threads_;
  std::uint64_t records_ = 0;
  bool at_end_ = false;
};

}  // namespace perfmill::detail
