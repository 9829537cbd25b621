#include "rewrite/filter/dependencies.hpp"

#include <algorithm>

#include "perfmill/stat_records.hpp"
#include "stream/sample_deriver.hpp"

namespace perfmill::rewrite {

using stream::Moment;

Dependencies::Dependencies(const Recording& recording, stream::Selector& selector)
    : selector_(selector), loss_(selector) {
  SampleCut samples(selector, recording.events());
  for (const Record& record : recording.records(Order::time)) survey(record, samples);
  lineage_.settle();
  loss_.settle();
}

void Dependencies::survey(const Record& record, SampleCut& samples) {
  loss_.survey(record);
  if (const auto sample = record.as<Sample>()) {
    if (const auto kept = samples.decide(*sample)) add_sample(*sample, *kept);
    return;
  }
  if (record.type() == RecordType::auxtrace) {
    throw Error(ErrorCode::unsupported, "the recording holds a hardware trace, which cannot be cut by its samples");
  }
  selector_.follow(record);
  if (selector_.times().ranges().size() > 1) pair_up(record);
  if (const auto fork = record.as<Fork>()) lineage_.add(*fork);
  if (const auto deferred = record.as<DeferredCallchain>()) add_callchain(*deferred);
}

void Dependencies::add_sample(const Sample& sample, const SampleCut::Kept& kept) {
  const Moment now = Moment::of(sample.record());
  last_sample_ = std::max(last_sample_, now);
  if (kept.pid && kept.tid) {
    lineage_.add_sample(*kept.pid, *kept.tid, now);
  } else {
    has_samples_of_anyone_ = true;
  }
  if (kept.cgroup) cgroups_.insert(*kept.cgroup);
  if (const auto cookie = stream::cookie_of(sample)) awaited_cookies_[kept.tid.value_or(-1)].insert(*cookie);
}

void Dependencies::add_callchain(const DeferredCallchain& deferred) {
  const auto awaited = awaited_cookies_.extract(deferred.record().tid().value_or(-1));
  if (awaited.empty() || !awaited.mapped().contains(deferred.cookie())) return;
  const std::uint64_t sequence = deferred.record().sequence();
  if (sequence >= deferred_callchains_.size()) deferred_callchains_.resize(sequence + 1);
  deferred_callchains_[sequence] = true;
}

/// A wait or a throttling may end between two ranges. Without that end, it would seem to last until a later one's.
void Dependencies::pair_up(const Record& record) {
  const auto follow = [&](std::set<std::uint64_t>& begun, std::uint64_t key, bool begins) {
    if (begins) {
      if (includes_kernel_record(record)) begun.insert(key);
    } else if (begun.erase(key) != 0 && !includes_kernel_record(record) &&
               !selector_.times().ends_before(record.time().value_or(0))) {
      needed_ends_.insert(record.sequence());
    }
  };
  if (const auto throttle = record.as<Throttle>())
    follow(throttled_streams_, throttle->stream_id(), throttle->is_start());
  if (const auto change = record.as<Switch>(); change && record.tid() > 0) {
    follow(waiting_threads_, static_cast<std::uint64_t>(record.tid().value_or(0)), change->is_out());
  }
}

bool Dependencies::includes(const Record& record) const {
  if (needed_ends_.contains(record.sequence())) return true;
  return is_kernel_type(record.type()) ? includes_kernel_record(record) : includes_tool_record(record);
}

bool Dependencies::includes_kernel_record(const Record& record) const {
  const Moment now = Moment::of(record);
  const bool is_anyones = has_samples_of_anyone_ && now <= last_sample_;
  switch (record.type()) {
    case RecordType::mmap:
    case RecordType::mmap2:
      if (record.cpu_mode() == CpuMode::kernel || record.cpu_mode() == CpuMode::guest_kernel) {
        return includes_kernel_change(record);
      }
      return is_anyones || lineage_.needs_mappings(Mmap(record).pid(), now);
    case RecordType::comm:
      return is_anyones || lineage_.needs_name(Comm(record).tid(), now);
    case RecordType::namespaces:
      return is_anyones || lineage_.needs_name(Namespaces(record).tid(), now);
    case RecordType::fork:
      // Any thread of a process may map something for the others.
      return is_anyones || lineage_.needs_name(Fork(record).tid(), now) ||
             lineage_.needs_mappings(Fork(record).pid(), now);
    case RecordType::exit:
      return is_anyones || lineage_.needs_mappings(Exit(record).pid(), now) ||
             (lineage_.has_samples(Exit(record).tid(), now) && !selector_.times().ends_before(now.time));
    case RecordType::ksymbol:
    case RecordType::bpf_event:
    case RecordType::text_poke:
      return includes_kernel_change(record);
    case RecordType::cgroup:
      return cgroups_.contains(Cgroup(record).id());
    case RecordType::callchain_deferred:
      return record.sequence() < deferred_callchains_.size() && deferred_callchains_[record.sequence()];
    case RecordType::lost:
    case RecordType::lost_samples:
      return loss_.keeps(record);
    case RecordType::throttle:
    case RecordType::unthrottle:
      return selector_.may_concern(record);
    default:
      return selector_.has_time_and_cpu(record) && selector_.has_thread(record.pid(), record.tid(), now);
  }
}

bool Dependencies::includes_kernel_change(const Record& record) const {
  return record.is_synthesized() || Moment::of(record) <= last_sample_;
}

bool Dependencies::includes_tool_record(const Record& record) const {
  if (const auto threads = record.as<ThreadMap>()) {
    for (const ThreadMap::Entry thread : *threads) {
      if (thread.tid != -1 && !lineage_.needs(static_cast<std::int32_t>(thread.tid))) return false;
    }
  }
  // Build ids are written to the header instead, once the needed ones are known.
  return record.type() != RecordType::header_build_id;
}

}  // namespace perfmill::rewrite
