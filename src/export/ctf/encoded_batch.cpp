#include "export/ctf/encoded_batch.hpp"

#include <numeric>

#include "export/ctf/names.hpp"

namespace perfmill::ctf {
namespace {

bool is_event(const Item& item) { return item.kind == Item::Kind::event || item.kind == Item::Kind::late_event; }

/// Late events stay in one group, as the sets that StreamSet sorts must not depend on where batches end.
std::size_t group_of(const Item& item) { return item.kind == Item::Kind::late_event ? 0 : item.lane + 1; }

}  // namespace

void EncodedBatch::encode(const Routes& routes) {
  sort_by_stream(routes);
  pending_ = sorted_;
  encode_piece(routes);
}

void EncodedBatch::write(const Routes& routes, StreamSet& streams) {
  write_piece(routes, streams);
  while (!pending_.empty()) {
    encode_piece(routes);
    write_piece(routes, streams);
  }
}

void EncodedBatch::encode_piece(const Routes& routes) {
  const std::size_t most_bytes = namer_ != nullptr ? namer_->most_bytes_ahead() : SIZE_MAX;
  events_.truncate(0);
  bounds_.assign(1, 0);
  runs_.clear();
  const Item* previous = nullptr;
  auto next = pending_.begin();
  for (const auto end = pending_.end(); next != end && events_.size() <= most_bytes; ++next) {
    const auto [item, encoded_at] = *next;
    const bool continues = previous != nullptr && previous->lane == item->lane && previous->kind == Item::Kind::event &&
                           item->kind == Item::Kind::event;
    if (!continues) runs_.push_back({item, bounds_.size() - 1, 0});
    previous = item;
    if (!is_event(*item)) continue;

    if (item->plan != nullptr) {
      item->plan->encode(Sample(*item->sample), item->stamp, events_);
      if (namer_ != nullptr) namer_->append(*item->sample, events_);
    } else {
      events_.append(routes.encoded.slice(encoded_at, encoded_at + item->amount));
    }
    bounds_.push_back(events_.size());
    ++runs_.back().events;
  }
  pending_ = {next, pending_.end()};
}

void EncodedBatch::write_piece(const Routes& routes, StreamSet& streams) const {
  for (const Run& run : runs_) {
    const Item& item = *run.first;
    const auto bounds = std::span(bounds_).subspan(run.first_bound, run.events + 1);
    const auto main = [&]() -> Stream& { return streams.main(item.lane, routes.origin); };
    switch (item.kind) {
      case Item::Kind::event:
        main().append({events_.data(), bounds});
        break;
      case Item::Kind::late_event:
        streams.add_late(item.lane, events_.slice(bounds[0], bounds[1]));
        break;
      case Item::Kind::reserve_gap:
        main().reserve_gap(item.stamp);
        break;
      case Item::Kind::fill_gap:
        main().fill_gap(item.amount);
        break;
      case Item::Kind::add_gap:
        main().add_gap(item.stamp, item.amount);
        break;
    }
  }
}

/// A counting sort, which keeps the order within each group.
void EncodedBatch::sort_by_stream(const Routes& routes) {
  next_in_group_.assign(routes.lane_count + 1, 0);
  for (const Item& item : routes.items) ++next_in_group_[group_of(item)];
  std::exclusive_scan(next_in_group_.begin(), next_in_group_.end(), next_in_group_.begin(), std::size_t{0});
  sorted_.resize(routes.items.size());
  std::size_t encoded_at = 0;
  for (const Item& item : routes.items) {
    sorted_[next_in_group_[group_of(item)]++] = {&item, encoded_at};
    if (is_event(item)) encoded_at += item.amount;
  }
}

}  // namespace perfmill::ctf
