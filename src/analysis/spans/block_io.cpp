#include <algorithm>
#include <array>
#include <map>
#include <string>

#include "analysis/spans/kernel_names.hpp"
#include "analysis/spans/pairer.hpp"

namespace perfmill::analysis {
namespace {

/// `rwbs` has a letter for the operation, after an `F` if the cache is flushed first, and before other flags.
std::string_view operation_of_request(std::string_view rwbs) {
  if (rwbs.size() > 1 && rwbs[0] == 'F' && std::string_view("RWDFN").find(rwbs[1]) != std::string_view::npos)
    rwbs.remove_prefix(1);
  if (rwbs.starts_with('R')) return "read";
  if (rwbs.starts_with('W')) return "write";
  if (rwbs.starts_with('D')) return "discard";
  return rwbs.starts_with('F') ? "flush" : "other";
}

/// Follows a request from its first issue to the completion of its last sector. It outlives the thread that made it.
class BlockIoPairer final : public Pairer {
 public:
  BlockIoPairer(SpanLog& log, std::string_view machine) : log_(log), errors_(machine) {}

  bool needs_stack(const Event& event) const override {
    const std::optional<Step> step = step_of(event);
    return (step == Step::insert || step == Step::issue) && records_stacks(event);
  }

  std::optional<Role> claim(const Event& event, std::span<const Event> /*all*/) override {
    const std::optional<Step> step = step_of(event);
    if (!step) return std::nullopt;
    const TracepointFormat& format = *event.tracepoint();
    sources_.push_back({*step, format.find("dev"), format.find("sector"), format.find("nr_sector"), format.find("rwbs"),
                        format.find("error") != nullptr ? format.find("error") : format.find("errors")});
    return static_cast<Role>(sources_.size() - 1);
  }

  void take(Role role, const Hit& hit) override {
    const Source& source = sources_[role];
    const Sample sample = hit.sample();
    const std::optional<std::uint64_t> device = integer_of(sample, source.device);
    const std::optional<std::uint64_t> sector = integer_of(sample, source.sector);
    const std::optional<std::uint64_t> sectors = integer_of(sample, source.sectors);
    if (!device || !sector || !sectors) {
      if (source.step == Step::issue) log_.drop(SpanKind::block_io, hit, SpanGap::no_end);
      if (source.step == Step::complete) log_.drop(SpanKind::block_io, hit, SpanGap::no_begin);
      return;
    }
    // A request without data has no sector, which the events write as 0 or as -1.
    const Place place{*device, *sectors != 0 ? *sector : 0, operation_of_request(text_of(sample, source.rwbs))};
    switch (source.step) {
      case Step::insert:
        return insert(place, hit);
      case Step::issue:
        return issue(place, *sectors, hit);
      case Step::requeue:
        if (const auto request = latest(place); request != issued_.end()) request->second.is_requeued = true;
        return;
      case Step::complete:
        return complete(place, *sectors, errors_.of(integer_of(sample, source.error).value_or(0)), hit);
    }
  }

  void follow(const Hit& /*hit*/) override {}

  void drop_all(SpanGap why) override {
    for (const auto& [place, request] : issued_) drop(request, why);
    issued_.clear();
    inserted_.clear();
  }

 private:
  /// Requests that are merged, or whose completions are not recorded, must not pile up.
  static constexpr std::size_t kMostRequests = 1 << 16;

  enum class Step : std::uint8_t { insert, issue, requeue, complete };
  struct Source {
    Step step{};
    const TracepointField* device = nullptr;
    const TracepointField* sector = nullptr;
    const TracepointField* sectors = nullptr;
    const TracepointField* rwbs = nullptr;
    const TracepointField* error = nullptr;
  };
  /// All that the events have to tell requests apart.
  struct Place {
    std::uint64_t device = 0;
    std::uint64_t sector = 0;
    std::string_view operation;

