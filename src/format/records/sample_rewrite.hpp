#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "format/records/sample_layout.hpp"
#include "perfmill/sample.hpp"

namespace perfmill::format {

/// New values for some of a sample's fields.
struct SampleEdit {
  struct Task {
    std::int32_t pid = 0;
    std::int32_t tid = 0;
  };
  struct Callchain {
    Words inner;
    Words outer;
  };

  std::optional<std::uint64_t> ip;
  std::optional<Task> task;
  std::optional<std::uint64_t> id;
  std::optional<std::uint64_t> period;
  std::optional<Callchain> callchain;
  std::optional<std::uint64_t> cgroup;
  bool drops_stack_dump = false;  ///< And the user registers with it.

  /// The fields that the edit sets, except the id, which is replaced only in samples that have one.
  Flags<SampleField> fields() const;
};

/// Replaces `bytes` with the edited sample. `target` has the sample's fields and the edit's.
void rewrite_sample(const Record& sample, const SampleEdit& edit, const Layout& target, std::vector<std::byte>& bytes);

/// The fields that one of perf's off-CPU samples carries in its raw payload; empty for any other sample.
std::optional<SampleEdit> off_cpu_edit(const Sample& sample);

}  // namespace perfmill::format
