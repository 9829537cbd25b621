#include "symbols/stack/stack_walker.hpp"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <utility>

#include "perfmill/metadata.hpp"
#include "symbols/stack/unwound_callchain.hpp"

namespace perfmill::symbols {
namespace {

struct ListedCallchain {
  static constexpr std::size_t kNoUserPart = ~std::size_t{0};

  StackEnd end = StackEnd::complete;
  std::size_t user_start = kNoUserPart;  ///< The index of the first address after the user marker.
};

/// The reader puts the user frames in the cookie's place, and there may be just one of them.
bool is_cookie(std::uint64_t last_entry, const Sample& sample, const ThreadState& thread) {
  if (!sample.record().is_derived()) return true;
  // A sample with counters is derived whether or not it was merged.
  return sample.format().has(SampleField::read) && thread.user.find(last_entry) == nullptr;
}

/// Replaces `addresses` with the first `limit` of those that the kernel found.
ListedCallchain list_callchain(const Sample& sample, Words entries, const ThreadState& thread, std::size_t limit,
                               std::size_t kernel_limit, std::vector<StackAddress>& addresses) {
  addresses.resize(std::min(entries.size(), limit));
  const std::span<StackAddress> room = addresses;

  ListedCallchain listed;
  CpuMode mode = CpuMode::user;
  AddressKind kind = AddressKind::exact;
  std::size_t count = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::uint64_t entry = entries[i];
    if (!is_callchain_marker(entry)) [[likely]] {
      if (count == room.size()) {
        listed.end = StackEnd::depth_limit;
        break;
      }
      room[count++] = {entry, mode, std::exchange(kind, AddressKind::return_address)};
      continue;
    }
    const CallchainMarker marker{entry};
    kind = AddressKind::exact;
    if (marker == CallchainMarker::kernel) {
      mode = CpuMode::kernel;
    } else if (marker == CallchainMarker::hypervisor) {
      mode = CpuMode::hypervisor;
    } else if (marker != CallchainMarker::user && marker != CallchainMarker::user_deferred) {
      addresses.clear();
      return {StackEnd::bad_frame};
    } else if (marker == CallchainMarker::user_deferred && i + 2 == entries.size() &&
               is_cookie(entries[i + 1], sample, thread)) {
      listed.end = StackEnd::deferred_part_missing;
      break;
    } else {
      mode = CpuMode::user;
      listed.user_start = count;
    }
  }
  addresses.resize(count);
  if (listed.end == StackEnd::complete && count == kernel_limit) listed.end = StackEnd::depth_limit;
  return listed;
}

/// Whether its branches are the calls that have not yet returned, as with `--call-graph lbr`.
bool has_branch_callchain(const Sample& sample) {
  return sample.format().has(SampleField::branch_stack) &&
         sample.event().attr().branch_filter().has(BranchFilter::call_stack);
}

/// How many calls the hardware remembers.
std::size_t branch_capacity(const Event& event, const Metadata& metadata) {
  std::size_t capacity = 32;  // Since Skylake.
  const auto own = metadata.pmu_capabilities.find(std::string(event.pmu_name()));
  const PmuCapabilities& capabilities =
      own != metadata.pmu_capabilities.end() ? own->second : metadata.cpu_pmu_capabilities;
  if (const auto found = capabilities.find("branches"); found != capabilities.end()) {
    std::from_chars(found->second.data(), found->second.data() + found->second.size(), capacity);
  }
  return capacity;
}

/// Puts those calls in the place of the callers that the kernel found for the address at `user_start`.
StackEnd list_branch_callchain(const Sample& sample, std::size_t capacity, std::size_t user_start, std::size_t limit,
                               std::vector<StackAddress>& addresses) {
  addresses.resize(user_start + 1);
  const BranchStack calls = sample.branches();
  for (const Branch call : calls) {
    if (addresses.size() >= limit) return StackEnd::depth_limit;
    addresses.push_back({call.from(), CpuMode::user, AddressKind::call});
  }
  return calls.size() >= capacity ? StackEnd::depth_limit : StackEnd::complete;
}

}  // namespace

StackEnd StackWalker::walk(const Sample& sample, const ThreadState& thread, std::vector<StackAddress>& addresses) {
  const Flags<SampleField> format = sample.format();
  if (!format.has(SampleField::callchain)) {
    addresses.clear();
    return StackEnd::not_recorded;
  }
  const Depths& depths = depths_of(sample.event());
  const Words entries = sample.callchain();
  if (is_unwound(entries)) [[unlikely]] {
    const Words kernel_part({}, entries.bytes().data(), start_of_user_part(entries),
                            sample.record().byte_order() != std::endian::native);
    const StackEnd end = list_callchain(sample, kernel_part, thread, limit_, depths.callchain, addresses).end;
    const StackEnd user_end = decode_unwound(entries, limit_, addresses);
    return user_end == StackEnd::complete ? end : user_end;
  }
  const auto [end, user_start] = list_callchain(sample, entries, thread, limit_, depths.callchain, addresses);
  if (user_start >= addresses.size()) {
    if (!format.has(SampleField::stack_user)) return end;
    // As in perf, the unwound frames have a limit of their own.
    const StackEnd user_end = unwinder().unwind(sample, thread.user, limit_, addresses, dumps_);
    return user_end == StackEnd::complete ? end : user_end;
  }
  if (has_branch_callchain(sample)) {
    return list_branch_callchain(sample, depths.branches, user_start, limit_, addresses);
  }
  if (format.has(SampleField::regs_user)) add_leaf_caller(sample, thread, user_start, addresses);
  if (is_powerpc_) {
    const auto depth = unwinder().stale_powerpc_caller(thread.user, addresses[user_start].address);
    if (depth && user_start + *depth < addresses.size()) {
      addresses.erase(addresses.begin() + static_cast<std::ptrdiff_t>(user_start + *depth));
    }
  }
  if (addresses.size() <= limit_) return end;
  addresses.pop_back();
  return StackEnd::depth_limit;
}

/// The chain of frame records skips the caller of a function that has not made a record.
void StackWalker::add_leaf_caller(const Sample& sample, const ThreadState& thread, std::size_t leaf,
                                  std::vector<StackAddress>& addresses) {
  const auto registers = sample.user_registers();
  if (!registers || leaf + 1 == addresses.size()) return;
  const auto caller = unwinder().link_register_caller(*registers, thread.user, addresses[leaf].address);
  if (!caller) return;
  addresses.insert(addresses.begin() + static_cast<std::ptrdiff_t>(leaf + 1),
                   {*caller - 1, CpuMode::user, AddressKind::call});
}

const StackWalker::Depths& StackWalker::depths_of(const Event& event) {
  constexpr std::uint16_t kDefaultKernelLimit = 127;
  if (event.index() >= depths_.size()) depths_.resize(event.index() + 1);
  std::optional<Depths>& depths = depths_[event.index()];
  if (!depths) {
    depths = {event.attr().max_stack().value_or(kDefaultKernelLimit),
              branch_capacity(event, images_.environment().metadata)};
  }
  return *depths;
}

}  // namespace perfmill::symbols
