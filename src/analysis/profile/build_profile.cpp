#include <utility>

#include "analysis/profile/profile_pass.hpp"
#include "analysis/profile/sample_keys.hpp"
#include "analysis/profile/totals.hpp"
#include "analysis/profile/waits.hpp"

namespace perfmill {
namespace analysis {
namespace {

/// What the workers of one run share. Only the commit step changes the sums and the waits.
struct ProfileJob {
  const ProfileOptions& options;
  detail::JointPass& pass;
  const detail::JointPass::Part& part;
  Sums& sums;
  SampleKeys keys{part.recording, part.run, options};
  std::optional<Waits> waits{};
};

class ProfileWorker final : public SampleWorker {
 public:
  ProfileWorker(ProfileJob& job, Totals* totals) : job_(job), totals_(totals) {
    if (job.waits) waits_.emplace(job.waits->tracker());
  }

  void prepare(const SampleBatch& /*batch*/) override {
    const std::vector<Index>& numbers = job_.pass.event_numbers(job_.part);
    if (numbers.size() != event_numbers_.size()) event_numbers_ = numbers;
  }

  void work(const SampleBatch& batch) override {
    items_.clear();
    stack_sites_.clear();
    branches_.clear();
    accesses_.clear();
    if (waits_) waits_->start();
    for (const std::uint32_t index : batch.selected()) {
      const NamedSample sample = batch.sample(index);
      const Index event = event_numbers_[sample.event().index()];
      constexpr SiteStack kNoStack{.end = StackEnd::not_recorded};
      const SiteStack stack = job_.options.stacks || totals_ != nullptr ? sample.sites() : kNoStack;
      const SiteAddress own = detail::own_site(sample, stack);
      items_.push_back({samples::StackKey::of(job_.options.stacks ? stack : kNoStack, own.id, stack_sites_), event,
                        job_.options.by_cpu ? sample.record().origin_cpu().value_or(kNone) : kNone, sample.period(),
                        sample.time().value_or(0)});
      if (totals_ != nullptr) totals_->add(event, items_.back().period, own, stack);
      if (waits_) waits_->look_at(batch, index);
      if (job_.options.branches) add_branches(sample, event);
      if (job_.options.accesses) add_access(sample, event, own.id);
    }
  }

  void commit(const SampleBatch& batch) override {
    constexpr std::size_t kAhead = 6;
    last_thread_ = nullptr;
    if (!job_.options.sample_keys.empty()) job_.keys.follow(batch);
    const SiteId* sites = stack_sites_.data();
    for (std::size_t i = 0; i < items_.size(); sites += items_[i++].stack.size) {
      if (i + 3 * kAhead < items_.size()) {
        job_.sums.prefetch(items_[i + kAhead].stack, items_[i + 2 * kAhead].stack, items_[i + 3 * kAhead].stack);
      }
      add(items_[i], sites, batch, batch.selected()[i]);
    }
    if (waits_) waits_->commit(batch);
    for (const Profile::Branch& branch : branches_) job_.sums.add(branch);
    for (const Profile::Access& access : accesses_) job_.sums.add(access);
  }

 private:
  /// What commit() needs of a sample, whose record has left the cache by then.
  struct Item {
    samples::StackKey stack;
    Index event = 0;
    Index cpu = kNone;
    std::uint64_t period = 0;
    std::uint64_t time = 0;
  };

  void add_branches(const NamedSample& sample, Index event) {
    for (const Branch branch : sample.branches()) {
      if (branch.from() == 0 && branch.to() == 0) continue;  // A slot that the hardware has not filled.
      branches_.push_back({event, sample.site_at(branch.from()).id, sample.site_at(branch.to()).id, 1,
                           branch.predicted() ? 1U : 0U, branch.mispredicted() ? 1U : 0U, branch.cycles()});
    }
  }

  void add_access(const NamedSample& sample, Index event, SiteId site) {
    std::optional<DataSource> source = sample.data_source();
    if (!source) return;
    // Like perf, Arm SPE's samples give calls and vector arithmetic a level, though these access no data.
    if (source->operation().has(MemoryOperation::not_available) && sample.event().is_decoded()) source.emplace(0);
    // No access takes no time: 0 is what the kernel writes where the hardware does not tell.
    const std::uint64_t latency = sample.weight().value_or(Weight()).value;
    accesses_.push_back({event, site, *source, latency != 0 ? std::optional(latency) : std::nullopt, 1});
  }

