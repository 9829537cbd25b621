#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/spans/pairer.hpp"

namespace perfmill::analysis {

/// For spans that lie within each other, in one thread or on one CPU.
class NestingPairer : public Pairer {
 public:
  void follow(const Hit& hit) final;
  void drop_all(SpanGap why) final;

 protected:
  struct Open {
    Opening begin;
    std::uint64_t id = 0;  ///< What its end will name.
    std::uint64_t word = 0;
    std::string name;
    bool is_sampled = false;
  };
  using Nest = std::vector<Open>;  ///< Outermost first.

  NestingPairer(SpanLog& log, SpanKind kind) : log_(log), kind_(kind) {}

  SpanLog& log() { return log_; }
  Nest& nest_of(ContextKey key) { return nests_[key]; }
  /// Null if none fits.
  static Open* innermost(Nest& nest, const auto& fits) {
    for (std::size_t depth = nest.size(); depth-- > 0;) {
      if (fits(nest[depth])) return &nest[depth];
    }
    return nullptr;
  }
  static Open* innermost_of(Nest& nest, std::uint64_t id) {
    return innermost(nest, [id](const Open& open) { return open.id == id; });
  }

  Open& push(Nest& nest, std::uint64_t id, const Hit& hit);
  /// Ends `open`, which is null if the end has no begin, and drops what is open within it.
  void close(Nest& nest, const Open* open, Span span, const Hit& hit);
  /// Drops `first`, unless it is null, and what is open within it.
  void drop_from(Nest& nest, const Open* first, SpanGap why);

 private:
  void drop(const Open& open, SpanGap why);

  SpanLog& log_;
  const SpanKind kind_;
  std::unordered_map<ContextKey, Nest> nests_;
};

}  // namespace perfmill::analysis
