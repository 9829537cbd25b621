#include "rewrite/filter/loss_cut.hpp"

#include <algorithm>

namespace perfmill::rewrite {

void LossCut::survey(const Record& record) {
  const auto lost = record.as<Lost>();
  const auto samples = record.as<LostSamples>();
  if (!lost && !samples && ranges_before(record) == 0) return;
  if (!selector_.may_concern(record.origin_cpu())) return;
  Buffer& buffer = buffers_[record.origin_cpu()];
  if (lost) {
    survey_lost(*lost, buffer);
  } else if (!samples) {
    // The record after a LOST has an earlier time than the LOST, but was written after the gap.
    if (frame_of(record).has(detail::RecordFrame::kFollowsLost)) return;
    buffer.passed_ranges = std::max(buffer.passed_ranges, ranges_before(record));
  } else if (samples->cause() == LostSamples::Cause::exit_total) {
    buffer.exit_totals += samples->count();
  } else if (samples->cause() == LostSamples::Cause::hardware && selector_.may_concern(record)) {
    in_hardware_ += samples->count();
  }
}

void LossCut::survey_lost(const Lost& lost, Buffer& buffer) {
  const Record& record = lost.record();
  buffer.reported += lost.count();
  if (const std::size_t passed = ranges_before(record); passed > buffer.passed_ranges) {
    buffer.passed_ranges = passed;
    gaps_across_ends_.insert(record.sequence());
  }
  if (selector_.may_concern(record) || gaps_across_ends_.contains(record.sequence())) {
    in_range_ += lost.count();
  } else {
    has_gaps_outside_ = true;
  }
}

void LossCut::settle() {
  std::uint64_t reported = 0;
  std::uint64_t exit_totals = 0;
  bool last_gap_touches_range = false;
  for (const auto& [cpu, buffer] : buffers_) {
    reported += buffer.reported;
    exit_totals += buffer.exit_totals;
    last_gap_touches_range |=
        buffer.exit_totals > buffer.reported && buffer.passed_ranges < selector_.times().ranges().size();
  }
  keeps_all_ = exit_totals > reported ? last_gap_touches_range : !has_gaps_outside_;
  total_ = in_hardware_ + (keeps_all_ ? std::max(reported, exit_totals) : in_range_);
}

bool LossCut::keeps(const Record& loss) const {
  if (!selector_.may_concern(loss.origin_cpu())) return false;
  if (const auto samples = loss.as<LostSamples>()) {
    if (samples->cause() == LostSamples::Cause::hardware) return selector_.may_concern(loss);
    return samples->cause() == LostSamples::Cause::exit_total ? keeps_all_ : selector_.times().is_everything();
  }
  return keeps_all_ || selector_.may_concern(loss) || gaps_across_ends_.contains(loss.sequence());
}

std::size_t LossCut::ranges_before(const Record& record) const {
  const stream::TimeSet& times = selector_.times();
  return times.ranges().size() - times.ranges_from(record.time().value_or(0)).size();
}

}  // namespace perfmill::rewrite
