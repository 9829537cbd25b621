#include "analysis/branches/run_traces.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <mutex>
#include <tuple>

#include "symbols/recent_mappings.hpp"

namespace perfmill::analysis {
namespace {

/// What the workers share.
class TraceJob {
 public:
  /// The range's bias turns its addresses into places. Its code is 0 if they are in no binary.
  symbols::KeyedRange range_of(const Mapping* mapping) {
    if (mapping == nullptr) return {};
    const Binary& binary = *mapping->binary;
    const bool is_kernel = binary.kind == BinaryKind::kernel;
    if (is_kernel && mapping->start == 0) return {};  // Its place was hidden, so it seems to have all addresses.
    const std::uint64_t size = mapping->end - mapping->start;
    const std::uint64_t offset = is_kernel ? 0 : mapping->file_offset;
    const bool has_file = is_kernel || binary.kind == BinaryKind::file || binary.kind == BinaryKind::module;
    if (!has_file || offset >= kPlaceOffsets) return {mapping->start, size};
    const std::uint32_t number = number_of({mapping->binary, is_kernel ? mapping->start : 0});
    return {mapping->start, std::min(size, kPlaceOffsets - offset), mapping->start - number * kPlaceOffsets - offset,
            number};
  }

  void take_from(TraceTable& own) {
    const std::lock_guard lock(table_mutex_);
    table.take_from(own);
  }

  std::vector<TracedBinary> binaries;
  TraceTable table;

 private:
  std::uint32_t number_of(TracedBinary traced) {
    const Binary& binary = *traced.binary;
    const FileIdentity file = binary.identity.value_or(FileIdentity());
    const std::lock_guard lock(numbers_mutex_);
    std::uint32_t& number = numbers_[{binary.path, binary.build_id, file.inode, file.generation, traced.origin}];
    if (number != 0) return number;
    if ((binaries.size() + 1) >> (64 - kPlaceOffsetBits) != 0) {
      throw Error(ErrorCode::limit, "the recording has branches in more than 16 million binaries");
    }
    binaries.push_back(std::move(traced));
    return number = static_cast<std::uint32_t>(binaries.size());
  }

  std::mutex table_mutex_;
  std::mutex numbers_mutex_;
  std::map<std::tuple<std::string, std::vector<std::byte>, std::uint64_t, std::uint64_t, std::uint64_t>, std::uint32_t>
      numbers_;
};

struct alignas(128) OwnTraces {
  TraceTable table;
  std::uint64_t samples = 0;
  std::uint64_t unused_samples = 0;
};

/// A list of only some branches, such as calls, says nothing of the code between them.
bool has_all_branches(const Event& event) {
  using enum BranchFilter;
  const auto filter = event.attr().branch_filter();
  // A stack of Arm SPE is one sampled branch, taken or not.
  if (!event.attr().sample_format().has(SampleField::branch_stack) || event.is_decoded()) return false;
  if (filter.has(any)) return !filter.has(call_stack);
  // `perf inject` makes stacks of all branches from Intel PT and CoreSight, and names no kind of branch.
  constexpr std::array kKinds{any_call, any_return, ind_call, abort_tx, cond, call_stack, ind_jump, call};
  return std::ranges::none_of(kKinds, [&](BranchFilter kind) { return filter.has(kind); });
}

bool samples_the_cpu(const Event& event) {
  const Attr& attr = event.attr();
  // Arm SPE's other events repeat some of the same operations.
  if (event.is_decoded()) return attr.hardware() == HardwareEvent::instructions;
  const std::optional<SoftwareEvent> software = attr.software();
  if (software) return software == SoftwareEvent::cpu_clock || software == SoftwareEvent::task_clock;
  return attr.type() != EventType::tracepoint && attr.type() != EventType::breakpoint;
}

class TraceWorker final : public SampleWorker {
 public:
  TraceWorker(TraceJob& job, OwnTraces& own, SampledAddresses addresses)
      : job_(job), own_(own), addresses_(addresses) {}

