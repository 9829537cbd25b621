#pragma once

#include "export/perfetto/sequence.hpp"
#include "export/perfetto/tracks.hpp"
#include "perfmill/spans.hpp"
#include "stream/selector.hpp"

namespace perfmill::perfetto {

/// Writes what has a begin and an end: spans, loss and throttling.
class Slices {
 public:
  Slices(Wire& wire, Tracks& tracks) : wire_(wire), tracks_(tracks), sequence_(wire, kTrackSequence) {}

  void add(const Span& span, std::string_view process_name);
  /// Loss whose time is not known goes to `last_time`.
  void add_gaps(const Statistics& statistics, const stream::Selector& selector, std::uint64_t last_time);

 private:
  struct Argument {
    Iid name;
    Annotation type;
    std::uint64_t value;
  };

  void note(std::string_view name, Annotation type, std::uint64_t value);
  /// These two note nothing that is empty.
  void note(std::string_view name, std::string_view text);
  void note(std::string_view name, const SiteStack& stack);
  /// With the arguments noted since the last. `kind` names its category and track, and must outlive the tracks.
  void write(const Owner& owner, std::string_view kind, std::string_view name, std::uint64_t begin, std::uint64_t end);

  Wire& wire_;
  Tracks& tracks_;
  Sequence sequence_;
  std::vector<Argument> arguments_;
  std::string stack_text_;
};

}  // namespace perfmill::perfetto
