#include "export/flamegraph/counts.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace perfmill::exporting::flame {
namespace {

constexpr std::size_t kMostRows = 3'000'000;

using Entries = std::span<const Profile::Entry* const>;

void append_leb128(std::string& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

/// Sums entries by an index, one run after another.
class RunWriter {
 public:
  RunWriter(Counts& counts, std::size_t indices) : counts_(counts), rows_(indices) {}

  /// An entry counts once, however often a recursion brings it to the same index.
  void add(Index index, const Profile::Entry& entry) {
    Row& row = rows_[index];
    if (row.last == &entry) return;
    if (row.last == nullptr) used_.push_back(index);
    row = {&entry, row.samples + entry.samples, row.period + entry.period};
  }

  /// Gives the run's offset.
  std::size_t finish() {
    const std::size_t offset = counts_.bytes.size();
    std::ranges::sort(used_);
    append_leb128(counts_.bytes, used_.size());
    for (Index previous = 0; const Index index : used_) {
      const Row row = std::exchange(rows_[index], {});
      append_leb128(counts_.bytes, index - std::exchange(previous, index));
      append_leb128(counts_.bytes, row.samples);
      append_leb128(counts_.bytes, row.period / counts_.period_unit);
    }
    rows_written_ += used_.size();
    used_.clear();
    return offset;
  }

  std::size_t rows_written() const { return rows_written_; }

 private:
  struct Row {
    const Profile::Entry* last = nullptr;
    std::uint64_t samples = 0;
    std::uint64_t period = 0;
  };

  Counts& counts_;
  std::vector<Row> rows_;
  std::vector<Index> used_;
  std::size_t rows_written_ = 0;
};

/// Calls `visit` for each stretch of entries with the same key.
template <class Key, class Visit>
void for_each_stretch(Entries entries, Key key_of, Visit visit) {
  while (!entries.empty()) {
    const auto key = key_of(entries.front());
    const auto end = std::ranges::partition_point(entries, [&](const auto* entry) { return key_of(entry) == key; });
    visit(key, Entries(entries.begin(), end));
    entries = Entries(end, entries.end());
  }
}

/// Stable, and linear for keys that are small.
template <class Key>
void counting_sort(std::vector<const Profile::Entry*>& entries, Key key_of) {
  std::vector<Index> keys;
  keys.reserve(entries.size());
  std::vector<std::size_t> starts;
  for (const Profile::Entry* const entry : entries) {
    const Index key = keys.emplace_back(key_of(*entry));
    if (key >= starts.size()) starts.resize(std::size_t{key} + 1);
    ++starts[key];
  }
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
  std::vector<const Profile::Entry*> sorted(entries.size());
  for (std::size_t at = 0; at < entries.size(); ++at) sorted[starts[keys[at]]++] = entries[at];
  entries = std::move(sorted);
}

void sort_by_lane_and_slice(EventSide& event_side) {
  // Entries come nearly in the order of their slices.
  const auto slice_of = [](const Profile::Entry* entry) { return entry->slice; };
  if (!std::ranges::is_sorted(event_side.entries, {}, slice_of))
    std::ranges::stable_sort(event_side.entries, {}, slice_of);
  counting_sort(event_side.entries, [&](const Profile::Entry& entry) { return event_side.side.lanes[entry.thread]; });
}

/// Gives the number of rows.
std::size_t write_cells(Counts& counts, std::span<const EventSide> event_sides, const Tree& down, const Tree& up) {
  RunWriter runs(counts, std::max(down.nodes.size(), up.nodes.size()));
  for (std::size_t index = 0; index < event_sides.size(); ++index) {
    const Side& side = event_sides[index].side;
    const auto write_run = [&](const Tree& tree, Entries entries) {
      for (const Profile::Entry* const entry : entries) runs.add(tree.ends[index][entry->stack], *entry);
      return runs.finish();
    };
    const auto place_of = [&](const Profile::Entry* entry) {
      const bool is_timed = entry->slice != kNone && side.profile.slice_ns != 0;
      return std::pair(side.lanes[entry->thread],
                       is_timed ? static_cast<Index>(entry->slice / (counts.slice_ns / side.profile.slice_ns)) : kNone);
    };
    for_each_stretch(event_sides[index].entries, place_of, [&](std::pair<Index, Index> place, Entries entries) {
      Counts::Cell cell{place.first, place.second, 0, 0, write_run(down, entries), write_run(up, entries)};
      for (const Profile::Entry* const entry : entries) {
        cell.samples += entry->samples;
        cell.period += entry->period;
      }
      counts.cells.push_back(cell);
    });
  }
  return runs.rows_written();
}

void write_totals(Counts& counts, const EventSide& event_side, std::size_t functions) {
  const Side& side = event_side.side;
  RunWriter runs(counts, functions);
  std::vector<Profile::Entry> sums;
  std::vector<Index> row_of_stack(side.profile.stacks.size(), kNone);
  const auto lane_of = [&](const Profile::Entry* entry) { return side.lanes[entry->thread]; };
  for_each_stretch(event_side.entries, lane_of, [&](Index lane, Entries entries) {
    // A stack has many entries in a lane, one for each slice and thread, and is walked once for all.
    for (const Profile::Entry* const entry : entries) {
      Index& row = row_of_stack[entry->stack];
      if (row == kNone) {
        row = static_cast<Index>(sums.size());
        sums.push_back({.stack = entry->stack});
      }
      sums[row].samples += entry->samples;
      sums[row].period += entry->period;
    }
    for (const Profile::Entry& sum : sums) {
      row_of_stack[sum.stack] = kNone;
      const Profile::Stack& stack = side.profile.stacks[sum.stack];
      for (const Index site : side.profile.sites_of(stack)) {
        for (const FrameId frame : side.frames.of(site)) runs.add(function_of(frame), sum);
      }
      if (const FrameId frame = side.frames.missing_callers(stack); frame != kNone) runs.add(function_of(frame), sum);
    }
    counts.totals.push_back({lane, runs.finish()});
    sums.clear();
  });
}

}  // namespace

Counts count(std::span<EventSide> event_sides, const Tree& callers_first, const Tree& callees_first,
             std::size_t functions) {
  Counts counts;
  for (EventSide& event_side : event_sides) {
    for (const Profile::Entry* const entry : event_side.entries) {
      if (counts.period_unit == 0 || entry->period % counts.period_unit != 0) {
        counts.period_unit = std::gcd(counts.period_unit, entry->period);
      }
    }
    // A profile's slices are a power of two long, so the longest are a multiple of the others.
    counts.slice_ns = std::max(counts.slice_ns, event_side.side.profile.slice_ns);
    sort_by_lane_and_slice(event_side);
  }
  counts.period_unit = std::max<std::uint64_t>(counts.period_unit, 1);

  const auto can_be_joined = [](const Counts::Cell& cell) { return cell.slice != 0 && cell.slice != kNone; };
  while (write_cells(counts, event_sides, callers_first, callees_first) > kMostRows &&
         std::ranges::any_of(counts.cells, can_be_joined)) {
    counts = {.period_unit = counts.period_unit, .slice_ns = 2 * counts.slice_ns};
  }
  if (callers_first.widest_pruned) {
    for (const EventSide& event_side : event_sides) write_totals(counts, event_side, functions);
  }
  return counts;
}

}  // namespace perfmill::exporting::flame
