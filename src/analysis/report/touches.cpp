#include "analysis/report/touches.hpp"

#include <algorithm>

namespace perfmill::analysis {

void Touches::add(const Touch& touch) {
  if (all_.size() == kMostInMemory) put_aside();
  sum(touch);
}

void Touches::for_each_line(const std::function<void(std::span<const Touch>)>& visit) {
  if (!file_.is_open()) return visit_lines(visit);
  put_aside();
  std::vector<Touch> stored;
  for (const std::vector<Extent>& share : shares_) {
    for (const Extent& extent : share) {
      stored.resize(extent.touches);
      const std::span<std::byte> into = std::as_writable_bytes(std::span(stored));
      if (file_.read_at(extent.offset, into) != into.size()) throw Error(ErrorCode::io, file_.name() + " is cut short");
      for (const Touch& touch : stored) sum(touch);
    }
    visit_lines(visit);
  }
}

void Touches::sum(const Touch& touch) {
  const auto hash = base::hash_of(touch.space, touch.place, touch.site->id, touch.cpu, touch.tid);
  const base::Index found =
      index_.find_or_add(hash, base::next_index(all_), [&](base::Index row) { return all_[row].key() == touch.key(); });
  if (found == all_.size()) return all_.push_back(touch);
  Touch& known = all_[found];
  known.loads += touch.loads;
  known.stores += touch.stores;
  known.contended += touch.contended;
  known.timed += touch.timed;
  known.latency += touch.latency;
}

void Touches::put_aside() {
  if (!file_.is_open()) file_ = io::File::temporary(temp_directory_);
  std::array<std::vector<base::Index>, kShares> rows;
  for (base::Index row = 0; row < all_.size(); ++row)
    rows[base::hash_of(all_[row].space, all_[row].place & -line_size_) % kShares].push_back(row);
  std::vector<Touch> share;
  for (std::size_t number = 0; number < kShares; ++number) {
    if (rows[number].empty()) continue;
    share.clear();
    for (const base::Index row : rows[number]) share.push_back(all_[row]);
    file_.write_at(file_size_, std::as_bytes(std::span(share)));
    shares_[number].push_back({file_size_, share.size()});
    file_size_ += share.size() * sizeof(Touch);
  }
  clear();
}

void Touches::visit_lines(const std::function<void(std::span<const Touch>)>& visit) {
  std::ranges::sort(all_, {}, [](const Touch& touch) { return std::pair(touch.space, touch.place); });
  for (auto first = all_.begin(); first != all_.end();) {
    const auto end = std::find_if(first, all_.end(), [&](const Touch& touch) {
      return touch.space != first->space || (touch.place ^ first->place) >= line_size_;
    });
    visit({first, end});
    first = end;
  }
  clear();
}

void Touches::clear() {
  all_.clear();
  index_ = {};
}

}  // namespace perfmill::analysis
