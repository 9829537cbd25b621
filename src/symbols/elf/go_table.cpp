#include "symbols/elf/go_table.hpp"

#include <elf.h>

#include <algorithm>

namespace perfmill::symbols {
namespace {

constexpr std::uint32_t kNoOffset = 0xffffffff;

// Which words of the runtime's `moduledata` these are.
constexpr std::uint64_t kModuleNames = 1;
constexpr std::uint64_t kModuleEndOfCode = 21;
constexpr std::uint64_t kModuleText = 22;
constexpr std::uint64_t kModuleFunctionData118 = 38;
constexpr std::uint64_t kModuleFunctionData120 = 40;

Bytes loaded_from(const ElfFile& file, std::uint64_t address) {
  const Bytes whole = file.bytes();
  for (const ElfSegment& segment : file.segments()) {
    const std::uint64_t distance = address - segment.address;
    if (distance >= segment.file_size || segment.file_offset > whole.size()) continue;
    const Bytes bytes = whole.subspan(segment.file_offset);
    if (distance < bytes.size()) return bytes.subspan(distance);
  }
  return {};
}

}  // namespace

/// From the runtime's `_func`. The tables are offsets into `values_`, and 0 stands for none.
struct GoTable::Function {
  std::uint64_t entry = 0;
  std::uint64_t end = 0;
  std::uint64_t name = 0;
  std::uint64_t file_table = 0;
  std::uint64_t line_table = 0;
  std::uint64_t inline_table = 0;
  std::uint64_t first_file = 0;     ///< Of its unit, in `units_`.
  std::uint64_t inlined_calls = 0;  ///< An address, or 0.
  std::uint32_t start_line = 0;     ///< Since Go 1.20.
};

std::unique_ptr<GoTable> GoTable::open(const ElfFile& file) {
  const bool is_go = file.section(".go.buildinfo") != nullptr || file.section(".note.go.buildid") != nullptr;
  std::unique_ptr<GoTable> table(new GoTable(file));
  for (const ElfSection& section : file.sections()) {
    if (section.type == SHT_RELA && (section.flags & SHF_ALLOC) != 0) {
      table->relocation_tables_.push_back(section.bytes());
    }
  }
  // The table starts a section, whose name varies and is garbled by some versions of llvm-strip. But in a PIE before
  // Go 1.26, an external linker merges that section into another.
  for (const ElfSection& section : file.sections()) {
    if (section.type != SHT_PROGBITS || (section.flags & (SHF_ALLOC | SHF_EXECINSTR)) != SHF_ALLOC) continue;
    const std::uint64_t starts = is_go && section.name == ".data.rel.ro" ? section.size : 1;
    for (std::uint64_t offset = 0; offset < starts; offset += table->word_size_) {
      const std::uint64_t header = section.address + offset;
      if (!table->read_header(header)) continue;
      const std::uint64_t end = starts == 1 ? section.address + section.size : header;
      const auto has_module = [&](const ElfSection& data) { return table->read_module(data, header, end); };
      if (std::ranges::any_of(file.sections(), has_module)) return table;
    }
  }
  return nullptr;
}

bool GoTable::read_header(std::uint64_t address) {
  DwarfCursor header = at(address);
  const std::uint64_t magic = header.fixed(4);
  if (magic != 0xfffffffa && magic != 0xfffffff0 && magic != 0xfffffff1) return false;
  version_ = magic == 0xfffffffa ? Version::go_1_16 : magic == 0xfffffff0 ? Version::go_1_18 : Version::go_1_20;
  const std::uint64_t padding = header.fixed(2);
  instruction_size_ = header.fixed(1);
  if (padding != 0 || instruction_size_ == 0 || header.fixed(1) != word_size_) return false;
  function_count_ = header.fixed(word_size_);
  header.take(std::uint64_t{word_size_} * (version_ == Version::go_1_16 ? 1 : 2));
  for (std::uint64_t* part : {&names_, &units_, &files_, &values_, &functions_}) {
    *part = address + header.fixed(word_size_);
  }
  return !header.has_failed() && function_count_ < loaded_from(file_, functions_).size() / 8;
}

/// The `moduledata` is known by its first two words. It also tells the table from a copy in an embedded program.
bool GoTable::read_module(const ElfSection& data, std::uint64_t header, std::uint64_t end_of_table) {
  if (data.type != SHT_PROGBITS || (data.flags & SHF_WRITE) == 0 || data.name.starts_with(".data.rel.ro")) return false;
  for (std::uint64_t offset = 0; offset < data.size; offset += word_size_) {
    const auto word = [&](std::uint64_t index) { return pointer_at(data.address + offset + index * word_size_); };
    if (word(0) != header || word(kModuleNames) != names_) continue;
    if (version_ != Version::go_1_16) text_ = word(kModuleText);
    function_data_ = word(version_ == Version::go_1_18 ? kModuleFunctionData118 : kModuleFunctionData120);
    // Since Go 1.26 that data ends the table's section, which shows its word even if a release adds others before it.
    for (std::uint64_t index = kModuleFunctionData120; index < kModuleFunctionData120 + 8; ++index) {
      if (word(index) <= functions_ || word(index) >= end_of_table) continue;
      function_data_ = word(index);
      break;
    }
    return entry_of(function_count_) == word(kModuleEndOfCode);
  }
  return false;
}

DwarfCursor GoTable::at(std::uint64_t address) const { return {loaded_from(file_, address), 0, file_.is_swapped()}; }

std::uint64_t GoTable::pointer_at(std::uint64_t address) const {
  if (const std::uint64_t value = at(address).fixed(word_size_)) return value;
  if (!relocations_) {
    relocations_.emplace();
    for (const Bytes table : relocation_tables_) {
      for (DwarfCursor entry(table, 0, file_.is_swapped());;) {
        const std::uint64_t place = entry.fixed(word_size_);
        const std::uint64_t symbol = entry.fixed(word_size_) >> (word_size_ == 8 ? 32 : 8);
        const std::uint64_t addend = entry.fixed(word_size_);
        if (entry.has_failed()) break;
        if (symbol == 0) relocations_->emplace_back(place, addend);
      }
    }
    if (!std::ranges::is_sorted(*relocations_)) std::ranges::sort(*relocations_);
  }
  const auto found = std::ranges::lower_bound(*relocations_, std::pair(address, std::uint64_t{0}));
  return found != relocations_->end() && found->first == address ? found->second : 0;
}

std::uint64_t GoTable::entry_of(std::uint64_t index) const {
  if (version_ == Version::go_1_16) return pointer_at(functions_ + index * 2 * word_size_);
  return text_ + at(functions_ + index * 8).fixed(4);
}

std::optional<GoTable::Function> GoTable::function_at(std::uint64_t address) const {
  if (address < entry_of(0) || address >= entry_of(function_count_)) return std::nullopt;
  std::uint64_t index = 0;
  for (std::uint64_t end = function_count_; end - index > 1;) {
    const std::uint64_t middle = index + (end - index) / 2;
    (entry_of(middle) <= address ? index : end) = middle;
  }
  const unsigned entry_size = version_ == Version::go_1_16 ? word_size_ : 4;
  const std::uint64_t fields =
      functions_ + at(functions_ + (2 * index + 1) * entry_size).fixed(entry_size) + entry_size;
  const auto field = [&](std::uint64_t number) { return at(fields + 4 * number).fixed(4); };
  Function function{entry_of(index), entry_of(index + 1), field(0), field(4), field(5), 0, field(7)};
  if (version_ == Version::go_1_20) function.start_line = static_cast<std::uint32_t>(field(8));
  // Padding or C code may follow a function, and only its table of stack depths ends where it does.
  if (!value_at(field(3), address - function.entry)) return std::nullopt;

  constexpr std::uint64_t kInlineTable = 2;
  constexpr std::uint64_t kInlinedCalls = 3;
  const std::uint64_t tables = version_ == Version::go_1_20 ? 10 : 9;
  const std::uint64_t table_count = field(6);
  if (table_count <= kInlineTable || at(fields + 4 * tables - 1).fixed(1) <= kInlinedCalls) return function;
  function.inline_table = field(tables + kInlineTable);
  if (version_ == Version::go_1_16) {
    const std::uint64_t pointers = (fields + 4 * (tables + table_count) + word_size_ - 1) & -std::uint64_t{word_size_};
    function.inlined_calls = pointer_at(pointers + kInlinedCalls * word_size_);
  } else if (const std::uint64_t offset = field(tables + table_count + kInlinedCalls); offset != kNoOffset) {
    function.inlined_calls = function_data_ + offset;
  }
  return function;
}

/// A table is a list of changes to the value, each with the length of the code that it holds for.
std::optional<std::uint32_t> GoTable::value_at(std::uint64_t table, std::uint64_t offset) const {
  if (table == 0) return std::nullopt;
  DwarfCursor changes = at(values_ + table);
  std::uint32_t value = kNoOffset;
  for (std::uint64_t end = 0; end <= offset;) {
    const auto zigzag = static_cast<std::uint32_t>(changes.leb128());
    const std::uint64_t length = changes.leb128() * instruction_size_;
    if (changes.has_failed() || (zigzag == 0 && (end != 0 || length == 0))) return std::nullopt;
    value += (zigzag & 1) != 0 ? ~(zigzag >> 1) : zigzag >> 1;
    end += length;
  }
  return value != kNoOffset ? std::optional(value) : std::nullopt;
}

std::string_view GoTable::text_at(std::uint64_t address) const {
  const auto [place, is_new] = texts_.try_emplace(address);
  if (is_new) place->second = detail::up_to_nul(loaded_from(file_, address));
  return place->second;
}

std::optional<SymbolHit> GoTable::symbol(std::uint64_t address) const {
  const std::lock_guard lock(mutex_);
  const std::optional<Function> function = function_at(address);
  const std::string_view name = function ? text_at(names_ + function->name) : "";
  if (file_.has_changed() || name.empty()) return std::nullopt;
  return SymbolHit{name, address - function->entry, true, function->end - function->entry};
}

void GoTable::source(std::uint64_t address, bool wants_inlined, bool wants_lines, std::vector<Frame>& frames) const {
  constexpr std::size_t kDeepest = 1024;  // A damaged table may go round in a circle.
  const std::lock_guard lock(mutex_);
  const std::optional<Function> function = function_at(address);
  if (!function) return;
  const std::size_t known = frames.size();
  for (std::uint64_t offset = address - function->entry; frames.size() - known < kDeepest;) {
    Frame& frame = frames.emplace_back();
    if (const auto file = wants_lines ? value_at(function->file_table, offset) : std::nullopt) {
      const std::uint64_t path = at(units_ + 4 * (function->first_file + *file)).fixed(4);
      if (path != kNoOffset) frame.file = text_at(files_ + path);
      frame.line = value_at(function->line_table, offset).value_or(0);
    }
    const bool may_be_inlined = wants_inlined && function->inlined_calls != 0;
    const auto call = may_be_inlined ? value_at(function->inline_table, offset) : std::nullopt;
    if (!call) {
      // The line may be that of an inlined function, unless those were followed.
      if (wants_lines && wants_inlined) frame.start_line = function->start_line;
      break;
    }
    // An `inlinedCall` has the name, and then the offset of an instruction whose line is that of the call.
    DwarfCursor fields =
        at(function->inlined_calls + (version_ == Version::go_1_20 ? *call * 16ULL + 4 : *call * 20ULL + 12));
    frame.function = text_at(names_ + fields.fixed(4));
    frame.is_inlined = true;
    offset = fields.fixed(4);
    if (wants_lines && version_ == Version::go_1_20) frame.start_line = static_cast<std::uint32_t>(fields.fixed(4));
  }
  if (file_.has_changed() || frames.back().is_inlined) frames.resize(known);
}

}  // namespace perfmill::symbols
