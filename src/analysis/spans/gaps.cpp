#include "analysis/spans/gaps.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "perfmill/metadata.hpp"
#include "perfmill/statistics.hpp"
#include "stream/runs.hpp"

namespace perfmill::analysis {
namespace {

using Gap = stream::TimeSet::Range;

/// Finds the times of the records that were stored where a recording has a hole. It takes them in file order.
class Holes {
 public:
  explicit Holes(const Recording& recording) : has_pieces_(stream::has_pieces(recording)) {
    for (const Damage& damage : recording.damage()) ahead_.emplace(damage.file, damage.offset);
  }

  void add(const Record& record) {
    if (record.type() == RecordType::finished_round) return end_round();
    const std::uint64_t time = record.time().value_or(0);
    if (time == 0 || !detail::is_clock_time(time) || record.is_synthesized()) return;
    if (follows_damage(record)) open();
    const bool starts_piece = has_pieces_ && latest_ != 0 && record.file() != file_;
    if (starts_piece && is_long_silence(time)) gaps_.push_back({latest_, time});
    if (latest_ != 0 && time > latest_ && !starts_piece) longest_silence_ = std::max(longest_silence_, time - latest_);

    const std::optional<std::uint32_t> cpu = record.origin_cpu();
    if (open_ && (unheard_.erase(cpu) != 0 || !cpu)) gaps_[*open_].last = std::max(gaps_[*open_].last, time);
    last_times_[cpu] = time;
    latest_ = std::max(latest_, time);
    file_ = record.file();
  }

  std::vector<Gap> take_gaps() { return std::move(gaps_); }

 private:
  bool follows_damage(const Record& record) {
    const auto passed = ahead_.upper_bound({record.file(), record.offset()});
    const bool follows = passed != ahead_.begin() && latest_ != 0;
    ahead_.erase(ahead_.begin(), passed);
    return follows;
  }

  /// A CPU's missing records lie between its last one and its next, and none is older than the round before the last.
  void open() {
    std::uint64_t first = latest_;
    for (const auto& [cpu, time] : last_times_) {
      first = std::min(first, time);
      unheard_.insert(cpu);
    }
    open_ = gaps_.size();
    rounds_since_open_ = 0;
    gaps_.push_back({std::max(first, round_ends_[0]), latest_});
  }

  void end_round() {
    round_ends_ = {round_ends_[1], latest_};
    if (open_ && ++rounds_since_open_ == 2) open_.reset();
  }

  /// Nothing else shows that the pieces between two were not given.
  bool is_long_silence(std::uint64_t time) const {
    constexpr std::uint64_t kLongerThanAnySwitch = 100'000'000;
    return time > latest_ && time - latest_ > std::max(kLongerThanAnySwitch, 2 * longest_silence_);
  }

  const bool has_pieces_;
  std::set<std::pair<std::uint32_t, std::uint64_t>> ahead_;  ///< The damaged places that are still to come.
  std::uint32_t file_ = 0;
  std::map<std::optional<std::uint32_t>, std::uint64_t> last_times_;  ///< By CPU.
  std::uint64_t latest_ = 0;
  std::uint64_t longest_silence_ = 0;
  std::array<std::uint64_t, 2> round_ends_{};  ///< The latest times at the last two FINISHED_ROUND records.
  std::vector<Gap> gaps_;
  std::optional<std::size_t> open_;  ///< The gap whose end is not yet known.
  std::set<std::optional<std::uint32_t>> unheard_;
  unsigned rounds_since_open_ = 0;
};

}  // namespace

std::vector<Gap> find_gaps(const Recording& recording) {
  const Statistics statistics = collect_statistics(recording);
  std::vector<Gap> all;
  if (!recording.damage().empty() || stream::has_pieces(recording)) {
    Holes holes(recording);
    for (const Record& record : recording.records(Order::file)) holes.add(record);
    all = holes.take_gaps();
  }
  for (const CpuLoss& cpu : statistics.loss.cpus) {
    for (const LossSpan& span : cpu.spans) {
      if (span.end) all.push_back({span.begin.value_or(*span.end), *span.end});
    }
  }
  std::ranges::sort(all, {}, &Gap::first);
  std::vector<Gap> joined;
  for (const Gap& gap : all) {
    if (joined.empty() || gap.first > joined.back().last) joined.push_back(gap);
    joined.back().last = std::max(joined.back().last, gap.last);
  }
  return joined;
}

bool lacks_records_of_original(const Recording& recording) {
  const std::optional<Provenance>& provenance = recording.metadata().provenance;
  return provenance && std::ranges::any_of(provenance->notes, [](const std::string& note) {
           return note.starts_with("at offset") || note.starts_with("filtered");
         });
}

}  // namespace perfmill::analysis
