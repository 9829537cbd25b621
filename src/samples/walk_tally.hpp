#pragma once

#include <map>
#include <string>

#include "perfmill/event.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill::samples {

/// Counts the callchains that broke off for want of frame pointers. The kernel's walk does not say where it met such
/// code. But there it either finds no caller at all, or takes data for return addresses.
class WalkTally {
 public:
  void add(const Event& event, const SiteStack& stack);
  void add(const WalkTally& other);
  void summarize(SymbolSummary& summary) const;

 private:
  const Event* last_event_ = nullptr;
  bool is_walked_ = false;  ///< That event's callchains are.
  std::uint64_t walked_ = 0;
  std::map<std::string, BrokenWalks> broken_;  ///< By the binary's name.
};

}  // namespace perfmill::samples
