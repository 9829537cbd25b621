#include "symbols/jit/jit_image.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "symbols/elf/demangle.hpp"
#include "symbols/jit/java_names.hpp"
#include "symbols/jit/jitdump.hpp"

namespace perfmill::symbols {
namespace {

using SharedTables = std::shared_ptr<const JitTables>;

class JitImage final : public Image {
 public:
  JitImage(JitSources sources, SharedTables tables, Shortfall unlisted, bool demangles,
           std::shared_ptr<JitBudget> budget)
      : sources_(std::move(sources)),
        unlisted_(std::move(unlisted)),
        demangles_(demangles),
        has_times_(tables->has_times()),
        budget_(std::move(budget)) {
    budget_->keep(slot_, std::move(tables), false);
  }

  std::optional<SymbolHit> symbol(const Mapping& /*mapping*/, std::uint64_t address,
                                  std::uint64_t time) const override {
    return with_tables<std::optional<SymbolHit>>([&](const SharedTables& tables) -> std::optional<SymbolHit> {
      const JitTables::Hit hit = tables->find(address, time);
      if (hit.placement == nullptr) return std::nullopt;
      return SymbolHit{shown_name(hit), address - hit.placement->start};
    });
  }

  void source(const Mapping& /*mapping*/, std::uint64_t address, std::uint64_t time,
              std::vector<Frame>& frames) const override {
    with_tables<void>([&](const SharedTables& tables) {
      const JitTables::Hit hit = tables->find_compilation(address, time);
      if (hit.placement != nullptr) add_line(hit, address, frames);
    });
  }

  FunctionCode code_around(const Site& site, std::uint64_t address) const override {
    const auto placed = placement_named(site.symbol, address - site.symbol_offset);
    if (!placed) return no_code(site, address, "no map file or jitdump lists it");
    const std::uint64_t time = placed->second;
    FunctionCode code = no_code(site, placed->first + site.symbol_offset, "");
    const auto tables = with_tables<SharedTables>([](const SharedTables& held) { return held; });
    const JitTables::Hit hit = tables->find_compilation(code.site_address, time);
    if (hit.placement == nullptr || hit.placement->start != code.start || hit.placement->time != time) {
      const bool is_in_doubt = !has_times_ && tables->find(code.site_address, time).is_from_dump;
      code.remark = is_in_doubt
                        ? "it was compiled several times, and the jitdump is on another clock; record with `-k mono`"
                        : "a map file has no code; have the runtime write a jitdump";
      return code;
    }
    code.source = [this, tables, hit](std::uint64_t at, std::vector<Frame>& frames) { add_line(hit, at, frames); };
    code.symbol = [this, time](std::uint64_t at) { return symbol({}, at, time); };
    const auto read_from = [&](const std::string& path) {
      const Extent record = hit.history->function_of(*hit.placement).load_record;
      return !path.empty() && read_generated_code(path, record, hit.history->name_of(*hit.placement), code);
    };
    if (!read_from(sources_.dump.live_path) && !read_from(sources_.dump.path)) {
      code.remark = sources_.dump.path + " does not have the code";
    }
    return code;
  }

  const Shortfall* shortfall(const Site& site) const override {
    static const Shortfall lost{BinaryStatus::unreadable, "the map file or jitdump went away while it was in use"};
    static const Shortfall early{.reason = "the jitdump lists the sampled code only from a later time"};
    static const Shortfall disputed{
        .reason =
            "several functions had the sampled addresses, and the jitdump is on another clock; record with `-k mono`"};
    if (!site.symbol.empty()) return nullptr;
    if (is_generated(site.offset)) return has_times_ ? &early : &disputed;
    return has_lost_file_ ? &lost : &unlisted_;
  }

  std::optional<GeneratedEhFrame> generated_eh_frame(std::uint64_t address, std::uint64_t time) const override {
    if (sources_.dump.path.empty()) return std::nullopt;
    return with_tables<std::optional<GeneratedEhFrame>>([&](const SharedTables& tables) {
      std::optional<GeneratedEhFrame> frame = tables->eh_frame(address, time);
      if (frame) frame->owner = tables;
      return frame;
    });
  }

