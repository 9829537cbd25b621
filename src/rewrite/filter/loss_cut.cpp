#include "rewrite/filter/loss_cut.hpp"

#include <algorithm>

namespace perfmill::rewrite {

void LossCut::survey(const Record& record) {
  const auto lost = record.as<Lost>();
  const auto samples = record.as<LostSamples>();
  if (!lost && !samples && !is_past_range(record)) return;
  if (!selector_.may_concern(record.origin_cpu())) return;
  Buffer& buffer = buffers_[record.origin_cpu()];
  if (lost) {
    survey_lost(*lost, buffer);
  } else if (!samples) {
    // The record after a LOST has an earlier time than the LOST, but was written after the gap.
    buffer.has_passed_range |= !frame_of(record).has(detail::RecordFrame::kFollowsLost);
  } else if (samples->cause() == LostSamples::Cause::exit_total) {
    buffer.exit_totals += samples->count();
  } else if (samples->cause() == LostSamples::Cause::hardware && selector_.may_concern(record)) {
    in_hardware_ += samples->count();
  }
}

void LossCut::survey_lost(const Lost& lost, Buffer& buffer) {
  const Record& record = lost.record();
  buffer.reported += lost.count();
  if (is_past_range(record) && !buffer.has_passed_range) {
    buffer.has_passed_range = true;
    buffer.gap_across_end = record.sequence();
  }
  if (selector_.may_concern(record) || buffer.gap_across_end == record.sequence()) {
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
    last_gap_touches_range |= buffer.exit_totals > buffer.reported && !buffer.has_passed_range;
  }
  keeps_all_ = exit_totals > reported ? last_gap_touches_range : !has_gaps_outside_;
  total_ = in_hardware_ + (keeps_all_ ? std::max(reported, exit_totals) : in_range_);
}

bool LossCut::keeps(const Record& loss) const {
  if (!selector_.may_concern(loss.origin_cpu())) return false;
  if (const auto samples = loss.as<LostSamples>()) {
    if (samples->cause() == LostSamples::Cause::hardware) return selector_.may_concern(loss);
    return samples->cause() == LostSamples::Cause::exit_total ? keeps_all_ : range_.is_everything();
  }
  const auto buffer = buffers_.find(loss.origin_cpu());
  return keeps_all_ || selector_.may_concern(loss) ||
         (buffer != buffers_.end() && buffer->second.gap_across_end == loss.sequence());
}

}  // namespace perfmill::rewrite
