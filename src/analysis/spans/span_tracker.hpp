#pragma once

#include <vector>

#include "analysis/spans/pairer.hpp"
#include "samples/sample_pass.hpp"

namespace perfmill::analysis {

/// Which spans an output wants.
struct SpanChoice {
  bool running = false;
  /// Only `blocked` and `runnable`, and their wakers have no stacks.
  bool only_waits = false;
  /// Without this first pass, a file is read as a pipe is: see SpanSummary::may_span_loss.
  bool learns_loss_first = true;
};

/// Finds the spans of one pass, for an output that has workers of its own. Each of those has a SpanTracker::Worker. The
/// pass must not forget its sites.
class SpanTracker {
 public:
  class Worker;

  /// Makes a pass for the recording's loss, unless that is a pipe or has no event to pair. `take` is called in the
  /// workers' commit steps, and `summary` gets the members that PassSummary lacks.
  SpanTracker(const Recording& recording, detail::SamplePass& pass, const Selection& selection, SpanChoice choice,
              SpanSummary& summary, SpanLog::Take take);

  SpanLog& log() { return log_; }
  /// After the pass: counts what is still open.
  void finish();

 private:
  struct Claim {
    Pairer* pairer = nullptr;
    Pairer::Role role = 0;
  };
  struct Claims {
    const Attr* of = nullptr;  ///< Changes when a stream describes the event anew.
    std::vector<Claim> all;
  };

  void take_sample(const Hit& hit);
  void take_other(const Hit& hit);
  void note_time(const Hit& hit);

  const std::vector<Event> events_;  ///< Those known at the start.
  const Recording recording_;
  const bool knows_gaps_;
  SpanSummary& summary_;
  stream::Selector selector_;  ///< A copy, as the pass uses its own in another step.
  SpanLog log_;
  std::vector<std::unique_ptr<Pairer>> pairers_;
  std::vector<Claims> claims_;             ///< By event.
  std::vector<std::uint64_t> last_heard_;  ///< By CPU.
  std::optional<std::uint64_t> first_time_;
};

class SpanTracker::Worker {
 public:
  explicit Worker(SpanTracker& tracker) : tracker_(tracker) {}

  /// In the work step: finds the stacks that the pairers need, of all samples, selected or not.
  void work(const SampleBatch& batch);
  /// In its place, for an output that goes through the samples itself: start(), and then look_at() for each sample in
  /// turn, right beside the output's own questions, so that no stack is walked twice.
  void start() {
    stacks_.clear();
    addresses_.clear();
  }
  void look_at(const SampleBatch& batch, std::size_t index);

  /// In the commit step: gives the pairers the records before `end` that they have not had. The last call for a batch
  /// must reach its end.
  void commit(const SampleBatch& batch, std::size_t end);
  void commit(const SampleBatch& batch) { commit(batch, batch.records().size()); }

 private:
  struct Stack {
    std::size_t index = 0;
    std::size_t first = 0;
    std::size_t size = 0;
    StackEnd end{};
    SiteAddress own;
  };

  bool needs_stack(const Event& event);

  SpanTracker& tracker_;
  std::vector<std::pair<const Attr*, bool>> needs_stack_;  ///< By event.
  std::vector<Stack> stacks_;
  std::vector<SiteAddress> addresses_;
  std::size_t next_record_ = 0;
  std::size_t next_stack_ = 0;
};

/// Hands the batches of a pass that has no other work to its SpanTracker.
class SpanOnlyWorker : public SampleWorker {
 public:
  explicit SpanOnlyWorker(SpanTracker& tracker) : worker_(tracker) {}

  void work(const SampleBatch& batch) override { worker_.work(batch); }
  void commit(const SampleBatch& batch) override { worker_.commit(batch); }

 private:
  SpanTracker::Worker worker_;
};

/// What a pass needs that is only for spans.
detail::PassOptions span_pass_options(const SpanOptions& options);

SpanSummary find_spans(const Recordings& recordings, const SpanOptions& options, SpanChoice choice,
                       const std::function<void(const Span&, const Recordings::Run&)>& take);

}  // namespace perfmill::analysis
