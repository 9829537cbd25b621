#include <algorithm>
#include <deque>
#include <mutex>

#include "symbols/elf/demangle.hpp"
#include "symbols/packed/encoding.hpp"
#include "symbols/packed/packed_names.hpp"

namespace perfmill::symbols {
namespace packed {
namespace {

/// Without a build id, the file at the same path on the reader's machine is most likely another.
bool may_use_own_files(const Entry& entry, const SymbolOptions& options) {
  return !entry.recorded_build_id.empty() || !entry.build_id.empty() || wants_completion(options);
}

/// Null unless it is known to be of the build that was packed. A JIT's files never are, as process ids come again.
const Image* same_build(const Entry& entry, const SymbolOptions& options, const LoadOwn& load_own) {
  if (entry.key.kind == BinaryKind::jit || !entry.key.jit.empty() || !may_use_own_files(entry, options)) return nullptr;
  const LoadedImage& own = load_own();
  if (!own.image) return nullptr;
  if (!entry.build_id.empty())
    return std::ranges::equal(entry.build_id, own.image->build_id()) ? own.image.get() : nullptr;
  return own.status == BinaryStatus::ok ? own.image.get() : nullptr;
}

/// Answers from the packed tables, and leaves other addresses to the binary's own files, if those are at hand.
class PackedImage final : public Image {
 public:
  /// Throws Error (damaged).
  PackedImage(const Entry& entry, const Environment& environment, LoadOwn load_own)
      : entry_(entry),
        options_(environment.options),
        demangles_(options_.demangle && !environment.packed->contents().is_demangled),
        completes_(wants_completion(options_)),
        load_own_(std::move(load_own)),
        sites_(decode_sites(entry.sites, site_bytes_)) {
    offsets_.reserve(sites_.rows.size());
    for (const SiteRow& row : sites_.rows) offsets_.push_back(row.offset);
    demangle_functions(sites_.frames, sites_.rows, &SiteRow::symbol);
  }

  bool has_cxx_names() const {
    return std::ranges::any_of(sites_.frames.texts, [](std::string_view text) {
      return text.find("::") != std::string_view::npos || text.ends_with(')');
    });
  }

  std::optional<KeptSite> kept_site(std::uint64_t offset, bool is_return_address, std::uint64_t time) const override {
    const SiteRow* const row = find(offset, is_return_address, time);
    if (row == nullptr || is_outdone(*row)) return std::nullopt;
    KeptSite site{.number = static_cast<std::uint32_t>(row - sites_.rows.data()),
                  .symbol = symbol_of(*row, offset).value_or(SymbolHit()),
                  .is_named_by_call = row->has(SiteRow::kIsNamedByCall),
                  .has_after_call = row->has(SiteRow::kHasAfterCall)};
    if (row->has(SiteRow::kIsLinked)) site.linked_address = offset + row->bias;
    if (row->has(SiteRow::kHasUnnamedStart)) site.unnamed_start = row->unnamed_start;
    // What a site with a name lacks are its inlined functions and lines.
    if (row->shortfall != 0 && (row->symbol == 0 || wants_dwarf()))
      site.shortfall = &sites_.shortfalls[row->shortfall - 1];
    return site;
  }

  void kept_source(std::uint32_t number, std::vector<Frame>& frames) const override {
    add_frames(sites_.frames, sites_.rows[number].frame, frames);
  }

  std::optional<SymbolHit> symbol(const Mapping& mapping, std::uint64_t address, std::uint64_t time) const override {
    const std::uint64_t offset = mapping.to_file_offset(address);
    const SiteRow* const row = latest_naming(offset, time);
    if (row != nullptr && !is_outdone(*row)) return symbol_of(*row, offset);
    return own() != nullptr ? own()->symbol(mapping, address, time) : std::nullopt;
  }

  void source(const Mapping& mapping, std::uint64_t address, std::uint64_t time,
              std::vector<Frame>& frames) const override {
    if (own() != nullptr) own()->source(mapping, address, time, frames);
  }

  const Shortfall* shortfall(const Site& site) const override {
    static const Shortfall unpacked{BinaryStatus::incomplete,
                                    "the recording was packed without the names of some addresses"};
    return own() != nullptr ? own()->shortfall(site) : &unpacked;
  }

  std::optional<std::uint64_t> link_time_address(const Mapping& mapping, std::uint64_t address) const override {
    const std::uint64_t offset = mapping.to_file_offset(address);
    const std::span<const SiteRow> rows = rows_at(offset);
    if (rows.empty()) return own() != nullptr ? own()->link_time_address(mapping, address) : std::nullopt;
    return rows.front().has(SiteRow::kIsLinked) ? std::optional(offset + rows.front().bias) : std::nullopt;
  }

