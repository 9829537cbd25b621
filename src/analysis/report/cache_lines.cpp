#include "perfmill/cache_lines.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <tuple>

#include "analysis/report/touches.hpp"
#include "perfmill/metadata.hpp"
#include "samples/joint_pass.hpp"

namespace perfmill {
namespace analysis {
namespace {

class TouchWorker final : public SampleWorker {
 public:
  explicit TouchWorker(Touches& touches) : touches_(touches) {}

  void work(const SampleBatch& batch) override {
    found_.clear();
    last_access_ = {};
    for (const std::uint32_t index : batch.selected()) take(batch.sample(index));
  }

  void commit(const SampleBatch& /*batch*/) override {
    for (const Touch& touch : found_) touches_.add(touch);
  }

 private:
  void take(const NamedSample& sample) {
    const std::optional<DataSource> source = sample.data_source();
    const std::uint64_t address = sample.addr().value_or(0);
    if (!source || address == 0) return;
    const bool is_load = source->operation().has(MemoryOperation::load);
    const bool is_store = source->operation().has(MemoryOperation::store);
    if ((!is_load && !is_store) || repeats_access(sample)) return;
    const bool is_contended = is_load && (source->snoop().has(Snoop::hit_modified) || source->snoop().has(Snoop::peer));
    const std::uint64_t physical = sample.phys_addr().value_or(0);
    const bool is_kernels = address >> 63 != 0;
    const std::uint64_t latency = sample.weight().value_or(Weight()).value;
    found_.push_back({.space = physical != 0 ? Touch::kPhysical
                               : is_kernels  ? Touch::kKernel
                                             : sample.thread().process_number,
                      .place = physical != 0 ? physical : address,
                      .site = sample.site().site,
                      .cpu = sample.record().origin_cpu().value_or(base::kNone),
                      .tid = sample.thread().tid,
                      .address = address,
                      .latency = latency,
                      .pid = is_kernels ? -1 : sample.thread().pid,
                      .loads = is_load ? 1U : 0U,
                      .stores = is_store ? 1U : 0U,
                      .contended = is_contended ? 1U : 0U,
                      .timed = latency != 0 ? 1U : 0U});
  }

  /// Arm SPE makes samples of several events from one access. They come together, in the order of their events.
  bool repeats_access(const NamedSample& sample) {
    if (!sample.event().is_decoded()) return false;
    const Access access{sample.ip(), sample.addr(), sample.record().time(), sample.record().origin_cpu()};
    const std::size_t event = sample.event().index();
    const bool repeats = access == last_access_ && event > last_event_;
    last_access_ = access;
    last_event_ = event;
    return repeats;
  }

  using Field = std::optional<std::uint64_t>;
  using Access = std::tuple<Field, Field, Field, Field>;

