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
  /// `code` is the run of user addresses, from the first, that lie in code. It is asked for only if the stack does not
  /// end in a caller that lies in code.
  template <class FindCode>
  void add(const Event& event, const SiteStack& stack, bool ends_in_code, FindCode code) {
    if (count(event, stack) && !ends_in_code) add_doubtful(code());
  }
  void add(const WalkTally& other);
  void summarize(SymbolSummary& summary) const;

 private:
  /// False if the kernel did not walk the stack to an end.
  bool count(const Event& event, const SiteStack& stack);
  void add_doubtful(std::span<const SiteAddress> code);

  const Event* last_event_ = nullptr;
  bool is_walked_ = false;  ///< That event's callchains are.
  std::uint64_t walked_ = 0;
  std::map<std::string, BrokenWalks> broken_;  ///< By the binary's name.
  std::pair<const std::string, BrokenWalks>* last_broken_ = nullptr;
};

}  // namespace perfmill::samples
