#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "perfmill/symbols.hpp"
#include "symbols/image_cache.hpp"
#include "symbols/stack/dump_gauge.hpp"
#include "symbols/stack/stack_address.hpp"

namespace perfmill::symbols {

/// Finds the addresses of a sample's stack. Each thread has its own, with its own cache of unwind rules.
class StackWalker {
 public:
  StackWalker(ImageCache& images, DumpGauge& dumps);
  ~StackWalker();

  /// Replaces `addresses`, innermost first, as perf lists them. They are empty if the sample has no callchain field.
  StackEnd walk(const Sample& sample, const ThreadState& thread, std::vector<StackAddress>& addresses);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace perfmill::symbols