  Touches& touches_;
  Access last_access_;
  std::size_t last_event_ = 0;
  std::vector<Touch> found_;
};

std::uint64_t line_size_of(const Metadata& metadata) {
  constexpr std::uint32_t kUsual = 64;
  const std::uint32_t size =
      metadata.cache_line_size.value_or(metadata.caches.empty() ? kUsual : metadata.caches.front().line_size);
  return std::has_single_bit(size) ? size : kUsual;
}

bool is_fought_over(std::span<const Touch> touches) {
  // A contended load shows that another CPU wrote, though no store was sampled.
  if (std::ranges::any_of(touches, &Touch::contended)) return true;
  const Touch& first = touches.front();
  const auto may_be_on_other_cpu = [&](const Touch& touch) {
    return touch.cpu != first.cpu || touch.cpu == base::kNone;
  };
  // A thread that moves to another CPU fights nobody. The idle threads share the tid 0, and -1 is any thread.
  const auto is_of_other_thread = [&](const Touch& touch) {
    return touch.tid != first.tid || (touch.tid <= 0 && touch.cpu != first.cpu);
  };
  return std::ranges::any_of(touches, &Touch::stores) && std::ranges::any_of(touches, may_be_on_other_cpu) &&
         std::ranges::any_of(touches, is_of_other_thread);
}

void add_counts(const Touch& touch, AccessCounts& counts) {
  counts.loads += touch.loads;
  counts.stores += touch.stores;
  counts.contended += touch.contended;
  counts.timed += touch.timed;
  counts.latency += touch.latency;
  if (touch.cpu != base::kNone) counts.cpus.insert(touch.cpu, touch.cpu);
  const auto place = std::ranges::lower_bound(counts.tids, touch.tid);
  if (touch.tid != -1 && (place == counts.tids.end() || *place != touch.tid)) counts.tids.insert(place, touch.tid);
}

ReportLabel code_at(const Site& site) {
  const Frame& frame = site.frames.front();
  return {.symbol = std::string(frame.function),
          .dso = site.binary != nullptr ? site.binary->name : "",
          .file = std::string(frame.file),
          .line = frame.line,
          .vaddr = site.linked_address};
}

std::uint64_t address_of(std::span<const Touch> touches, std::uint64_t line_size) {
  return std::ranges::min(touches, {}, &Touch::address).address & -line_size;
}

/// The touches are sorted by place.
SharedLine describe_line(std::span<const Touch> touches, std::uint64_t line_size) {
  SharedLine line{.address = address_of(touches, line_size)};
  const std::int32_t pid = touches.front().pid;
  if (pid != -1 && std::ranges::count(touches, pid, &Touch::pid) == std::ssize(touches)) line.pid = pid;
  std::map<std::pair<std::uint64_t, ReportLabel>, AccessCounts> accesses;
  std::map<std::uint64_t, std::set<std::int32_t>> users;
  std::set<std::uint64_t> written;
  for (const Touch& touch : touches) {
    add_counts(touch, line.counts);
    add_counts(touch, accesses[{touch.place % line_size, code_at(*touch.site)}]);
    users[touch.place].insert(touch.tid);
    if (touch.stores != 0) written.insert(touch.place);
  }
  for (auto& [key, counts] : accesses)
    line.accesses.push_back({static_cast<std::uint32_t>(key.first), key.second, std::move(counts)});
  const auto has_one_user = [&users](std::uint64_t place) { return users[place].size() == 1; };
  line.is_false_sharing = !written.empty() && line.counts.tids.size() > 1 && std::ranges::all_of(written, has_one_user);
  return line;
}

/// The least comes first.
auto rank_of(std::uint64_t contended, std::uint64_t samples, std::uint64_t address) {
  return std::tuple(~contended, ~samples, address);
}

auto rank_of(const SharedLine& line) {
  return rank_of(line.counts.contended, line.counts.loads + line.counts.stores, line.address);
}

/// Keeps the first lines of the report, and describes no line that cannot be among them.
class LineRanking {
 public:
  LineRanking(SharedLines& report, std::size_t limit) : report_(report), limit_(limit) {}

  void add(std::span<const Touch> touches, std::uint64_t line_size, const std::string& file) {
    std::uint64_t samples = 0;
    std::uint64_t contended = 0;
    for (const Touch& touch : touches) {
      samples += std::uint64_t{touch.loads} + touch.stores;
      contended += touch.contended;
    }
    report_.accesses += samples;
    if (!is_fought_over(touches)) return;
    if (is_full_ && rank_of(contended, samples, address_of(touches, line_size)) >= rank_of(report_.lines[limit_ - 1])) {
      ++report_.lines_left_out;
      return;
    }
    report_.lines.push_back(describe_line(touches, line_size));
    report_.lines.back().file = file;
    if (limit_ != 0 && report_.lines.size() / 2 >= limit_) settle();
  }

  void settle() {
    std::ranges::stable_sort(report_.lines, {}, [](const SharedLine& line) { return rank_of(line); });
    is_full_ = limit_ != 0 && report_.lines.size() >= limit_;
    if (!is_full_) return;
    report_.lines_left_out += report_.lines.size() - limit_;
    report_.lines.resize(limit_);
  }

 private:
  SharedLines& report_;
  std::size_t limit_;
  bool is_full_ = false;  ///< The first `limit_` lines are sorted.
};

}  // namespace
}  // namespace analysis

SharedLines find_shared_lines(const Recordings& recordings, const SharedLineOptions& options) {
  detail::PassOptions pass_options{
      .selection = options.selection, .symbols = options.symbols, .threads = options.threads};
  pass_options.symbols->source_lines = true;
  detail::JointPass pass(recordings, pass_options);
  SharedLines report;
  analysis::LineRanking ranking(report, options.limit);
  pass.run([&](const detail::JointPass::Part& part) {
    const std::uint64_t line_size = analysis::line_size_of(part.recording.metadata());
    const std::string file = recordings.runs().size() > 1 ? part.run.name : "";
    analysis::Touches touches(line_size, options.temp_directory);
    part.pass.run([&] { return std::make_unique<analysis::TouchWorker>(touches); });
    touches.for_each_line([&](std::span<const analysis::Touch> line) { ranking.add(line, line_size, file); });
  });
  ranking.settle();
  pass.summarize(report);
  return report;
}

}  // namespace perfmill
