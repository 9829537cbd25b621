#include <algorithm>
#include <map>

#include "analysis/spans/nesting_pairer.hpp"

namespace perfmill::analysis {
namespace {

/// Null unless the event is a probe of that side.
const TracepointField* probed_address(const Event& event, bool is_return) {
  const TracepointFormat* const format = event.tracepoint();
  return format != nullptr ? format->find(is_return ? "__probe_func" : "__probe_ip") : nullptr;
}

/// What the names of a probe and its return probe share: perf makes `f` and `f__return`, and the kernel makes `p_f_0`
/// and `r_f_0`, or `f__entry` and `f__exit`.
std::string stem_of_probe(const Event& event) {
  std::string name = event.tracepoint()->name();
  for (const std::string_view ending : {"__return", "__entry", "__exit"}) {
    if (name.ends_with(ending)) return name.substr(0, name.size() - ending.size());
  }
  if (name.starts_with("r_") && probed_address(event, true) != nullptr) name.front() = 'p';
  return name;
}

bool has_namesake(const Event& probe, std::span<const Event> all) {
  const bool is_return = probed_address(probe, true) != nullptr;
  return std::ranges::any_of(all, [&](const Event& other) {
    return probed_address(other, !is_return) != nullptr &&
           other.tracepoint()->system() == probe.tracepoint()->system() && stem_of_probe(other) == stem_of_probe(probe);
  });
}

/// Pairs by thread, and by the probes' names. Probes whose names do not match are paired by the function's address.
class ProbePairer final : public NestingPairer {
 public:
  explicit ProbePairer(SpanLog& log) : NestingPairer(log, SpanKind::probe) {}

  bool needs_stack(const Event& event) const override {
    return probed_address(event, false) != nullptr && records_stacks(event);
  }

  std::optional<Role> claim(const Event& event, std::span<const Event> all) override {
    const bool is_return = probed_address(event, true) != nullptr;
    const TracepointField* const address = probed_address(event, is_return);
    if (address == nullptr) return std::nullopt;
    const bool is_by_name = has_namesake(event, all);
    const auto is_lone_return = [all](const Event& other) {
      return probed_address(other, true) != nullptr && !has_namesake(other, all);
    };
    // A probe that no return probe can end only marks a place.
    if (!is_return && !is_by_name && std::ranges::none_of(all, is_lone_return)) return std::nullopt;
    std::string stem = stem_of_probe(event);
    const std::uint64_t id =
        is_by_name ? ids_.try_emplace({event.tracepoint()->system(), stem}, ids_.size() + 1).first->second : kByAddress;
    sources_.push_back({is_return, address, id, std::move(stem)});
    return static_cast<Role>(sources_.size() - 1);
  }

  void take(Role role, const Hit& hit) override {
    const Source& source = sources_[role];
    const std::optional<std::uint64_t> address = integer_of(hit.sample(), source.address);
    if (!address) return log().drop(SpanKind::probe, hit, source.is_return ? SpanGap::no_begin : SpanGap::no_end);
    Nest& nest = nest_of(key_of_thread(hit));
    if (!source.is_return) return enter(nest, source, *address, hit);
    // One name can stand for several places, such as inlined copies, and perf may put the entry after the prologue.
    const Open* open = innermost(nest, [&](const Open& each) { return each.id == source.id && each.word == *address; });
    if (open == nullptr && source.id != kByAddress) open = innermost_of(nest, source.id);
    close(nest, open, {.name = open != nullptr ? open->name : std::string_view()}, hit);
  }

 private:
  static constexpr std::uint64_t kByAddress = 0;

  struct Source {
    bool is_return = false;
    const TracepointField* address = nullptr;
    std::uint64_t id = kByAddress;
    std::string name;
  };

  void enter(Nest& nest, const Source& source, std::uint64_t address, const Hit& hit) {
    // The kernel watches no more returns in a thread's own code. A deeper entry would take the return of an outer call.
    constexpr std::ptrdiff_t kMostUserReturns = 64;
    const auto is_by_name = [](const Open& open) { return open.id != kByAddress; };
    const auto is_same = [address](const Open& open) { return open.id == kByAddress && open.word == address; };
    if (hit.record.cpu_mode() == CpuMode::user && std::ssize(nest) >= kMostUserReturns && !skips_hits(hit.sample()) &&
        std::ranges::count_if(nest, is_by_name) + std::ranges::count_if(nest, is_same) >= kMostUserReturns)
      return log().drop(SpanKind::probe, hit, SpanGap::no_end);
    Open& open = push(nest, source.id, hit);
    open.word = address;
    open.name = source.name;
  }

  std::vector<Source> sources_;                                       ///< By role.
  std::map<std::pair<std::string, std::string>, std::uint64_t> ids_;  ///< By group and stem.
};

}  // namespace

std::unique_ptr<Pairer> probe_pairer(SpanLog& log) { return std::make_unique<ProbePairer>(log); }

}  // namespace perfmill::analysis