  bool is_generated(std::uint64_t address) const override {
    return with_tables<bool>([&](const SharedTables& tables) { return tables->has_ever_listed(address); });
  }

  bool depends_on_time() const override { return has_times_; }

 private:
  template <class Result, class Use>
  Result with_tables(Use use) const {
    if (const auto held = budget_->hold(); slot_->tables) {
      // A store on each use would make the threads contend for the cache line.
      if (!slot_->was_used.load(std::memory_order_relaxed)) slot_->was_used = true;
      return use(slot_->tables);
    }
    return use(read_again());
  }

  void add_line(const JitTables::Hit& hit, std::uint64_t address, std::vector<Frame>& frames) const {
    const JitCode& code = hit.history->code();
    const auto lines = code.lines_of(hit.history->function_of(*hit.placement));
    const auto next = std::ranges::upper_bound(lines, address - hit.placement->start, {}, &JitLine::offset);
    if (next == lines.begin()) return;
    const JitLine& line = *std::prev(next);
    const std::lock_guard lock(texts_mutex_);
    frames.push_back({.function = {}, .file = *files_.emplace(code.text_of(line.file)).first, .line = line.line});
  }

  /// The start and time of the placement for which shown_name() gave this very text.
  std::optional<std::pair<std::uint64_t, std::uint64_t>> placement_named(std::string_view name,
                                                                         std::uint64_t likely_start) const {
    const std::lock_guard lock(texts_mutex_);
    const auto is_it = [name](const auto& known) { return std::get<2>(known).data() == name.data(); };
    auto found = std::find_if(names_.lower_bound({likely_start, 0, ""}), names_.end(), is_it);
    if (found == names_.end()) found = std::ranges::find_if(names_, is_it);
    if (found == names_.end()) return std::nullopt;
    return std::pair(std::get<0>(*found), std::get<1>(*found));
  }

  SharedTables read_again() const {
    const std::lock_guard lock(reading_mutex_);
    if (const auto held = budget_->hold(); slot_->tables) return slot_->tables;
    const auto tables = std::make_shared<JitTables>();
    if (!sources_.dump.path.empty() && !tables->read_dump(sources_).has_code) has_lost_file_ = true;
    if (!sources_.map.path.empty() && !tables->read_map(sources_).has_code) has_lost_file_ = true;
    budget_->keep(slot_, tables, true);
    return tables;
  }

  /// Sites are told apart by where their names are, so each placement has one copy, which outlives the tables.
  const std::string& shown_name(const JitTables::Hit& hit) const {
    if (const std::string* const known = hit.shown_name->load(std::memory_order_acquire)) return *known;
    std::string name(hit.history->name_of(*hit.placement));
    // perf demangles what `perf inject` makes of a jitdump, but leaves the C++ and Rust names of a map file.
    if (demangles_) name = hit.is_from_dump ? demangle(name) : demangle_java(name);
    const std::lock_guard lock(texts_mutex_);
    const std::string& kept = std::get<2>(*names_.emplace(hit.placement->start, hit.placement->time, name).first);
    hit.shown_name->store(&kept, std::memory_order_release);
    return kept;
  }

  const JitSources sources_;
  const Shortfall unlisted_;
  const bool demangles_;
  const bool has_times_;
  const std::shared_ptr<JitBudget> budget_;
  const std::shared_ptr<JitBudget::Slot> slot_ = std::make_shared<JitBudget::Slot>();
  mutable std::mutex reading_mutex_;
  mutable std::atomic<bool> has_lost_file_ = false;

  // The texts that were given out.
  mutable std::mutex texts_mutex_;
  mutable std::set<std::tuple<std::uint64_t, std::uint64_t, std::string>> names_;  ///< With start and time.
  mutable std::set<std::string> files_;
};

}  // namespace

std::unique_ptr<const Image> make_jit_image(JitSources sources, std::shared_ptr<const JitTables> tables,
                                            Shortfall unlisted, bool demangles, std::shared_ptr<JitBudget> budget) {
  return std::make_unique<JitImage>(std::move(sources), std::move(tables), std::move(unlisted), demangles,
                                    std::move(budget));
}

}  // namespace perfmill::symbols