  void add(const Item& item, const SiteId* sites, const SampleBatch& batch, std::size_t index) {
    if (waits_) waits_->commit(batch, index);
    const ThreadState& thread = batch.thread(index);
    if (!job_.options.sample_keys.empty()) {
      last_thread_index_ = job_.sums.thread(thread, job_.keys.values_of(batch, index));
    } else if (std::exchange(last_thread_, &thread) != &thread) {
      last_thread_index_ = job_.sums.thread(thread);
    }
    const Profile::Entry entry{.event = item.event,
                               .thread = last_thread_index_,
                               .stack = job_.sums.stack(item.stack, sites),
                               .cpu = item.cpu,
                               .samples = 1,
                               .period = item.period};
    job_.sums.add(entry, item.time != 0 && detail::is_clock_time(item.time) ? std::optional(item.time) : std::nullopt);
  }

  ProfileJob& job_;
  Totals* totals_;
  std::vector<Index> event_numbers_;
  std::vector<Item> items_;
  std::vector<SiteId> stack_sites_;
  std::vector<Profile::Branch> branches_;
  std::vector<Profile::Access> accesses_;
  const ThreadState* last_thread_ = nullptr;
  Index last_thread_index_ = 0;
  std::optional<SpanTracker::Worker> waits_;
};

bool counts_nanoseconds(const std::string& name, const Attr& attr) {
  const std::optional<SoftwareEvent> software = attr.software();
  return software == SoftwareEvent::cpu_clock || software == SoftwareEvent::task_clock || name == "offcpu-time";
}

void list_events(const samples::EventNumbers& numbered, Profile& profile) {
  const std::vector<std::string>& events = numbered.names();
  for (std::size_t event = 0; event < events.size(); ++event) {
    profile.events.push_back(
        {.name = events[event], .counts_nanoseconds = counts_nanoseconds(events[event], numbered.attrs()[event])});
  }
}

}  // namespace

ProfilePass::ProfilePass(const Recordings& recordings, const ProfileOptions& options)
    : options_(with_made_events(options)),
      selected_events_(options.selection.events),
      pass_(recordings, {.selection = options_.selection,
                         .symbols = options.symbols,
                         .threads = options.threads,
                         .merges_unmapped_callers = !options.stacks}) {}

Profile ProfilePass::run(const TimelineRequest* timeline) {
  Profile profile;
  Sums sums(profile, options_, timeline);
  std::deque<Totals> totals;  // One for each thread.
  samples::SiteTable* table = nullptr;
  const auto add_run = [&](const detail::JointPass::Part& part) {
    table = &part.pass.resolver().table();
    table->splits_unnamed = options_.split_unnamed;
    if (leaves_dwarf_unread_) table->reads_dwarf = false;
    ProfileJob job{options_, pass_, part, sums};
    if (options_.off_cpu) job.waits.emplace(part, options_, timeline, sums);
    sums.begin_run(part.host, job.keys.values_of_run());
    std::size_t workers = 0;
    part.pass.run([&] {
      if (workers == totals.size()) totals.emplace_back();
      Totals& own = totals[workers++];
      return std::make_unique<ProfileWorker>(job, options_.totals ? &own : nullptr);
    });
    if (job.waits) profile.unmeasured_waits += job.waits->finish();
  };
  pass_.run(add_run, [&sums](Statistics& statistics) { sums.move_spans(statistics); });

  sums.finish();
  rows_ = take_tables(*table, profile);
  profile.totals = Totals::join(totals, *table);
  list_events(pass_.events(), profile);
  add_made_events(timeline, selected_events_, pass_.events().attrs(), profile);
  profile.sample_keys = options_.sample_keys;
  pass_.summarize(profile);
  return profile;
}

}  // namespace analysis

Profile build_profile(const Recording& recording, const ProfileOptions& options) {
  return build_profile(Recordings(recording), options);
}

Profile build_profile(const Recordings& recordings, const ProfileOptions& options) {
  return analysis::ProfilePass(recordings, options).run();
}

}  // namespace perfmill
