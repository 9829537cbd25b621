#include "samples/sample_pass.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "perfmill/metadata.hpp"
#include "stream/pipeline.hpp"

#include <sys/stat.h>

namespace perfmill {

using detail::SamplePass;

namespace {

/// perf lists the build ids of just the binaries that have samples.
bool samples_kernel(const Recording& recording) {
  return std::ranges::count(recording.metadata().build_ids, CpuMode::kernel, &BuildIdEntry::cpu_mode) != 0;
}

/// The kernel is among a file's first mappings. This reads them through a Recording of its own, for another thread.
void load_kernel(const std::string& path, const Symbolizer& symbolizer) noexcept try {
  const Recording recording = Recording::open(path);
  Batch batch;
  ThreadStates states;
  recording.records(Order::file).next(batch);
  ProcessTracker(recording).follow(batch, states);
  for (std::size_t index = 0; index < batch.size(); ++index) {
    const auto mmap = batch.records()[index].as<Mmap>();
    const Mapping* const mapping = mmap ? states[index].kernel.find(mmap->start()) : nullptr;
    if (mapping != nullptr && mapping->binary->kind == BinaryKind::kernel)
      return static_cast<void>(symbolizer.find(*mapping->binary));
  }
} catch (const std::exception&) {
  // The pass meets the same fault, and reports it.
}

}  // namespace

SamplePass::SamplePass(const Recording& recording, const PassOptions& options, std::optional<Symbolizer> earlier)
    : recording_(recording),
      options_(options),
      tally_(recording, options.selection, options.counts_left_out, options.is_one_of_several),
      symbolizer_(std::move(earlier)),
      threads_(stream::thread_count(options.threads)) {
  if (options.follows_threads) tracker_.emplace(recording);
  if (!options.symbols) return;
  if (symbolizer_) {
    symbolizer_->move_on(recording);
  } else {
    symbolizer_.emplace(recording, *options.symbols);
  }
  for (PerThread& own : threads_)
    own.batch.resolver_ =
        &own.resolver.emplace(*symbolizer_, options.merges_unmapped_callers || options.may_forget_sites);
}

void SamplePass::start() {
  if (reader_) return;
  // Reading /proc/kallsyms takes as long as indexing a large file, and every worker would have to wait for it.
  struct stat status {};
  const bool is_plain_file = recording_.container() == Container::file && recording_.packing() == Packing::none &&
                             ::stat(recording_.files().front().c_str(), &status) == 0 && S_ISREG(status.st_mode);
  // With debuginfod it could start a download that no selected sample needs.
  if (symbolizer_ && !options_.symbols->debuginfod && threads_.size() > 1 && is_plain_file &&
      samples_kernel(recording_)) {
    try {
      kernel_loader_ = std::jthread(load_kernel, recording_.files().front(), *symbolizer_);
    } catch (const std::system_error&) {
      // The first worker that needs the kernel loads it.
    }
  }
  if (options_.order == Order::file) tally_.selector().learn_names(recording_);
  // The reader does not select: drop rates need the number of all samples, and any sample can end a wait or a gap.
  reader_ = recording_.records(
      {.order = options_.order, .expand_samples = options_.expands_samples, .threads = options_.threads});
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

PassSummary process_samples(const Recording& recording, const NamingOptions& options, unsigned threads,
                            const std::function<std::unique_ptr<SampleWorker>()>& make_worker) {
  SamplePass pass(recording, {options.selection, options.symbols, threads});
  pass.run(make_worker);
  return pass.summary();
}

}  // namespace perfmill