  std::optional<std::uint64_t> address_in_file(const Site& site) const override {
    if (site.linked_address) return site.linked_address;
    const SiteRow* const row = row_of(site);
    if (row == nullptr) return own() != nullptr ? own()->address_in_file(site) : std::nullopt;
    return row->has(SiteRow::kIsInFile) ? std::optional(site.offset + row->bias) : std::nullopt;
  }

  FunctionCode code_around(const Site& site, std::uint64_t address) const override {
    const SiteRow* const row = row_of(site);
    const Function* const function = row != nullptr ? function_of(*row) : nullptr;
    if (function != nullptr && !function->bytes.empty()) return code_of(*function, site);
    if (own() != nullptr) {
      if (FunctionCode code = own()->code_around(site, address); function == nullptr || !code.bytes.empty())
        return code;
    }
    return function != nullptr ? code_of(*function, site)
                               : sampled_lines(site, address_in_file(site).value_or(address));
  }

  bool has_dwarf() const override { return wants_dwarf() && (entry_.has_dwarf || own_adds_dwarf()); }
  bool depends_on_time() const override { return entry_.depends_on_time; }
  Bytes build_id() const override { return entry_.build_id; }
  const UnwindTable* unwind_table() const override { return own() != nullptr ? own()->unwind_table() : nullptr; }

 private:
  const Image* own() const {
    std::call_once(loading_own_, [this] { own_ = same_build(entry_, options_, load_own_); });
    return own_;
  }

  bool wants_dwarf() const { return options_.inline_frames || options_.source_lines; }
  bool own_adds_dwarf() const { return completes_ && own() != nullptr && own()->has_dwarf(); }

  /// Whether the binary's own files may tell more of the site, and no less.
  bool is_outdone(const SiteRow& row) const {
    if (!completes_ || row.frame != 0) return false;
    return row.symbol == 0 ? own() != nullptr : !entry_.has_dwarf && own_adds_dwarf();
  }

  std::span<const SiteRow> rows_at(std::uint64_t offset) const {
    const auto first = std::ranges::lower_bound(offsets_, offset);
    // Only JIT code has more than the two kinds of site at one offset.
    const auto bound = entry_.depends_on_time || offsets_.end() - first < 2 ? offsets_.end() : first + 2;
    return std::span(sites_.rows).subspan(first - offsets_.begin(), std::upper_bound(first, bound, offset) - first);
  }

  const SiteRow* find(std::uint64_t offset, bool is_return_address, std::uint64_t time) const {
    const std::span<const SiteRow> rows = rows_at(offset);
    const auto next = std::ranges::upper_bound(rows, std::tuple(offset, is_return_address, time), {}, &SiteRow::place);
    return next != rows.begin() && next[-1].has(SiteRow::kIsReturnAddress) == is_return_address ? &next[-1] : nullptr;
  }

  /// Of the sites whose name is that of the offset, the one that was seen last.
  const SiteRow* latest_naming(std::uint64_t offset, std::uint64_t time) const {
    const SiteRow* latest = find(offset, false, time);
    for (const bool is_named_by_call : {false, true}) {
      const SiteRow* const row = find(offset + (is_named_by_call ? 1 : 0), true, time);
      if (row == nullptr || row->has(SiteRow::kIsNamedByCall) != is_named_by_call) continue;
      if (latest == nullptr || row->since > latest->since) latest = row;
    }
    return latest;
  }

  /// The functions that a JIT put at one address each have a text of their own.
  const SiteRow* row_of(const Site& site) const {
    const std::span<const SiteRow> rows = rows_at(site.offset);
    const auto found = std::ranges::find_if(rows, [&](const SiteRow& row) {
      return row.symbol == 0 ? site.symbol.empty() : sites_.frames.text(row.symbol).data() == site.symbol.data();
    });
    return found != rows.end() ? &*found : nullptr;
  }

  std::optional<SymbolHit> symbol_of(const SiteRow& row, std::uint64_t offset) const {
    if (row.symbol == 0) return std::nullopt;
    return SymbolHit{sites_.frames.text(row.symbol), offset - row.symbol_start};
  }

  /// Gives no more than the binary's own debug information would under the options.
  void add_frames(const Frames& table, std::uint64_t innermost, std::vector<Frame>& frames) const {
    const bool has_lines = options_.source_lines || entry_.key.kind == BinaryKind::jit || !entry_.key.jit.empty();
    for (std::uint64_t number = innermost; number != 0; number = table.rows[number - 1].caller) {
      const FrameRow& row = table.rows[number - 1];
      Frame& frame = frames.emplace_back();
      if (has_lines)
        frame = {.function = {}, .file = table.text(row.file), .line = static_cast<std::uint32_t>(row.line)};
      if (!options_.inline_frames) return;
      frame.function = table.text(row.function);
      frame.is_inlined = row.is_inlined != 0;
      if (has_lines) frame.start_line = static_cast<std::uint32_t>(row.start_line);
    }
  }

