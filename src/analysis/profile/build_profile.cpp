#include "analysis/profile/site_table.hpp"
#include "analysis/profile/totals.hpp"
#include "analysis/profile/waits.hpp"
#include "perfmill/parallel.hpp"
#include "stream/selector.hpp"

namespace perfmill {
namespace analysis {
namespace {

/// What the workers share. The prepare step has the first group, and the commit step the last.
struct Job {
  Job(const Recording& recording, const ProfileOptions& given)
      : options(given),
        tracker(recording),
        selector(given.selection, recording.events()),
        statistics(recording, given.selection),
        symbolizer(recording, given.symbols),
        sums(profile, given.time_slices),
        waits(sums, given.selection) {}

  const ProfileOptions& options;
  ProcessTracker tracker;
  stream::Selector selector;
  StatisticsCollector statistics;

  Symbolizer symbolizer;
  SiteTable sites;
  std::deque<Totals> totals;  ///< One for each worker.

  Profile profile;
  Sums sums;
  Waits waits;
};

class Worker final : public BatchWorker {
 public:
  explicit Worker(Job& job)
      : job_(job),
        resolver_(job.symbolizer),
        sites_(job.sites),
        totals_(job.options.totals ? &job.totals.emplace_back() : nullptr) {}

  void prepare(const Batch& batch) override {
    job_.statistics.add(batch);
    job_.tracker.follow(batch, threads_);
    items_.clear();
    const std::span<const Record> records = batch.records();
    for (std::size_t index = 0; index < records.size(); ++index) {
      if (job_.selector.keeps(records[index]) && records[index].is<Sample>()) items_.push_back({index});
    }
  }

  void work(const Batch& batch) override {
    stack_sites_.clear();
    branches_.clear();
    accesses_.clear();
    for (Item& item : items_) {
      const Sample sample(batch.records()[item.record]);
      const ThreadState& thread = threads_[item.record];
      item.event = event_of(sample);
      if (job_.options.by_cpu) item.cpu = sample.record().origin_cpu().value_or(kNone);
      item.period = sample.period();
      item.time = sample.time().value_or(0);
      resolve(sample, thread, item);
      if (job_.options.branches) add_branches(sample, thread);
      if (job_.options.accesses) add_access(sample, item.stack.own_site);
    }
  }

  void commit(const Batch& batch) override {
    last_thread_ = nullptr;
    followed_ = 0;
    std::span<const Index> sites = stack_sites_;
    for (std::size_t i = 0; i < items_.size(); ++i) {
      prefetch_after(i);
      Item& item = items_[i];
      item.stack.sites = sites.first(item.depth);
      sites = sites.subspan(item.depth);
      add(item, batch);
    }
    if (job_.options.off_cpu) follow_waits(batch, batch.size());
    for (const Profile::Branch& branch : branches_) job_.sums.add(branch);
    for (const Profile::Access& access : accesses_) job_.sums.add(access);
  }

 private:
  struct Item {
    std::size_t record = 0;
    std::size_t depth = 0;
    StackKey stack;
    // What commit() needs of the record, which has left the cache by then.
    Index event = 0;
    Index cpu = kNone;
    std::uint64_t period = 0;
    std::uint64_t time = 0;
    Index likely_stack = kNone;
  };

  void prefetch_after(std::size_t item) {
    constexpr std::size_t kStep = 6;
    if (item + 3 * kStep >= items_.size()) return;
    job_.sums.prefetch_slot(items_[item + 3 * kStep].stack.hash);
    Item& nearer = items_[item + 2 * kStep];
    nearer.likely_stack = job_.sums.prefetch_stack(nearer.stack.hash);
    job_.sums.prefetch_contents(items_[item + kStep].likely_stack);
  }

  void resolve(const Sample& sample, const ThreadState& thread, Item& item) {
    constexpr Stack kNoStack{.end = StackEnd::not_recorded};
    const Stack stack = job_.options.stacks || totals_ != nullptr ? resolver_.stack(sample, thread) : kNoStack;
    const bool starts_at_ip =
        !stack.locations.empty() && stack.locations[0]->address == sample.ip().value_or(stack.locations[0]->address);
    const Location& own = starts_at_ip ? *stack.locations[0] : resolver_.leaf(sample, thread);
    if (totals_ != nullptr) totals_->add(item.event, item.period, own, stack);
    number_sites(job_.options.stacks ? stack : kNoStack, sites_.of(own), item);
  }

  void number_sites(const Stack& stack, Index own, Item& item) {
    const std::size_t first = stack_sites_.size();
    std::uint64_t hash = 0;
    stack_sites_.resize(first + stack.locations.size());
    Index* const sites = stack_sites_.data() + first;
    for (std::size_t depth = 0; depth < stack.keys.size(); ++depth) {
      sites[depth] = sites_.of(stack.keys[depth], *stack.locations[depth]);
      hash = std::rotl(hash, 13) + sites[depth] * 0x2545f4914f6cdd1dU;
    }
    if (stack.locations.empty()) stack_sites_.push_back(own);
    item.depth = stack_sites_.size() - first;
    item.stack = {.own_site = own, .end = stack.end, .hash = hash_of(hash, own)};
  }

