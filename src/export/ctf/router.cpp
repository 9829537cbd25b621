#include "export/ctf/router.hpp"

#include <algorithm>
#include <utility>

#include "export/ctf/loss.hpp"
#include "samples/sample_pass.hpp"

namespace perfmill::ctf {

Router::Router(const Recording& recording, const CtfOptions& options, const stream::Selector& selector,
               const TraceClock& clock, bool swapped)
    : all_records_(options.all_records),
      common_variant_(options.symbols ? kNamed : 0U),
      selector_(selector),
      latest_stamp_(clock.latest_stamp()),
      record_encoder_(classes_, swapped) {
  for (const Event& event : recording.events()) declare_class(event, common_variant_, classes_);
}

void Router::route(const SampleBatch& batch, Routes& routes) {
  routes.items.clear();
  routes.encoded.truncate(0);
  std::span<const std::uint32_t> left_out = detail::SamplePass::left_out(batch);
  for (const Record& record : batch.records()) {
    const bool is_sample = record.is<Sample>();
    if (!is_sample && !is_kernel_type(record.type())) continue;
    const Place place = place_of(record);
    if (frame_of(record).has(detail::RecordFrame::kFollowsLost)) reserve_gap(record, place, routes);
    // A sample that is not selected still tells where gaps and the recording end.
    if (!left_out.empty() && &record == &batch.records()[left_out.front()]) {
      left_out = left_out.subspan(1);
    } else if (is_sample) {
      route_sample(record, place, routes);
    } else {
      route_other(record, place, routes);
    }
  }
  routes.lane_count = static_cast<Lane>(lanes_.size());
  routes.origin = first_time_;
}

inline Router::Place Router::place_of(const Record& record) {
  const std::optional<std::uint32_t> cpu = record.origin_cpu();
  Place place{lane_of(cpu), record.time().value_or(0)};
  if (place.lane >= lanes_.size()) lanes_.resize(place.lane + 1);
  if (cpu && place.lane == kNoCpu) place.variant |= kRecordedCpu;
  if (place.stamp > latest_stamp_) {
    place.variant |= kRecordedTime;
    place.stamp = last_time_;
  }
  if (first_time_ == 0) first_time_ = place.stamp;
  last_time_ = std::max(last_time_, place.stamp);
  return place;
}

inline Item::Kind Router::take_turn(const Place& place) {
  LaneState& lane = lanes_[place.lane];
  if (place.stamp < lane.last_stamp) return Item::Kind::late_event;
  lane.last_stamp = place.stamp;
  lane.has_events = true;
  return Item::Kind::event;
}

inline const SamplePlan& Router::plan_for(const detail::Layout& layout, unsigned variant) {
  if (layout.serial >= plans_.size()) plans_.resize(layout.serial + 1);
  std::unique_ptr<const SamplePlan>& plan = plans_[layout.serial][variant];
  if (!plan) [[unlikely]] {
    plan = std::make_unique<SamplePlan>(compile_plan(layout, variant | common_variant_, classes_));
  }
  return *plan;
}

inline void Router::route_sample(const Record& record, const Place& place, Routes& routes) {
  const SamplePlan* plan = &plan_for(*frame_of(record).layout, place.variant);
  if (!plan->fits(Sample(record))) plan = &plan_for(*frame_of(record).layout, place.variant | kRawPayload);
  routes.items.emplace_back() = {take_turn(place), place.lane, place.stamp, 0, &record, plan};
  has_cpuless_samples_ |= place.lane == kNoCpu;
  ++samples_;
}

void Router::route_other(const Record& record, const Place& place, Routes& routes) {
  if (const std::uint64_t count = loss_told_by(record); count != 0) route_loss(record, count, place, routes);
  if (!all_records_) return;
  const std::size_t size = record_encoder_.encode(record, place.stamp, place.variant, routes.encoded);
  routes.items.push_back({take_turn(place), place.lane, place.stamp, size});
  ++other_records_;
}

/// The kernel stamps a LOST record later than the record that it writes behind it. So in time order that one comes
/// first, and marks the gap's end.
void Router::reserve_gap(const Record& follower, const Place& place, Routes& routes) {
  LaneState& lane = lanes_[place.lane];
  if (std::exchange(lane.awaits_follower, false)) return;
  lane.follower = follower.sequence();
  lane.has_reserved_gap = place.stamp >= lane.last_stamp && selector_.may_concern(follower);
  if (!lane.has_reserved_gap) return;
  lane.last_stamp = place.stamp;
  routes.items.push_back({Item::Kind::reserve_gap, place.lane, place.stamp});
}

void Router::route_loss(const Record& record, std::uint64_t count, const Place& place, Routes& routes) {
  LaneState& lane = lanes_[place.lane];
  const bool is_lost = record.type() == RecordType::lost;
  if (is_lost) lane.awaits_follower = lane.follower <= record.sequence();
  if (is_lost && !lane.awaits_follower && std::exchange(lane.has_reserved_gap, false)) {
    routes.items.push_back({Item::Kind::fill_gap, place.lane, place.stamp, count});
    return;
  }
  if (!selector_.may_concern(record)) return;
  const Lane target = all_records_ || record.cpu() ? place.lane : lane_for_loss(place.lane);
  std::uint64_t& last_stamp = lanes_[target].last_stamp;
  last_stamp = std::max(last_stamp, place.stamp);
  routes.items.push_back({Item::Kind::add_gap, target, last_stamp, count});
}

Lane Router::lane_for_loss(Lane own) const {
  const bool has_events = own < lanes_.size() && lanes_[own].has_events;
  return !has_events && has_cpuless_samples_ ? kNoCpu : own;
}

}  // namespace perfmill::ctf