  /// `name` is the column of `rows` that has further names of functions.
  template <class Row>
  void demangle_functions(Frames& frames, const std::vector<Row>& rows, std::uint64_t Row::*name) const {
    if (!demangles_) return;
    const auto demangle_text = [&](std::uint64_t number) {
      if (looks_mangled(frames.text(number)))
        frames.texts[number - 1] = demangled_.emplace_back(demangle(frames.text(number)));
    };
    for (const Row& row : rows) demangle_text(row.*name);
    for (const FrameRow& row : frames.rows) demangle_text(row.function);
  }

  const Function* function_of(const SiteRow& row) const {
    std::call_once(loading_code_, [this] {
      try {
        if (!entry_.code.empty()) code_ = decode_code(entry_.code, code_bytes_);
        for (const Function& function : code_.functions)
          demangle_functions(code_.frames, function.targets, &TargetRow::name);
      } catch (const Error& error) {
        why_no_code_ = std::string("its packed code is damaged, as ") + error.what();
      }
    });
    return row.function != 0 && row.function <= code_.functions.size() ? &code_.functions[row.function - 1] : nullptr;
  }

  FunctionCode code_of(const Function& function, const Site& site) const {
    FunctionCode code{site.offset + function.bias, function.start,  function.bytes,
                      function.instruction_set,    function.remark, function.built_at};
    code.source = [this, &function](std::uint64_t address, std::vector<Frame>& frames) {
      const auto next = std::ranges::upper_bound(function.origins, address, {}, &OriginRow::address);
      if (next != function.origins.begin()) add_frames(code_.frames, next[-1].frame, frames);
    };
    code.symbol = [this, &function](std::uint64_t address) -> std::optional<SymbolHit> {
      const auto found = std::ranges::lower_bound(function.targets, address, {}, &TargetRow::address);
      if (found == function.targets.end() || found->address != address) return std::nullopt;
      return SymbolHit{code_.frames.text(found->name), found->offset};
    };
    code.source_text = [this](const std::string& path) {
      const auto found = code_.sources.find(path);
      return found != code_.sources.end() ? &found->second : nullptr;
    };
    return code;
  }

  FunctionCode sampled_lines(const Site& site, std::uint64_t address) const {
    FunctionCode code = no_code(site, address, why_no_code_);
    if (const SiteRow* const row = row_of(site); row != nullptr && row->has(SiteRow::kHasUnnamedStart))
      code.start = row->unnamed_start;
    code.source = [this, &site, bias = address - site.offset](std::uint64_t at, std::vector<Frame>& frames) {
      const SiteRow* const row = row_of({.offset = at - bias, .symbol = site.symbol});
      if (row != nullptr) add_frames(sites_.frames, row->frame, frames);
    };
    return code;
  }

  const Entry& entry_;
  const SymbolOptions& options_;
  const bool demangles_;
  const bool completes_;
  const LoadOwn load_own_;
  std::string site_bytes_;
  Sites sites_;
  std::vector<std::uint64_t> offsets_;  ///< Those of the rows, which are too wide to search.
  mutable std::deque<std::string> demangled_;

  mutable std::once_flag loading_own_;
  mutable const Image* own_ = nullptr;
  mutable std::once_flag loading_code_;
  mutable std::string code_bytes_;
  mutable Code code_;
  mutable std::string why_no_code_ = "the recording was packed without --code";
};

}  // namespace
}  // namespace packed

std::optional<LoadedImage> load_packed(const packed::Entry& entry, const Environment& environment,
                                       const LoadOwn& load_own) {
  const SymbolOptions& options = environment.options;
  LoadedImage loaded{nullptr, entry.status, entry.reason, entry.own_build_id};
  const bool may_be_outdone = entry.status == BinaryStatus::stripped && wants_completion(options);
  if (may_be_outdone && packed::same_build(entry, options, load_own) != nullptr) return std::nullopt;
  try {
    if (!entry.sites.empty()) {
      auto image = std::make_unique<packed::PackedImage>(entry, environment, load_own);
      if (!options.demangle && environment.packed->contents().is_demangled && image->has_cxx_names()) {
        loaded = {nullptr, BinaryStatus::incomplete, "its names were packed demangled", entry.own_build_id};
      }
      loaded.image = std::move(image);
      return loaded;
    }
  } catch (const Error& error) {
    loaded = {nullptr, BinaryStatus::unreadable, std::string("its packed names are damaged, as ") + error.what()};
  }
  return packed::may_use_own_files(entry, options) && load_own().image ? std::nullopt
                                                                       : std::optional(std::move(loaded));
}

}  // namespace perfmill::symbols
