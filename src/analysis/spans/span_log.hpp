#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analysis/spans/wait_names.hpp"
#include "perfmill/sample_pass.hpp"
#include "perfmill/spans.hpp"
#include "stream/selector.hpp"

namespace perfmill::analysis {

/// A record that a pairer takes, with what the pass knows of it.
struct Hit {
  const SampleBatch& batch;
  std::size_t index;
  const Record& record;
  const ThreadState& thread;
  std::uint64_t time;
  std::optional<std::uint32_t> cpu{};
  SiteStack stack{.end = StackEnd::not_recorded};  ///< Empty unless a pairer needs the stacks of its event.
  SiteAddress own{};                               ///< With the stack, the sample's own address.

  Sample sample() const { return Sample(record); }
};

/// What is kept of a span's begin until its end comes. Assigning to a used one allocates nothing.
struct Opening {
  void assign(const Hit& hit);
  void take_stack(const Hit& hit);
  SpanThread thread() const;

  std::uint64_t time = 0;
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  std::optional<std::string> comm;
  std::optional<std::string> process_name;
  std::uint64_t process_number = 0;
  std::optional<std::uint32_t> cpu;
  std::optional<Event> event;  ///< Empty unless a sample began it.
  std::vector<SiteAddress> stack;
  StackEnd stack_end = StackEnd::not_recorded;
  SiteAddress own;
};

/// Where pairers put their results. It applies the selection, and holds back what loss may have cut.
class SpanLog {
 public:
  using Take = std::function<void(const Span&, const Opening&)>;

  /// `gaps` are those of find_gaps(), if they can be known beforehand.
  SpanLog(const Selection& selection, stream::Selector& selector, std::vector<stream::TimeSet::Range> gaps,
          SpanSummary& summary, Take take);

  /// Fills in the span's thread and CPU, and its times from `begin.time` to `end`.
  void add(Span&& span, const Opening& begin, std::uint64_t end);
  /// Counts a span that began, and will get no end that can be trusted. Loss since its begin overrides `why`.
  void drop(SpanKind kind, const Opening& begin, SpanGap why);
  /// Counts an end, or a sampled hit, that has no begin to go with it.
  void drop(SpanKind kind, const Hit& hit, SpanGap why);

  /// Tells `on_begin` of a selected thread that leaves its CPU, or gets one.
  void announce(const Opening& begin);

  /// The time of the record that the pairers are given.
  void advance(std::uint64_t time) { now_ = time; }
  /// For a LOST record. `since` is when its CPU was last heard of.
  void meet_loss(std::uint64_t since);

  WaitNames names;
  std::function<void(const Opening&)> on_begin;  ///< May be empty.

 private:
  bool is_selected(const Opening& begin, std::uint64_t end);
  bool spans_loss(std::uint64_t begin, std::uint64_t end) const;

  const Selection& selection_;
  bool selects_all_;
  stream::Selector& selector_;
  std::vector<stream::TimeSet::Range> gaps_;  ///< In order, and apart from each other.
  SpanSummary& summary_;
  Take take_;
  std::uint64_t now_ = 0;
  std::uint64_t last_end_ = 0;
  Opening scratch_;
};

}  // namespace perfmill::analysis
