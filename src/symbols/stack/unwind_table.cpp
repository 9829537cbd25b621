#include "symbols/stack/unwind_table.hpp"

#include <gelf.h>

#include "symbols/elf/dwarf_file.hpp"
#include "symbols/stack/known_code.hpp"
#include "symbols/stack/rule_compiler.hpp"

namespace perfmill::symbols {
namespace {

PlacedBytes placed(const ElfFile& file, std::uint64_t offset, std::uint64_t size, std::uint64_t address) {
  const Bytes bytes = file.bytes();
  if (offset > bytes.size()) return {};
  return {bytes.subspan(offset, std::min<std::uint64_t>(size, bytes.size() - offset)), address};
}

CallFrames::Source source_in(const ElfFile& file) {
  return {.is_swapped = file.is_swapped(), .word_size = file.is_64_bit() ? 8U : 4U};
}

CallFrames::Source find_eh_frame(const ElfFile& file) {
  CallFrames::Source source = source_in(file);
  GElf_Phdr header;
  for (int index = 0; gelf_getphdr(file.get(), index, &header) != nullptr; ++index) {
    if (header.p_type == PT_GNU_EH_FRAME)
      source.search_table = placed(file, header.p_offset, header.p_filesz, header.p_vaddr);
  }
  if (const ElfSection* const section = file.section(".eh_frame")) {
    source.section = placed(file, section->file_offset, section->size, section->address);
  } else if (!source.search_table.bytes.empty()) {
    // A file without section headers has only the table to tell where the section is.
    const std::uint64_t address = CallFrames::section_address(source);
    for (const ElfSegment& segment : file.segments()) {
      const std::uint64_t distance = address - segment.address;
      if (distance >= segment.file_size) continue;
      source.section = placed(file, segment.file_offset + distance, segment.file_size - distance, address);
    }
  }
  return source;
}

}  // namespace

UnwindTable::UnwindTable(const ElfFile& binary, const ElfFile* debug)
    : binary_(binary),
      debug_(debug),
      architecture_(find_architecture(binary.machine(), binary.is_64_bit() ? 8 : 4)),
      eh_frame_(find_eh_frame(binary)) {
  if (GElf_Ehdr header; gelf_getehdr(binary.get(), &header) != nullptr) entry_point_ = header.e_entry;
}

UnwindTable::~UnwindTable() = default;

CodeSite UnwindTable::describe(std::uint64_t file_offset) const {
  constexpr std::uint64_t kLongestEntryCode = 128;
  if (architecture_ == nullptr) return {.kind = CodeSite::Kind::foreign};
  CodeSite site{.kind = CodeSite::Kind::no_rules, .architecture = architecture_};
  const auto address = binary_.address_at(file_offset);
  if (!address) return site;
  site.table = this;
  site.linked_address = *address;
  if (find_rules(*address, site)) {
    site.kind = CodeSite::Kind::has_rules;
  } else if (entry_point_ != 0 && *address - entry_point_ < kLongestEntryCode) {
    site.kind = CodeSite::Kind::entry_point;
  }
  const bool has_changed = binary_.has_changed() || (debug_ != nullptr && debug_->has_changed());
  return has_changed ? CodeSite{.kind = CodeSite::Kind::no_binary} : site;
}

bool UnwindTable::find_rules(std::uint64_t address, CodeSite& site) const {
  // This comes first because what old kernels say of their trampoline skips the interrupted function.
  std::optional<FrameRules> rules = signal_return_rules(binary_, *architecture_, address);
  bool may_end_function = !rules;
  const auto try_section = [&](const CallFrames* frames) {
    const std::optional<FrameEntry> entry = frames != nullptr ? frames->find(address) : std::nullopt;
    if (!entry) return;
    rules = compile_rules(*frames, *entry, address, *architecture_);
    may_end_function = entry->end == address + 1;
  };
  if (!rules) try_section(&eh_frame_);
  if (!rules) try_section(debug_frame());
  if (!rules) rules = plt_rules(binary_, *architecture_, address);
  site.precedes_function = may_end_function && last_function_start(address + 1) == address + 1;
  if (rules) site.rules = std::move(*rules);
  return rules.has_value();
}

std::uint64_t UnwindTable::last_function_start(std::uint64_t address) const {
  return eh_frame_.last_entry_at(address).value_or(FrameEntry()).start;
}

std::optional<FrameEntry> UnwindTable::entry_at(std::uint64_t address) const {
  std::optional<FrameEntry> entry = eh_frame_.find(address);
  if (const CallFrames* const frames = entry ? nullptr : debug_frame()) entry = frames->find(address);
  return binary_.has_changed() ? std::nullopt : entry;
}

std::optional<bool> UnwindTable::ends_call(std::uint64_t address) const {
  if (architecture_ == nullptr || !architecture_->frame_pointer) return std::nullopt;
  const bool is_call = symbols::ends_call(binary_, *architecture_, address);
  return binary_.has_changed() ? std::nullopt : std::optional(is_call);
}

/// The section may have to be unpacked, so it is opened only once .eh_frame has failed.
const CallFrames* UnwindTable::debug_frame() const {
  std::call_once(opening_, [this] {
    constexpr std::string_view kName = ".debug_frame";
    for (const ElfFile* const file : {&binary_, debug_}) {
      const bool has_it =
          file != nullptr && (file->section(kName) != nullptr || file->section(".zdebug_frame") != nullptr);
      std::unique_ptr<ElfFile> own = has_it ? file->reopen() : nullptr;
      if (!own) continue;
      unpacked_ = std::make_unique<DwarfFile>(std::move(own));
      CallFrames::Source source = source_in(*file);
      source.section = {unpacked_->section(kName)};
      source.is_eh_frame = false;
      debug_frame_.emplace(source);
      return;
    }
  });
  return debug_frame_ ? &*debug_frame_ : nullptr;
}

}  // namespace perfmill::symbols
