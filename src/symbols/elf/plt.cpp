#include "symbols/elf/plt.hpp"

#include <fmt/core.h>
#include <gelf.h>

#include <algorithm>
#include <array>
#include <functional>
#include <unordered_map>

namespace perfmill::symbols {
namespace {

/// What the dynamic linker puts into a slot of the global offset table.
struct Relocation {
  std::uint64_t slot = 0;
  const ElfSection* table = nullptr;
  int symbol = 0;              ///< Its index in that table.
  std::uint64_t resolver = 0;  ///< Of an indirect function, which has no symbol.
};

struct Stub {
  std::uint64_t offset = 0;  ///< In its section.
  std::uint64_t size = 0;
  std::uint64_t slot = 0;  ///< The one that it jumps through.
};

/// Visits the last first, for as long as `visit` says true. Linkers put the many that name no symbol at the front.
void for_each_relocation(const ElfFile& file, const ElfSection& section,
                         const std::function<bool(const Relocation&)>& visit) {
  const std::vector<ElfSection>& sections = file.sections();
  if ((section.type != SHT_RELA && section.type != SHT_REL) || section.link >= sections.size()) return;
  Elf_Data* const data = elf_getdata(section.handle, nullptr);
  const std::size_t entry_size = std::size_t{file.is_64_bit() ? 8U : 4U} * (section.type == SHT_REL ? 2U : 3U);
  for (auto index = static_cast<int>(section.size / entry_size); --index >= 0;) {
    GElf_Rela entry{};
    if (GElf_Rel plain; section.type == SHT_REL && gelf_getrel(data, index, &plain) != nullptr) {
      entry = {plain.r_offset, plain.r_info, 0};
    } else if (section.type == SHT_REL || gelf_getrela(data, index, &entry) == nullptr) {
      return;
    }
    if (!visit({entry.r_offset, &sections[section.link], static_cast<int>(GELF_R_SYM(entry.r_info)),
                static_cast<std::uint64_t>(entry.r_addend)})) {
      return;
    }
  }
}

std::string_view symbol_of(const ElfFile& file, const Relocation& relocation) {
  GElf_Sym symbol;
  if (relocation.symbol <= 0 ||
      gelf_getsym(elf_getdata(relocation.table->handle, nullptr), relocation.symbol, &symbol) == nullptr)
    return {};
  const char* const name = elf_strptr(file.get(), relocation.table->link, symbol.st_name);
  return name != nullptr ? name : "";
}

std::uint32_t little_endian_word(std::string_view code, std::size_t offset) {
  return detail::load<std::uint32_t>(reinterpret_cast<const std::byte*>(code.data()) + offset,
                                     std::endian::native == std::endian::big);
}

/// Linkers differ in what comes before the jump and in the order of the stubs, so the jump itself is read.
std::vector<Stub> x86_stubs(const ElfFile& file, const ElfSection& section) {
  constexpr std::size_t kJumpSize = 6;
  const std::string_view code = detail::as_text(section.bytes());
  const bool is_short = section.entry_size == 8 || (code.size() >= 8 && code.substr(kJumpSize, 2) == "\x66\x90");
  const std::size_t size = is_short ? 8 : 16;
  const ElfSection* table = file.section(".got.plt") != nullptr ? file.section(".got.plt") : file.section(".got");

  std::vector<Stub> stubs;
  for (std::size_t offset = 0; offset + size <= code.size(); offset += size) {
    const std::string_view stub = code.substr(offset, size);
    std::size_t at = stub.starts_with("\xf3\x0f\x1e") ? 4 : 0;  // endbr
    if (stub.substr(at).starts_with("\x41\xbb")) at += 6;       // mov $index, %r11d
    if (at < size && stub[at] == '\xb9') at += 5;               // mov $index, %ecx
    if (at < size && stub[at] == '\xf2') ++at;                  // bnd
    if (at + kJumpSize > size) continue;
    const auto operand = static_cast<std::int32_t>(little_endian_word(stub, at + 2));
    if (stub.substr(at, 2) == "\xff\x25") {
      const std::uint64_t relative = section.address + offset + at + kJumpSize + operand;
      stubs.push_back({offset, size, file.machine() == EM_X86_64 ? relative : static_cast<std::uint32_t>(operand)});
    } else if (stub.substr(at, 2) == "\xff\xa3" && table != nullptr) {
      stubs.push_back({offset, size, table->address + operand});
    }
  }
  return stubs;
}

/// A stub is `adrp x16` and `ldr x17`, perhaps after a landing pad, and is longer with pointer authentication.
std::vector<Stub> arm64_stubs(const ElfSection& section) {
  constexpr std::uint32_t kLandingPad = 0xd503245f;
  constexpr std::uint32_t kHeaderPush = 0xa9bf7bf0;
  constexpr std::uint64_t kLongestStub = 24;
  const std::string_view code = detail::as_text(section.bytes());
  std::vector<Stub> stubs;
  for (std::size_t offset = 0; offset + 8 <= code.size(); offset += 4) {
    const std::uint32_t before = offset > 0 ? little_endian_word(code, offset - 4) : 0;
    const std::uint32_t adrp = little_endian_word(code, offset);
    const std::uint32_t ldr = little_endian_word(code, offset + 4);
    if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211 || before == kHeaderPush) continue;
    const std::uint64_t pages = detail::bits(adrp, 5, 19) << 2 | detail::bits(adrp, 29, 2);
    const std::uint64_t page = ((section.address + offset) >> 12) + (static_cast<std::int64_t>(pages << 43) >> 43);
    const std::uint64_t start = before == kLandingPad ? offset - 4 : offset;
    if (!stubs.empty()) stubs.back().size = std::min(kLongestStub, start - stubs.back().offset);
    stubs.push_back({start, std::min(kLongestStub, code.size() - start), (page << 12) + 8 * detail::bits(ldr, 10, 12)});
  }
  return stubs;
}

/// Elsewhere stubs follow a header in the order of their relocations. A layout counts only if it fills the section.
std::vector<Stub> counted_stubs(const ElfFile& file, const ElfSection& section) {
  struct Layout {
    std::uint16_t machine;
    std::uint64_t header;
    std::uint64_t stub;
  };
  constexpr std::uint16_t kLoongArch = 258;
  constexpr std::array<Layout, 6> kLayouts{{{EM_ARM, 20, 12},
                                            {EM_ARM, 20, 16},
                                            {EM_ARM, 32, 16},
                                            {EM_RISCV, 32, 16},
                                            {kLoongArch, 32, 16},
                                            {EM_S390, 32, 32}}};
  const ElfSection* relocations = file.section(".rela.plt");
  if (relocations == nullptr) relocations = file.section(".rel.plt");
  if (relocations == nullptr || section.name != ".plt") return {};
  std::vector<std::uint64_t> slots;
  for_each_relocation(file, *relocations, [&](const Relocation& relocation) {
    slots.push_back(relocation.slot);
    return true;
  });
  std::ranges::sort(slots);

  std::vector<Stub> stubs;
  const auto layout = std::ranges::find_if(kLayouts, [&](const Layout& each) {
    return each.machine == file.machine() && each.header + slots.size() * each.stub == section.size;
  });
  if (layout == kLayouts.end()) return stubs;
  for (const std::uint64_t slot : slots) {
    stubs.push_back({layout->header + stubs.size() * layout->stub, layout->stub, slot});
  }
  return stubs;
}

std::vector<Stub> stubs_of(const ElfFile& file, const ElfSection& section) {
  if (file.machine() == EM_X86_64 || file.machine() == EM_386) return x86_stubs(file, section);
  return file.machine() == EM_AARCH64 ? arm64_stubs(section) : counted_stubs(file, section);
}

std::string name_of_stub(const ElfFile& file, const Relocation& target, std::uint64_t file_offset,
                         const SymbolTable& own_symbols) {
  constexpr std::size_t kLongestStubName = 64 << 10;  // Any number of stubs may share one.
  std::string_view name = symbol_of(file, target);
  if (name.empty() && target.resolver != 0) {
    const std::optional<SymbolHit> hit = own_symbols.find(target.resolver);
    if (hit && hit->offset == 0) name = hit->name;
  }
  if (name.empty() || name.size() > kLongestStubName) return fmt::format("offset_{:#x}@plt", file_offset);
  return std::string(name) + "@plt";
}

}  // namespace

