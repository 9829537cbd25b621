#include "analysis/profile/sums.hpp"

#include <algorithm>
#include <atomic>
#include <tuple>

#include "base/huge_pages.hpp"

namespace perfmill::analysis {
namespace {

auto key_of(const Profile::Entry& entry) {
  return std::tie(entry.event, entry.thread, entry.stack, entry.cpu, entry.slice);
}

void add_counts(const Profile::Entry& entry, Profile::Entry& sum) {
  sum.samples += entry.samples;
  sum.period += entry.period;
}

}  // namespace

Sums::Sums(Profile& profile, const ProfileOptions& options, const TimelineRequest* timeline)
    : profile_(profile), most_slices_(options.time_slices), by_thread_(options.by_thread), timeline_(timeline) {
  if (most_slices_ != 0) profile_.slice_ns = std::uint64_t{1} << slice_bits_;
}

void Sums::begin_run(std::string_view host, std::vector<KeyValue> values) {
  if (by_thread_) host_ = host;
  run_values_ = std::move(values);
  run_start_ = profile_.time.last;
  first_of_run_.reset();
  if (!process_names_.empty()) first_process_ = process_names_.rbegin()->first.first + 1;
}

void Sums::move_spans(Statistics& statistics) {
  for (CpuLoss& cpu : statistics.loss.cpus) {
    for (LossSpan& span : cpu.spans) {
      if (span.begin) span.begin = moved(*span.begin);
      if (span.end) span.end = moved(*span.end);
    }
  }
  for (EventStatistics& event : statistics.events) {
    for (ThrottleSpan& span : event.throttle_spans) {
      span.begin = moved(span.begin);
      span.end = moved(span.end);
    }
  }
}

void Sums::prefetch(const samples::StackKey& near, const samples::StackKey& middle, const samples::StackKey& far) {
  const auto [near_stack, middle_stack] = stacks_.prefetch(near, middle, far);
  if (middle_stack != kNone) __builtin_prefetch(&first_entries_[middle_stack]);
  const Index entry = near_stack != kNone ? first_entries_[near_stack] : kNone;
  if (entry != kNone) __builtin_prefetch(&profile_.entries[entry]);
  // GCC drops the calls of a function whose only effect is to prefetch.
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

Index Sums::stack(const samples::StackKey& key, const SiteId* sites) {
  const Index stack = stacks_.number(key, sites);
  if (stack == first_entries_.size()) base::make_room(first_entries_, 1).push_back(kNone);
  return stack;
}

void Sums::finish() {
  profile_.stacks = std::move(stacks_.stacks);
  profile_.stack_sites = std::move(stacks_.sites);
  if (by_thread_) name_processes();
}

/// A process passes through names, such as those of the scripts that start it.
void Sums::name_processes() {
  std::map<std::uint64_t, const ProcessNames::value_type*> usual_names;
  for (const ProcessNames::value_type& name : process_names_) {
    const ProcessNames::value_type*& usual = usual_names[name.first.first];
    if (usual == nullptr || usual->first.second.empty() || name.second > usual->second) usual = &name;
  }
  for (std::size_t thread = 0; thread < profile_.threads.size(); ++thread) {
    profile_.threads[thread].process_name = usual_names[latest_process_names_[thread]->first.first]->first.second;
  }
}

Index Sums::thread(const ThreadState& state, const std::vector<KeyValue>& values) {
  const std::string_view name = by_thread_ && state.name ? *state.name : std::string_view();
  const std::int32_t pid = by_thread_ ? state.pid : -1;
  const std::int32_t tid = by_thread_ ? state.tid : -1;
  std::uint32_t hash = hash_of(pid, tid, std::hash<std::string_view>()(name));
  if (!host_.empty()) hash = hash_of(hash, std::hash<std::string>()(host_));
  for (const KeyValue& value : values) hash = hash_of(hash, std::hash<KeyValue>()(value));
  const Index fresh = base::next_index(profile_.threads);
  const Index found = threads_.find_or_add(hash, fresh, [&](Index row) {
    const Profile::Thread& known = profile_.threads[row];
    return known.pid == pid && known.tid == tid && known.name == name && known.values == values && known.host == host_;
  });
  if (found == fresh) profile_.threads.push_back({pid, tid, std::string(name), {}, values, host_});
  if (!by_thread_) return found;
  if (found == fresh) latest_process_names_.emplace_back();
  const std::string_view process_name = state.process_name ? *state.process_name : std::string_view();
  const std::uint64_t process = first_process_ + state.process_number;
  ProcessNames::iterator& latest = latest_process_names_[found];
  if (found == fresh || latest->first.first != process || latest->first.second != process_name) {
    latest = process_names_.try_emplace({process, std::string(process_name)}).first;
  }
  return found;
}

void Sums::reach(std::uint64_t time) {
  if (!profile_.time.first) profile_.time.first = time;
  profile_.time.last = std::max(time, profile_.time.last.value_or(0));
  while (most_slices_ != 0 && (time - std::min(time, *profile_.time.first)) >> slice_bits_ >= most_slices_) {
    halve_slices();
  }
}

/// A record that came too late for its order can lie before the first slice.
Index Sums::slice_of(std::uint64_t time) const {
  return static_cast<Index>((time - std::min(time, profile_.time.first.value_or(time))) >> slice_bits_);
}

void Sums::add(Profile::Entry entry, std::optional<std::uint64_t> time) {
  if (by_thread_) latest_process_names_[entry.thread]->second += entry.samples;
  if (time) time = moved(*time);
  if (time) reach(*time);
  if (time && most_slices_ != 0) entry.slice = slice_of(*time);
  merge(entry);
}

void Sums::add_span(Profile::Entry entry, std::uint64_t begin) {
  begin = moved(begin);
  const std::uint64_t end = begin + entry.period;
  reach(end);
  if (most_slices_ == 0) return merge(entry);
  const std::uint64_t start = profile_.time.first.value_or(0);
  const auto add_part = [&](Index slice) {
    entry.slice = slice;
    entry.period = std::min(end, start + (slice + std::uint64_t{1}) * profile_.slice_ns) - begin;
    merge(entry);
    begin += entry.period;
    entry.samples = 0;
  };
  add_part(slice_of(begin));
  if (entry.event == kNone && timeline_ != nullptr && wait_entries_ >= timeline_->most_wait_entries &&
      end - begin > profile_.slice_ns) {
    return timeline_->result.long_waits.push_back({entry.thread, entry.stack, begin - start, end - start});
  }
  const std::size_t known = profile_.entries.size();
  while (begin < end) add_part(entry.slice + 1);
  if (entry.event == kNone) wait_entries_ += profile_.entries.size() - known;
}

Index Sums::find_or_add(const Profile::Entry& entry, Index fresh) {
  const auto matches = [&](Index row) { return key_of(profile_.entries[row]) == key_of(entry); };
  Index& first = first_entries_[entry.stack];
  if (first == kNone) return first = fresh;
  if (matches(first)) return first;
  if (latest_slice_ == nullptr || latest_slice_->first != entry.slice) {
    latest_slice_ = &*further_entries_.try_emplace(entry.slice).first;
  }
  return latest_slice_->second.find_or_add(hash_of(entry.event, entry.thread, entry.stack, entry.cpu), fresh, matches);
}

void Sums::merge(const Profile::Entry& entry) {
  std::vector<Profile::Entry>& entries = profile_.entries;
  const Index found = find_or_add(entry, base::next_index(entries));
  if (found == entries.size()) return base::make_room(entries, 1).push_back(entry);
  add_counts(entry, entries[found]);
}

/// The recording's length is not known beforehand, so slices start short and are joined in pairs.
void Sums::halve_slices() {
  profile_.slice_ns = std::uint64_t{1} << ++slice_bits_;
  std::ranges::fill(first_entries_, kNone);
  further_entries_.clear();
  latest_slice_ = nullptr;
  Index kept = 0;
  for (Profile::Entry entry : profile_.entries) {
    if (entry.slice != kNone) entry.slice /= 2;
    if (const Index found = find_or_add(entry, kept); found != kept) {
      add_counts(entry, profile_.entries[found]);
    } else {
      profile_.entries[kept++] = entry;
    }
  }
  profile_.entries.resize(kept);
}

void Sums::add(const Profile::Branch& branch) {
  std::vector<Profile::Branch>& all = profile_.branches;
  const Index fresh = base::next_index(all);
  const Index found = branches_.find_or_add(hash_of(branch.event, branch.from, branch.to), fresh, [&](Index row) {
    return all[row].event == branch.event && all[row].from == branch.from && all[row].to == branch.to;
  });
  if (found == fresh) return all.push_back(branch);
  all[found].count += branch.count;
  all[found].predicted += branch.predicted;
  all[found].mispredicted += branch.mispredicted;
  all[found].cycles += branch.cycles;
}

void Sums::add(const Profile::Access& access) {
  std::vector<Profile::Access>& all = profile_.accesses;
  const Index fresh = base::next_index(all);
  const std::uint32_t hash = hash_of(access.event, access.site, access.source.word(), access.latency.value_or(0));
  const Index found = accesses_.find_or_add(hash, fresh, [&](Index row) {
    return all[row].event == access.event && all[row].site == access.site &&
           all[row].source.word() == access.source.word() && all[row].latency == access.latency;
  });
  if (found == fresh) return all.push_back(access);
  all[found].samples += access.samples;
}

}  // namespace perfmill::analysis
