#pragma once

#include <map>
#include <vector>

#include "perfmill/repair.hpp"
#include "perfmill/sample.hpp"
#include "rewrite/rewriter.hpp"

namespace perfmill::rewrite {

/// Adapts a recording to an older perf. Throws Error (unsupported) if that would change what samples mean.
class OlderPerf {
 public:
  OlderPerf(PerfVersion version, const Recording& recording);

  /// The options to read the records for pass_on() with.
  ReadOptions read_options() const;
  Attr adapt(const Event& event) const;
  bool knows(Feature feature) const;
  void pass_on(const Record& record, Rewriter& rewriter);

 private:
  struct Abilities;

  bool knows(RecordType type) const;
  void check(const Sample& sample);
  void pass_on_with_plain_callchain(const Sample& sample, Rewriter& rewriter);
  [[noreturn]] void refuse(const Event& event, const std::string& cause) const;

  std::string name_;
  const Abilities& abilities_;
  bool merges_callchains_;
  std::map<std::size_t, std::int32_t> first_threads_;  ///< By event.
  std::vector<std::byte> edited_;
};

}  // namespace perfmill::rewrite
