#include "stream/runs.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/path.hpp"
#include "format/raw_trace/stored_form.hpp"
#include "perfmill/detail/time.hpp"
#include "stream/stored_events.hpp"

namespace perfmill::stream {
namespace {

/// perf 7.2 records no arguments, and a file that is cut has no command line at all.
bool may_switch_output(const std::vector<std::string>& words) {
  const bool is_unknown = words.empty() || (words.size() == 1 && words[0].find(" record") == std::string::npos);
  return is_unknown ||
         std::ranges::any_of(words, [](const std::string& word) { return word.starts_with("--switch-o"); });
}

bool is_of_plain_files(const Recording& recording) {
  return recording.container() == Container::file &&
         !recording.files().front().ends_with(format::raw_trace::kHeaderPath);
}

struct PieceTimes {
  std::size_t index = 0;
  std::uint64_t first = ~std::uint64_t{0};  ///< So a piece without times, which has only perf's totals, comes last.
  std::uint64_t last = 0;
};

PieceTimes times_of_piece(std::size_t index, const std::string& path, const OpenOptions& options) {
  PieceTimes times{index};
  try {
    for (const Record& record : Recording::open(path, options).records(Order::file)) {
      const std::uint64_t time = record.time().value_or(0);
      if (time == 0 || !detail::is_clock_time(time)) continue;
      times.first = std::min(times.first, time);
      times.last = std::max(times.last, time);
    }
  } catch (const Error& error) {
    throw Error(error.code(), path + ": " + error.what(), error.offset());
  }
  return times;
}

/// Pieces overlap a little, as perf empties one CPU's buffer after another. Runs of two boots can overlap for long.
bool ran_side_by_side(const PieceTimes& earlier, const PieceTimes& later) {
  const std::uint64_t end = std::min(earlier.last, later.last);
  return later.first < end && end - later.first > (std::max(earlier.last, later.last) - earlier.first) / 2;
}

}  // namespace

bool has_pieces(const Recording& recording) { return recording.files().size() > 1 && is_of_plain_files(recording); }

Surveyed::Surveyed(std::string given_path, const Recording& recording)
    : path(std::move(given_path)),
      files(recording.files().begin(), recording.files().end()),
      host(recording.metadata().hostname.value_or("")),
      provenance(recording.metadata().provenance) {
  bool has_ids = false;
  for (const Event& event : stored_events(recording)) {
    for (const std::byte byte : event.attr().bytes()) events += static_cast<char>(byte);
    for (const Descriptor& descriptor : event.descriptors()) events += std::to_string(descriptor.id) + ',';
    has_ids = has_ids || !event.descriptors().empty();
  }
  const Metadata& metadata = recording.metadata();
  // A packed file has names for its own samples alone.
  may_be_piece = has_ids && is_of_plain_files(recording) && !metadata.has(Feature::perfmill_names) &&
                 may_switch_output(metadata.command_line);
  if (may_be_piece) build_ids = metadata.build_ids;
}

std::vector<std::vector<std::size_t>> find_runs(const std::vector<Surveyed>& all, const OpenOptions& options) {
  std::map<std::string_view, std::set<std::string_view>> hosts_by_events;
  for (const Surveyed& one : all) {
    if (one.may_be_piece && !one.host.empty()) hosts_by_events[one.events].insert(one.host);
  }
  std::vector<std::vector<std::size_t>> runs;
  std::map<std::pair<std::string_view, std::string_view>, std::vector<std::size_t>> by_events_and_host;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Surveyed& one = all[index];
    if (!one.may_be_piece || one.stream) {
      runs.push_back({index});
      continue;
    }
    // A piece that is cut before its metadata does not name its host.
    const std::set<std::string_view>& hosts = hosts_by_events[one.events];
    by_events_and_host[{one.events, hosts.size() == 1 ? *hosts.begin() : one.host}].push_back(index);
  }
  for (const auto& [key, indexes] : by_events_and_host) {
    if (indexes.size() == 1) {
      runs.push_back(indexes);
      continue;
    }
    std::vector<PieceTimes> pieces;
    for (const std::size_t index : indexes) pieces.push_back(times_of_piece(index, all[index].path, options));
    // perf's names end in the time of day.
    std::ranges::sort(pieces, {}, [&](const PieceTimes& piece) {
      return std::tuple(piece.first, base::file_name(all[piece.index].path), piece.index);
    });
    for (const PieceTimes* previous = nullptr; const PieceTimes& piece : pieces) {
      if (previous == nullptr || ran_side_by_side(*previous, piece)) runs.emplace_back();
      runs.back().push_back(piece.index);
      previous = &piece;
    }
  }
  std::vector<std::vector<std::size_t>> by_lowest_index(all.size());
  for (std::vector<std::size_t>& run : runs) by_lowest_index[std::ranges::min(run)].swap(run);
  std::erase(by_lowest_index, std::vector<std::size_t>());
  return by_lowest_index;
}

}  // namespace perfmill::stream