  void work(const SampleBatch& batch) override {
    // Each thread's table stays within 10 MB, and what is beyond that is kept once for all.
    constexpr std::size_t kMostOwnTraces = 120'000;
    const Event* event = nullptr;
    bool uses_branches = false;
    bool uses_address = false;
    for (const std::uint32_t index : batch.selected()) {
      const NamedSample sample = batch.sample(index);
      if (std::exchange(event, &sample.event()) != &sample.event()) {
        uses_branches = has_all_branches(*event);
        uses_address = addresses_ == SampledAddresses::all ||
                       (addresses_ == SampledAddresses::of_cpu_events && samples_the_cpu(*event));
      }
      const CpuMode mode = sample.record().cpu_mode();
      if ((!uses_branches && !uses_address) || mode == CpuMode::guest_kernel || mode == CpuMode::guest_user) {
        ++own_.unused_samples;
        continue;
      }
      ++own_.samples;
      enter(batch.thread(index));
      if (uses_branches) add_branches(sample.branches());
      if (const auto ip = uses_address ? sample.ip() : std::nullopt) add_address(*ip);
      if (own_.table.size() > kMostOwnTraces) job_.take_from(own_.table);
    }
  }

 private:
  struct HashedTrace {
    Trace trace;
    std::uint64_t hash = 0;
  };

  void enter(const ThreadState& thread) {
    const std::pair versions(thread.user.version(), thread.kernel.version());
    if (std::exchange(versions_, versions) != versions) last_ = {};
    thread_ = &thread;
  }

  /// `last` is the range of the address before, in which most lie too.
  CodePlace place_of(std::uint64_t address, symbols::KeyedRange& last) {
    if (!last.holds(address)) [[unlikely]]
      last = find_range(address);
    return last.code != 0 ? address - last.bias : kElsewhere;
  }

  [[gnu::noinline]] symbols::KeyedRange find_range(std::uint64_t address) {
    const auto find = [&](symbols::RecentMappings& recent, const AddressSpace& space) {
      return recent.find(space, address, [&] { return job_.range_of(space.find(address)); });
    };
    symbols::KeyedRange range = find(user_, thread_->user);
    if (!range.holds(address)) range = find(kernel_, thread_->kernel);
    return range.holds(address) ? range : symbols::KeyedRange();
  }

  void add_address(std::uint64_t address) {
    const Trace trace{kElsewhere, place_of(address, last_), kSampled, 1};
    own_.table.reserve(1);
    own_.table.add(trace, trace.hash());
  }

  /// The slots of all branches are fetched before the first is needed.
  void add_branches(const BranchStack branches) {
    TraceTable& table = own_.table;
    table.reserve(branches.size());
    if (pending_.size() < branches.size()) pending_.resize(branches.size());
    HashedTrace* next = pending_.data();
    symbols::KeyedRange last = last_;
    CodePlace end = kNoEnd;
    for (const Branch branch : branches) {
      // The code ran on past such a one.
      if (branch.not_taken() || branch.speculation() == BranchSpeculation::spec_wrong_path) continue;
      if ((branch.from() | branch.to()) == 0) {  // A slot that the hardware has not filled.
        end = kNoEnd;
        continue;
      }
      const CodePlace to = place_of(branch.to(), last);
      const CodePlace from = place_of(branch.from(), last);
      const Trace trace{from, to, std::exchange(end, from), 1, branch.mispredicted() ? 1U : 0U};
      *next = {trace, trace.hash()};
      table.prefetch(next++->hash);
    }
    last_ = last;
    for (const HashedTrace& pending : std::span(pending_.data(), next)) table.add(pending.trace, pending.hash);
  }

  TraceJob& job_;
  OwnTraces& own_;
  const SampledAddresses addresses_;
  const ThreadState* thread_ = nullptr;
  std::pair<std::uint64_t, std::uint64_t> versions_;
  symbols::KeyedRange last_;
  symbols::RecentMappings user_;
  symbols::RecentMappings kernel_;
  std::vector<HashedTrace> pending_;
};

}  // namespace

RunTraces sum_traces(detail::SamplePass& pass, SampledAddresses addresses) {
  TraceJob job;
  std::deque<OwnTraces> threads;
  pass.run([&] { return std::make_unique<TraceWorker>(job, threads.emplace_back(), addresses); });
  RunTraces run{.binaries = std::move(job.binaries)};
  for (OwnTraces& own : threads) {
    job.take_from(own.table);
    run.samples += own.samples;
    run.unused_samples += own.unused_samples;
  }
  run.traces = std::move(job.table).traces();
  return run;
}

}  // namespace perfmill::analysis
