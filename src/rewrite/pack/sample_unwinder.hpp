#pragma once

#include <span>
#include <vector>

#include "perfmill/metadata.hpp"
#include "perfmill/sample.hpp"
#include "symbols/stack/frame_cursor.hpp"

namespace perfmill::rewrite {

/// An event's attr, for samples that have been through SampleUnwinder.
Attr without_stack_dump(const Attr& attr);

/// Gives samples the callchains that took unwinding, and takes their stack dumps and the registers that go with them.
class SampleUnwinder {
 public:
  explicit SampleUnwinder(const Metadata& metadata);

  /// Whether rewrite() may change the event's samples.
  bool changes(const Event& event) const;
  /// `stack` is the sample's. The result lasts until the next call.
  Bytes rewrite(const Sample& sample, std::span<const symbols::StackAddress> stack, StackEnd end);

 private:
  bool needs_unwind_rules(const Attr& attr) const;

  bool is_arm64_;
  bool is_powerpc_;
  std::vector<std::uint64_t> entries_;
  std::vector<std::byte> bytes_;
};

}  // namespace perfmill::rewrite