void add_plt_symbols(const ElfFile& binary, const SymbolTable& own_symbols, SymbolTable& table) {
  std::vector<std::pair<const ElfSection*, Stub>> stubs;
  std::unordered_map<std::uint64_t, Relocation> targets;
  for (const std::string_view name : {".plt", ".plt.sec", ".plt.got", ".iplt"}) {
    const ElfSection* section = binary.section(name);
    if (section == nullptr || (section->flags & SHF_EXECINSTR) == 0 || section->size == 0) continue;
    const std::vector<Stub> found = stubs_of(binary, *section);
    const std::uint64_t header = found.empty() ? section->size : found.front().offset;
    if (name == ".plt" && header != 0) table.add({section->address, header, name});
    for (const Stub& stub : found) {
      stubs.emplace_back(section, stub);
      targets[stub.slot] = {};
    }
  }
  if (stubs.empty()) return;
  std::size_t unknown = targets.size();
  for (const std::string_view name : {".rela.iplt", ".rel.plt", ".rela.plt", ".rel.dyn", ".rela.dyn"}) {
    const ElfSection* section = binary.section(name);
    if (section == nullptr) continue;
    for_each_relocation(binary, *section, [&](const Relocation& relocation) {
      const auto target = targets.find(relocation.slot);
      if (target != targets.end() && target->second.table == nullptr) {
        target->second = relocation;
        --unknown;
      }
      return unknown != 0;
    });
  }
  for (const auto& [section, stub] : stubs) {
    // mold has symbols for its stubs. perf shows those of this section, and misplaces its own names in the others.
    const std::optional<SymbolHit> own = own_symbols.find(section->address + stub.offset);
    if (section->name == ".plt.got" && own && own->offset == 0) continue;
    const std::string name = name_of_stub(binary, targets[stub.slot], section->file_offset + stub.offset, own_symbols);
    table.add({section->address + stub.offset, stub.size, name});
  }
}

void add_got_symbols(const ElfFile& binary, const SymbolTable& own_symbols, SymbolTable& table) {
  constexpr std::size_t kMostNameBytes = 32 << 20;  // Any number of slots may share one long name.
  const ElfSection* const got = binary.section(".got");
  std::size_t name_bytes = 0;
  for (const std::string_view name : {".rela.plt", ".rela.dyn"}) {
    const ElfSection* const section = got != nullptr ? binary.section(name) : nullptr;
    if (section == nullptr) continue;
    for_each_relocation(binary, *section, [&](const Relocation& relocation) {
      if (relocation.slot - got->address >= got->size) return true;
      std::string target(symbol_of(binary, relocation));
      if (const auto own = relocation.symbol == 0 ? own_symbols.find(relocation.resolver) : std::nullopt) {
        target = own->offset == 0 ? own->name : "";
      }
      if (!target.empty()) table.add({relocation.slot, binary.is_64_bit() ? 8U : 4U, target + "@got"});
      name_bytes += target.size();
      return name_bytes < kMostNameBytes;
    });
  }
}

}  // namespace perfmill::symbols
