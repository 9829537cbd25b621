#include "export/script/values.hpp"

#include <array>
#include <initializer_list>

namespace perfmill::script {
namespace {

using Names = std::initializer_list<std::string_view>;

/// Joins the names of the bits that are set and have one. Returns whether there was any.
bool add_bit_names(std::uint64_t bits, Names names, Text& out) {
  const std::size_t start = out.size();
  for (const std::string_view name : names) {
    if ((bits & 1U) != 0 && !name.empty()) {
      if (out.size() != start) out.add(" or ");
      out.add(name);
    }
    bits >>= 1;
  }
  return out.size() != start;
}

std::string_view lowest_bit_name(std::uint64_t bits, Names names) {
  return bits != 0 ? names.begin()[std::countr_zero(bits)] : "No";
}

void add_level(DataSource source, Text& out) {
  constexpr std::array<std::string_view, 15> kLevels{
      "",    "L1",  "L2",        "L3",      "L4",  "L2 MHB", "Memory-side Cache", "L0", "Uncached",
      "CXL", "I/O", "Any cache", "LFB/MAB", "RAM", "PMEM"};
  constexpr std::array<std::string_view, 4> kHops{"core, same node ", "node, same socket ", "socket, same board ",
                                                  "board "};
  const MemoryLevelNumber number = source.level_number();
  if (number != MemoryLevelNumber::unset && number != MemoryLevelNumber::not_available) {
    if (source.is_remote()) out.add("Remote ");
    if (const auto hops = source.hops(); hops && *hops < kHops.size()) out.add(kHops[*hops]);
    out.add(kLevels[static_cast<std::size_t>(number)]);
  } else if (!add_bit_names(source.level().bits(),
                            {"", "", "", "L1", "LFB/MAB", "L2", "L3", "Local RAM", "Remote RAM (1 hop)",
                             "Remote RAM (2 hops)", "Remote Cache (1 hop)", "Remote Cache (2 hops)", "I/O", "Uncached"},
                            out)) {
    return out.add("N/A");
  }
  out.add(' ');
  if (source.level().has(MemoryLevel::hit)) {
    out.add("hit");
  } else if (source.level().has(MemoryLevel::miss)) {
    out.add("miss");
  }
}

void add_block(Flags<MemoryBlock> block, Text& out) {
  if (block.empty() || block.has(MemoryBlock::not_available)) return out.add(" N/A");
  if (block.has(MemoryBlock::data)) out.add(" Data");
  if (block.has(MemoryBlock::address)) out.add(" Addr");
}

std::string_view branch_name(const detail::RecordFrame& frame) {
  using Frame = detail::RecordFrame;
  if (!frame.has(Frame::kCall) && !frame.has(Frame::kReturn)) return frame.has(Frame::kConditional) ? "jcc" : "jmp";
  if (!frame.has(Frame::kConditional)) return frame.has(Frame::kCall) ? "call" : "return";
  // perf has no name for these. It shows a letter for each flag, if it has nothing else to show.
  if (frame.has(Frame::kMispredicted) || frame.has(Frame::kNotTaken) || frame.has(Frame::kInTransaction)) return "";
  return frame.has(Frame::kCall) ? "bco" : "bro";
}

bool is_visible(char character) { return character >= ' ' && character <= '~'; }

void add_bpf_row(std::string_view data, std::size_t start, Text& out) {
  constexpr std::size_t kRow = 8;
  const std::string_view row = data.substr(start, kRow);
  out.add_right(start == 0 ? "BPF output: " : "", 18);
  out.add_hex(start, 4, '0');
  out.add(':');
  std::size_t column = out.size();
  for (const char byte : row) {
    out.add(' ');
    out.add_hex(static_cast<unsigned char>(byte), 2, '0');
  }
  out.pad_right(column, 3 * kRow + 2);
  column = out.size();
  for (const char byte : row) out.add(is_visible(byte) ? byte : '.');
  out.pad_right(column, kRow);
  out.add('\n');
}

/// Names are in the order of their numbers. `r0-3` stands for four of them.
std::string_view register_list(std::string_view arch) {
  if (arch.starts_with("x86") || (arch.starts_with('i') && arch.ends_with("86"))) {
    return "AX BX CX DX SI DI BP SP IP FLAGS CS SS DS ES FS GS R8-15";
  }
  if (arch.starts_with("aarch64") || arch == "arm64") return "x0-29 lr sp pc";
  if (arch.starts_with("arm")) return "r0-10 fp ip sp lr pc";
  if (arch.starts_with("s390")) return "R0-15 FP0-15 MASK PC";
  if (arch.starts_with("riscv")) return "pc ra sp gp tp t0-2 s0-1 a0-7 s2-11 t3-6";
  if (arch.starts_with("ppc")) return "r0-31 nip msr orig_r3 ctr link xer ccr softe trap dar dsisr sier mmcra";
  return "";
}

}  // namespace

std::string upper_case(std::string_view name) {
  std::string upper(name);
  for (char& letter : upper) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return upper;
}

void add_data_source(DataSource source, Text& out) {
  constexpr std::size_t kMostText = 99;  // perf cuts it there. The word in front has it all.
  const std::size_t start = out.size();
  out.add_hex(source.word(), 16);
  out.add(" |OP ");
  out.add(lowest_bit_name(source.operation().bits(), {"N/A", "LOAD", "STORE", "PFETCH", "EXEC"}));
  out.add("|LVL ");
  add_level(source, out);
  out.add("|SNP ");
  if (!add_bit_names(source.snoop().bits(), {"N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer"}, out)) out.add("N/A");
  out.add("|TLB ");
  if (!add_bit_names(source.tlb().bits(), {"N/A", "", "", "L1", "L2", "Walker", "Fault"}, out)) out.add("N/A");
  if (source.tlb().has(Tlb::hit)) out.add(" hit");
  if (source.tlb().has(Tlb::miss)) out.add(" miss");
  out.add("|LCK ");
  out.add(lowest_bit_name(source.lock().bits(), {"N/A", "Yes"}));
  out.add("|BLK ");
  add_block(source.block(), out);
  out.cut(start + kMostText);
}

void add_branch_flags(const Branch& branch, Text& out) {
  if (branch.predicted()) {
    out.add("/P");
  } else {
    out.add(branch.mispredicted() || branch.not_taken() ? "/M" : "/-");
  }
  if (branch.not_taken()) out.add('N');
  out.add(branch.in_transaction() ? "/X" : "/-");
  out.add(branch.aborted() ? "/A/" : "/-/");
  out.add_decimal(branch.cycles());
  out.add('/');
  if (branch.type() != BranchType::unknown) out.add(upper_case(name_of(branch.type())));
  out.add('/');
  out.add(branch.speculation() != BranchSpeculation::unknown ? upper_case(name_of(branch.speculation())) : "-");
  out.add(' ');
}

void add_sample_flags(const Record& sample, Text& out) {
  using Frame = detail::RecordFrame;
  constexpr std::size_t kWidth = 21;
  const Frame& frame = frame_of(sample);
  out.add("  ");
  const std::size_t start = out.size();
  if (frame.has(Frame::kBranch)) out.add(branch_name(frame));
  const bool has_outcome = frame.has(Frame::kMispredicted) || frame.has(Frame::kNotTaken);
  if (has_outcome) {
    out.add(frame.has(Frame::kMispredicted) ? "/miss" : "/not_taken");
    out.add(frame.has(Frame::kMispredicted) && frame.has(Frame::kNotTaken) ? ",not_taken/" : "/");
  }
  if (frame.has(Frame::kInTransaction)) {
    // perf 7.2 leaves the parentheses empty, and misplaces them after an outcome.
    const std::size_t size = out.size() - start;
    out.add_right("()", size + 2 >= kWidth ? 3 : kWidth - (has_outcome ? 1 : size));
  }
  out.pad_right(start, kWidth);
  out.add(' ');
}

void add_page_size(std::uint64_t size, Text& out) {
  if (size == 0) return out.add(" N/A");
  std::string_view units = "BKMG";
  for (; size >= 2048 && units.size() > 1; size /= 1024) units.remove_prefix(1);
  out.add(' ');
  out.add_decimal(size);
  out.add(units.front());
}

void add_bpf_output(Bytes data, Text& out) {
  const std::string_view bytes = detail::as_text(data);
  out.add('\n');
  for (std::size_t start = 0; start < bytes.size(); start += 8) add_bpf_row(bytes, start, out);
  const std::string_view text = detail::up_to_nul(data);
  const bool is_string = text.size() < bytes.size() && std::ranges::all_of(text, is_visible) &&
                         bytes.find_first_not_of('\0', text.size()) == std::string_view::npos;
  if (!is_string) return;
  out.add_right("BPF string: \"", 19);
  out.add(text);
  out.add("\"\n");
}

std::vector<std::string> register_names(const Metadata& metadata) {
  std::vector<std::string> names;
  const std::string arch = metadata.arch.value_or("");
  for (std::string_view list = register_list(arch); !list.empty();) {
    const std::string item(list.substr(0, list.find(' ')));
    list.remove_prefix(std::min(list.size(), item.size() + 1));
    const std::size_t dash = item.find('-');
    if (dash == std::string::npos) {
      names.push_back(item);
      continue;
    }
    const std::size_t digit = item.find_first_of("0123456789");
    for (int number = std::stoi(item.substr(digit)); number <= std::stoi(item.substr(dash + 1)); ++number) {
      names.push_back(item.substr(0, digit) + std::to_string(number));
    }
  }
  const bool is_x86 = !names.empty() && names.front() == "AX";
  names.resize(64, "unknown");
  // A vector register takes two numbers.
  for (std::size_t half = 0; is_x86 && half < 32; ++half) names[32 + half] = "XMM" + std::to_string(half / 2);
  return names;
}

void add_registers(const Registers& registers, const std::vector<std::string>& names, Text& out) {
  if (registers.abi == RegisterAbi::none) return;
  out.add(" ABI:");
  out.add_decimal(static_cast<std::uint64_t>(registers.abi));
  out.add(' ');
  std::uint64_t mask = registers.mask;
  for (const std::uint64_t value : registers.values) {
    out.add_right(names[static_cast<std::size_t>(std::countr_zero(mask))], 5);
    out.add(":0x");
    out.add_hex(value);
    out.add(' ');
    mask &= mask - 1;
  }
}

}  // namespace perfmill::script