  void add_branches(const Sample& sample, const ThreadState& thread) {
    const auto site_of = [&](std::uint64_t address) {
      return sites_.of(resolver_.locate(sample.record(), thread, address));
    };
    for (const Branch branch : sample.branches()) {
      if (branch.from() == 0 && branch.to() == 0) continue;  // A slot that the hardware has not filled.
      branches_.push_back({event_of(sample), site_of(branch.from()), site_of(branch.to()), 1,
                           branch.predicted() ? 1U : 0U, branch.mispredicted() ? 1U : 0U, branch.cycles()});
    }
  }

  void add_access(const Sample& sample, Index site) {
    const std::optional<DataSource> source = sample.data_source();
    if (!source) return;
    // No access takes no time: 0 is what the kernel writes where the hardware does not tell.
    const std::uint64_t latency = sample.weight().value_or(Weight()).value;
    accesses_.push_back({event_of(sample), site, *source, latency != 0 ? std::optional(latency) : std::nullopt, 1});
  }

  void add(const Item& item, const Batch& batch) {
    if (job_.options.off_cpu) follow_waits(batch, item.record);
    const ThreadState& thread = threads_[item.record];
    if (std::exchange(last_thread_, &thread) != &thread) last_thread_index_ = job_.sums.thread(thread);
    const Profile::Entry entry{.event = item.event,
                               .thread = last_thread_index_,
                               .stack = job_.sums.stack(item.stack),
                               .cpu = item.cpu,
                               .samples = 1,
                               .period = item.period};
    // Neither 0 nor the times of off-CPU totals are real ones.
    job_.sums.add(entry, item.time != 0 && detail::is_clock_time(item.time) ? std::optional(item.time) : std::nullopt);
    if (job_.options.off_cpu) job_.waits.add_sample(Sample(batch.records()[item.record]), &entry);
    followed_ = item.record + 1;
  }

  /// Through the records that have no item.
  void follow_waits(const Batch& batch, std::size_t end) {
    for (; followed_ < end; ++followed_) {
      const Record& record = batch.records()[followed_];
      if (const auto sample = record.as<Sample>()) {
        job_.waits.add_sample(*sample, nullptr);
      } else {
        job_.waits.add_other(record, threads_[followed_]);
      }
    }
  }

  static Index event_of(const Sample& sample) { return static_cast<Index>(sample.event().index()); }

  Job& job_;
  StackResolver resolver_;
  SiteCache sites_;
  Totals* totals_;

  ThreadStates threads_;
  std::vector<Item> items_;
  std::vector<Index> stack_sites_;
  std::vector<Profile::Branch> branches_;
  std::vector<Profile::Access> accesses_;

  const ThreadState* last_thread_ = nullptr;
  Index last_thread_index_ = 0;
  std::size_t followed_ = 0;
};

bool counts_nanoseconds(const Event& event) {
  const std::optional<SoftwareEvent> software = event.attr().software();
  return software == SoftwareEvent::cpu_clock || software == SoftwareEvent::task_clock || event.name() == "offcpu-time";
}

void total_events(std::span<const Event> events, Profile& profile) {
  for (const Event& event : events) {
    profile.events.push_back({.name = std::string(event.name()), .counts_nanoseconds = counts_nanoseconds(event)});
  }
  profile.events.push_back({.name = "off-cpu", .counts_nanoseconds = true, .is_off_cpu = true});
  for (Profile::Entry& entry : profile.entries) {
    if (entry.event == kNone) entry.event = static_cast<Index>(events.size());
    profile.events[entry.event].samples += entry.samples;
    profile.events[entry.event].period += entry.period;
  }
  if (profile.events.back().samples == 0) profile.events.pop_back();
}

}  // namespace
}  // namespace analysis

Profile build_profile(const Recording& recording, const ProfileOptions& options) {
  analysis::Job job(recording, options);
  // The workers select, as a sample that is left out can still end another thread's wait.
  Reader reader = recording.records({.order = Order::time, .expand_samples = true});
  process_batches(reader, options.threads, [&job] { return std::make_unique<analysis::Worker>(job); });

  Profile profile = std::move(job.profile);
  job.sites.finish(profile);
  profile.totals = analysis::Totals::join(job.totals);
  analysis::total_events(recording.events(), profile);
  profile.unmeasured_waits = job.waits.unmeasured();
  profile.late_records = reader.late_records();
  profile.symbols = job.symbolizer.summary();
  profile.statistics = job.statistics.result();
  return profile;
}

}  // namespace perfmill
