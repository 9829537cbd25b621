#pragma once

#include <optional>
#include <vector>

#include "perfmill/symbols.hpp"
#include "symbols/image_cache.hpp"
#include "symbols/stack/unwinder.hpp"

namespace perfmill::symbols {

/// Finds the addresses of a sample's stack. Each thread has its own, with its own cache of unwind rules.
class StackWalker {
 public:
  StackWalker(ImageCache& images, DumpGauge& dumps)
      : images_(images), dumps_(dumps), limit_(images.environment().options.max_stack) {}

  /// Replaces `addresses`, innermost first, as perf lists them. They are empty if the sample has no callchain field.
  StackEnd walk(const Sample& sample, const ThreadState& thread, std::vector<StackAddress>& addresses);

 private:
  /// How much an event can record.
  struct Depths {
    std::size_t callchain = 0;
    std::size_t branches = 0;
  };

  void add_leaf_caller(const Sample& sample, const ThreadState& thread, std::size_t leaf,
                       std::vector<StackAddress>& addresses);
  const Depths& depths_of(const Event& event);
  Unwinder& unwinder() { return unwinder_ ? *unwinder_ : unwinder_.emplace(images_); }

  ImageCache& images_;
  DumpGauge& dumps_;
  std::size_t limit_;
  bool is_powerpc_ = images_.environment().metadata.arch.value_or("").starts_with("ppc");
  std::optional<Unwinder> unwinder_;
  std::vector<std::optional<Depths>> depths_;  ///< By event.
};

}  // namespace perfmill::symbols
