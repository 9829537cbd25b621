#pragma once

#include <array>
#include <memory>
#include <vector>

#include "export/ctf/clock.hpp"
#include "export/ctf/lane.hpp"
#include "export/ctf/record_encoder.hpp"
#include "export/ctf/sample_plan.hpp"
#include "perfmill/ctf.hpp"
#include "perfmill/sample_pass.hpp"
#include "stream/selector.hpp"

namespace perfmill::ctf {

/// One thing to put into a stream.
struct Item {
  enum class Kind : std::uint8_t { event, late_event, reserve_gap, fill_gap, add_gap };

  Kind kind = Kind::event;
  Lane lane = kNoCpu;
  std::uint64_t stamp = 0;
  /// A gap's count, or the size of the event that waits in Routes::encoded.
  std::uint64_t amount = 0;
  const Record* sample = nullptr;
  const SamplePlan* plan = nullptr;
};

/// What becomes of one batch.
struct Routes {
  explicit Routes(bool swapped) : encoded(swapped) {}

  std::vector<Item> items;
  EventBuffer encoded;       ///< The events of records other than samples, in the order of their items.
  Lane lane_count = 0;       ///< Above that of any item.
  std::uint64_t origin = 0;  ///< The recording's first real time.
};

/// Makes every decision that depends on the order of records: class, stream, timestamp, and where loss goes.
class Router {
 public:
  Router(const Recording& recording, const CtfOptions& options, const stream::Selector& selector,
         const TraceClock& clock, bool swapped);

  void route(const SampleBatch& batch, Routes& routes);

  const stream::Selector& selector() const { return selector_; }
  EventClasses& classes() { return classes_; }
  std::uint64_t samples() const { return samples_; }
  std::uint64_t other_records() const { return other_records_; }
  /// The earliest and latest real times so far, or 0.
  std::uint64_t first_time() const { return first_time_; }
  std::uint64_t last_time() const { return last_time_; }
  /// A CPU's own lane, unless that has no events and there are samples without a CPU, of which the loss may be.
  Lane lane_for_loss(Lane own) const;

 private:
  struct Place {
    Lane lane = kNoCpu;
    std::uint64_t stamp = 0;
    unsigned variant = 0;
  };
  struct LaneState {
    std::uint64_t last_stamp = 0;
    std::uint64_t follower = 0;  ///< The sequence number of the latest record that came ahead of its LOST.
    bool has_events = false;
    bool has_reserved_gap = false;
    bool awaits_follower = false;  ///< A LOST came before its follower, and has placed the gap itself.
  };

  Place place_of(const Record& record);
  Item::Kind take_turn(const Place& place);
  const SamplePlan& plan_for(const detail::Layout& layout, unsigned variant);
  void route_sample(const Record& record, const Place& place, Routes& routes);
  void route_other(const Record& record, const Place& place, Routes& routes);
  void reserve_gap(const Record& follower, const Place& place, Routes& routes);
  void route_loss(const Record& record, std::uint64_t count, const Place& place, Routes& routes);

  bool all_records_;
  unsigned common_variant_;
  const stream::Selector& selector_;
  std::uint64_t latest_stamp_;
  EventClasses classes_;
  RecordEncoder record_encoder_;
  std::vector<std::array<std::unique_ptr<const SamplePlan>, kVariantCount>> plans_;  ///< By Layout::serial.
  std::vector<LaneState> lanes_;
  bool has_cpuless_samples_ = false;
  std::uint64_t first_time_ = 0;
  std::uint64_t last_time_ = 0;
  std::uint64_t samples_ = 0;
  std::uint64_t other_records_ = 0;
};

}  // namespace perfmill::ctf
