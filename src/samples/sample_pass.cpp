#include "samples/sample_pass.hpp"

#include <utility>

#include "stream/pipeline.hpp"

namespace perfmill {

using detail::SamplePass;

SamplePass::SamplePass(const Recording& recording, const PassOptions& options)
    : recording_(recording),
      options_(options),
      tally_(recording, options.selection, options.counts_left_out),
      threads_(stream::thread_count(options.threads)) {
  if (options.follows_threads) tracker_.emplace(recording);
  if (!options.symbols) return;
  symbolizer_.emplace(recording, *options.symbols);
  for (PerThread& own : threads_)
    own.batch.resolver_ = &own.resolver.emplace(*symbolizer_, options.merges_unmapped_callers);
}

void SamplePass::start() {
  if (reader_) return;
  if (options_.order == Order::file) tally_.selector().learn_names(recording_);
  // The reader does not select: drop rates need the number of all samples, and any sample can end a wait or a gap.
  reader_ = recording_.records({.order = options_.order, .expand_samples = true});
}

bool SamplePass::read(SampleBatch& batch) {
  start();
  at_end_ = at_end_ || !reader_->next(batch.batch_);
  if (at_end_) return false;
  batch.first_ = std::exchange(records_, records_ + batch.batch_.size());
  batch.selected_count_ = tally_.add(batch.batch_, batch.selected_, batch.left_out_);
  if (tracker_) tracker_->follow(batch.batch_, batch.threads_);
  return true;
}

bool SamplePass::run(const std::function<std::unique_ptr<SampleWorker>()>& make_worker,
                     const std::function<bool()>& wants_more) {
  for (PerThread& own : threads_) {
    if (!own.worker) own.worker = make_worker();
  }
  const auto take = [&](std::size_t thread) {
    PerThread& own = threads_[thread];
    if (!wants_more() || !read(own.batch)) return false;
    own.worker->prepare(own.batch);
    return true;
  };
  const auto work = [this](std::size_t thread) {
    PerThread& own = threads_[thread];
    if (options_.may_forget_sites && own.resolver && own.resolver->renew_table()) own.worker->forget_sites();
    own.worker->work(own.batch);
  };
  const auto commit = [this](std::size_t thread) { threads_[thread].worker->commit(threads_[thread].batch); };
  stream::run_pipeline(threads_.size(), {take, work, commit});
  return !at_end_;
}

const SampleBatch* SamplePass::next() { return read(threads_.front().batch) ? &threads_.front().batch : nullptr; }

PassSummary SamplePass::summary() const {
  PassSummary summary{.damage = {recording_.damage().begin(), recording_.damage().end()}};
  summarize(summary);
  return summary;
}

SiteAddress SampleBatch::site_at(std::size_t index, std::uint64_t address, CpuMode cpu_mode) const {
  return resolver_->locate(records()[index], thread(index), address, cpu_mode);
}

PassSummary process_samples(const Recording& recording, const NamingOptions& options, unsigned threads,
                            const std::function<std::unique_ptr<SampleWorker>()>& make_worker) {
  SamplePass pass(recording, {options.selection, options.symbols, threads});
  pass.run(make_worker);
  return pass.summary();
}

}  // namespace perfmill
