#include "perfmill/cache_lines.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <tuple>

#include "base/index_table.hpp"
#include "perfmill/metadata.hpp"
#include "samples/joint_pass.hpp"

namespace perfmill {
namespace analysis {
namespace {

/// The samples of one instruction at one address, on one CPU and thread.
struct Touch {
  std::uint64_t space = 0;  ///< The process's number, or one of the two below.
  std::uint64_t place = 0;  ///< The address in that space.
  const Site* site = nullptr;
  std::uint32_t cpu = base::kNone;
  std::int32_t tid = -1;
  std::int32_t pid = -1;
  std::uint64_t address = 0;
  std::uint32_t loads = 0;
  std::uint32_t stores = 0;
  std::uint32_t contended = 0;
  std::uint32_t timed = 0;
  std::uint64_t latency = 0;

  static constexpr std::uint64_t kPhysical = ~std::uint64_t{0};
  static constexpr std::uint64_t kKernel = kPhysical - 1;

  auto key() const { return std::tie(space, place, site, cpu, tid); }
};

struct Touches {
  void add(const Touch& touch) {
    const auto hash = base::hash_of(touch.space, touch.place, touch.site->id, touch.cpu, touch.tid);
    const base::Index found =
        index.find_or_add(hash, base::next_index(all), [&](base::Index row) { return all[row].key() == touch.key(); });
    if (found == all.size()) return all.push_back(touch);
    Touch& sum = all[found];
    sum.loads += touch.loads;
    sum.stores += touch.stores;
    sum.contended += touch.contended;
    sum.timed += touch.timed;
    sum.latency += touch.latency;
  }

  std::vector<Touch> all;
  base::IndexTable index;
};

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
                      .pid = is_kernels ? -1 : sample.thread().pid,
                      .address = address,
                      .loads = is_load ? 1U : 0U,
                      .stores = is_store ? 1U : 0U,
                      .contended = is_contended ? 1U : 0U,
                      .timed = latency != 0 ? 1U : 0U,
                      .latency = latency});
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

/// The touches are sorted by place.
SharedLine describe_line(std::span<const Touch> touches, std::uint64_t line_size) {
  SharedLine line{.address = std::ranges::min(touches, {}, &Touch::address).address & -line_size};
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

void add_lines(std::vector<Touch> touches, std::uint64_t line_size, const std::string& file, SharedLines& report) {
  std::ranges::sort(touches, {}, [](const Touch& touch) { return std::pair(touch.space, touch.place); });
  for (auto first = touches.begin(); first != touches.end();) {
    const auto end = std::find_if(first, touches.end(), [&](const Touch& touch) {
      return touch.space != first->space || (touch.place ^ first->place) >= line_size;
    });
    for (const Touch& touch : std::span(first, end)) report.accesses += touch.loads + touch.stores;
    if (is_fought_over({first, end})) {
      report.lines.push_back(describe_line({first, end}, line_size));
      report.lines.back().file = file;
    }
    first = end;
  }
}

}  // namespace
}  // namespace analysis

SharedLines find_shared_lines(const Recordings& recordings, const NamingOptions& options, unsigned threads) {
  detail::PassOptions pass_options{.selection = options.selection, .symbols = options.symbols, .threads = threads};
  pass_options.symbols->source_lines = true;
  detail::JointPass pass(recordings, pass_options);
  SharedLines report;
  pass.run([&](const detail::JointPass::Part& part) {
    analysis::Touches touches;
    part.pass.run([&] { return std::make_unique<analysis::TouchWorker>(touches); });
    analysis::add_lines(std::move(touches.all), analysis::line_size_of(part.recording.metadata()),
                        recordings.runs().size() > 1 ? part.run.name : "", report);
  });
  pass.summarize(report);
  std::ranges::stable_sort(report.lines, std::greater(), [](const SharedLine& line) {
    return std::pair(line.counts.contended, line.counts.loads + line.counts.stores);
  });
  return report;
}

}  // namespace perfmill
