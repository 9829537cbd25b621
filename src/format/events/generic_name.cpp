#include <array>

#include "base/hex.hpp"
#include "perfmill/attr.hpp"

namespace perfmill {
namespace {

/// Empty if the config names no cache event.
std::string cache_name(CacheEvent event) {
  constexpr std::array kCaches{"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"};
  constexpr std::array kAccesses{"-loads", "-stores", "-prefetches"};
  constexpr std::array kMisses{"-load-misses", "-store-misses", "-prefetch-misses"};
  const auto cache = static_cast<std::size_t>(event.cache);
  const auto operation = static_cast<std::size_t>(event.operation);
  if (cache >= kCaches.size() || operation >= kAccesses.size() || event.result > CacheResult::miss) return {};
  return std::string(kCaches[cache]) + (event.result == CacheResult::miss ? kMisses : kAccesses)[operation];
}

std::string breakpoint_name(const Breakpoint& breakpoint) {
  std::string name = "mem:" + base::hex_number(breakpoint.address) + ":";
  if (breakpoint.operations.has(BreakpointOperation::read)) name += 'r';
  if (breakpoint.operations.has(BreakpointOperation::write)) name += 'w';
  if (breakpoint.operations.has(BreakpointOperation::execute)) name += 'x';
  return name;
}

std::string base_name(const Attr& attr) {
  if (const auto hardware = attr.hardware()) return std::string(name_of(*hardware));
  if (const auto software = attr.software()) return std::string(name_of(*software));
  if (const auto cache = attr.cache()) return cache_name(*cache);
  if (const auto raw = attr.raw()) return "raw " + base::hex_number(*raw);
  if (const auto breakpoint = attr.breakpoint()) return breakpoint_name(*breakpoint);
  return {};
}

std::string modifiers(const Attr& attr) {
  const Flags<AttrFlag> flags = attr.flags();
  std::string letters;
  if (flags.has(AttrFlag::exclude_kernel) || flags.has(AttrFlag::exclude_user) || flags.has(AttrFlag::exclude_hv)) {
    if (!flags.has(AttrFlag::exclude_kernel)) letters += 'k';
    if (!flags.has(AttrFlag::exclude_user)) letters += 'u';
    if (!flags.has(AttrFlag::exclude_hv)) letters += 'h';
  }
  letters.append(attr.precision(), 'p');
  if (flags.has(AttrFlag::exclude_host) != flags.has(AttrFlag::exclude_guest)) {
    letters += flags.has(AttrFlag::exclude_guest) ? 'H' : 'G';
  }
  return letters.empty() ? letters : ":" + letters;
}

}  // namespace

std::string Attr::generic_name() const {
  if (const auto id = tracepoint_id()) return "tracepoint:" + std::to_string(*id);
  const std::string name = base_name(*this);
  if (!name.empty()) return name + modifiers(*this);
  return "unknown event PMU=" + std::to_string(static_cast<std::uint32_t>(type())) +
         " config=" + base::hex_number(config());
}

}  // namespace perfmill