    auto operator<=>(const Place&) const = default;
  };
  struct Request {
    Opening begin;
    std::uint64_t sectors = 0;
    std::string_view error;
    bool is_requeued = false;
    bool is_sampled = false;
  };
  using Requests = std::multimap<Place, Request>;

  static std::optional<Step> step_of(const Event& event) {
    constexpr std::array kNames{"block_rq_insert", "block_rq_issue", "block_rq_requeue", "block_rq_complete"};
    for (std::size_t step = 0; step < kNames.size(); ++step) {
      if (tracepoint_named(event, "block", kNames[step]) != nullptr) return static_cast<Step>(step);
    }
    return std::nullopt;
  }

  /// Not the earliest, whose completion may have gone unrecorded.
  Requests::iterator latest(const Place& place) {
    const auto [first, end] = issued_.equal_range(place);
    return first != end ? std::prev(end) : issued_.end();
  }

  void insert(const Place& place, const Hit& hit) {
    if (inserted_.size() == kMostRequests) inserted_.clear();
    inserted_[place].assign(hit);
  }

  void issue(const Place& place, std::uint64_t sectors, const Hit& hit) {
    auto inserted = inserted_.extract(place);
    const auto earlier = latest(place);
    if (earlier != issued_.end() && std::exchange(earlier->second.is_requeued, false)) return;
    if (issued_.size() == kMostRequests) drop_older_half();
    Request& request = issued_.emplace(place, Request{})->second;
    // The thread that queued the request wanted it; the one that issues it is often a worker of the kernel.
    if (inserted) {
      request.begin = std::move(inserted.mapped());
      request.begin.time = hit.time;
    } else {
      request.begin.assign(hit);
    }
    request.sectors = sectors;
    request.is_sampled = skips_hits(hit.sample());
  }

  void complete(const Place& place, std::uint64_t sectors, std::string_view error, const Hit& hit) {
    const bool is_sampled = skips_hits(hit.sample());
    const auto found = latest(place);
    if (found == issued_.end()) {
      // A write that needed a flush is completed once more after it, without data.
      if (sectors == 0 && place.operation == "write") return;
      return log_.drop(SpanKind::block_io, hit, is_sampled ? SpanGap::sampled : SpanGap::no_begin);
    }
    auto node = issued_.extract(found);
    Request& request = node.mapped();
    if (is_sampled || request.is_sampled) return drop(request, SpanGap::sampled);
    if (request.error.empty()) request.error = error;
    if (sectors < request.sectors) {
      request.sectors -= sectors;
      node.key().sector += sectors;
      issued_.insert(std::move(node));
      return;
    }
    constexpr unsigned kMinorBits = 20;
    const std::string device =
        std::to_string(place.device >> kMinorBits) + ':' + std::to_string(place.device & ((1U << kMinorBits) - 1));
    log_.add({.kind = SpanKind::block_io, .name = device, .detail = place.operation, .error = request.error},
             request.begin, hit.time);
  }

  void drop_older_half() {
    std::vector<Requests::iterator> all;
    for (auto request = issued_.begin(); request != issued_.end(); ++request) all.push_back(request);
    std::ranges::sort(all, {}, [](Requests::iterator request) { return request->second.begin.time; });
    all.resize(all.size() / 2);
    for (const Requests::iterator request : all) drop(issued_.extract(request).mapped(), SpanGap::no_end);
  }

  void drop(const Request& request, SpanGap why) {
    log_.drop(SpanKind::block_io, request.begin, request.is_sampled ? SpanGap::sampled : why);
  }

  SpanLog& log_;
  ErrorNames errors_;
  std::vector<Source> sources_;  ///< By role.
  std::map<Place, Opening> inserted_;
  Requests issued_;
};

}  // namespace

std::unique_ptr<Pairer> block_io_pairer(SpanLog& log, std::string_view machine) {
  return std::make_unique<BlockIoPairer>(log, machine);
}

}  // namespace perfmill::analysis
