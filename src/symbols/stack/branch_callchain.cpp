#include "symbols/stack/branch_callchain.hpp"

#include <charconv>

namespace perfmill::symbols {

bool has_branch_callchain(const Sample& sample) {
  return sample.format().has(SampleField::branch_stack) &&
         sample.event().attr().branch_filter().has(BranchFilter::call_stack);
}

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

StackEnd list_branch_callchain(const Sample& sample, std::size_t capacity, std::size_t user_start, std::size_t limit,
                               std::vector<StackAddress>& addresses) {
  addresses.resize(user_start + 1);
  const BranchStack calls = sample.branches();
  for (const Branch call : calls) {
    if (addresses.size() >= limit) return StackEnd::depth_limit;
    addresses.push_back({call.from(), CpuMode::user});
  }
  return calls.size() >= capacity ? StackEnd::depth_limit : StackEnd::complete;
}

}  // namespace perfmill::symbols
