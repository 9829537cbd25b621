#include "symbols/stack_support.hpp"

#include <algorithm>
#include <stdexcept>

#include "support/process.hpp"
#include "support/reading.hpp"

namespace perfmill::test {
namespace {

constexpr std::uint64_t kProgramSize = 0x2100;
constexpr unsigned kSampledRegisters = 34;

void put_word(Encoder& out, unsigned size, std::uint64_t value) { size == 4 ? out.u32(value) : out.u64(value); }

/// Each function has a CIE of its own, without instructions.
std::string encode_frames(const ProgramSpec& program) {
  Encoder out(program.order);
  const auto add_entry = [&](Encoder body) {
    body.align(4);
    out.u32(body.size()).bytes(body.data());
  };
  for (const FunctionSpec& function : program.functions) {
    const std::size_t cie_offset = out.size();
    Encoder cie(program.order);
    cie.u32(program.uses_debug_frame ? ~0U : 0).u8(1).cstr(function.is_signal_frame ? "zS" : "");
    add_entry(cie.u8(1).u8(0x80 - program.word_size).u8(program.return_column).u8(0));

    Encoder fde(program.order);
    fde.u32(program.uses_debug_frame ? cie_offset : out.size() + 4 - cie_offset);
    put_word(fde, program.word_size, function.start);
    put_word(fde, program.word_size, 0x100);
    fde.u8(0);
    for (const std::uint8_t byte : function.rules) fde.u8(byte);
    add_entry(fde);
  }
  return out.u32(0).align().data();
}

}  // namespace

std::string encode_program(const ProgramSpec& program) {
  const bool is_wide = program.word_size == 8;
  const std::string frames = encode_frames(program);
  const std::string names = Encoder()
                                .u8(0)
                                .cstr(".text")
                                .cstr(".plt")
                                .cstr(".shstrtab")
                                .cstr(program.uses_debug_frame ? ".debug_frame" : ".eh_frame")
                                .align()
                                .data();
  const std::uint64_t names_offset = kProgramSize + frames.size();

  Encoder out(program.order);
  const auto words = [&](const Addresses& values) {
    for (const std::uint64_t value : values) put_word(out, program.word_size, value);
  };
  const std::uint64_t header_size = is_wide ? 64 : 52;
  out.bytes(ELFMAG).u8(is_wide ? ELFCLASS64 : ELFCLASS32);
  out.u8(program.order == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB).u8(EV_CURRENT).align(16);
  out.u16(ET_DYN).u16(program.machine).u32(EV_CURRENT);
  words({program.entry_point, header_size, names_offset + names.size()});
  out.u32(0).u16(header_size).u16(is_wide ? 56 : 32).u16(1).u16(is_wide ? 64 : 40).u16(5).u16(4);

  out.u32(PT_LOAD);
  if (is_wide) out.u32(PF_R | PF_X);
  words({0, 0, 0, kProgramSize, kProgramSize});
  if (!is_wide) out.u32(PF_R | PF_X);
  words({0x1000});
  for (const auto& [address, bytes] : program.code) {
    out.zeros(address - out.size());
    for (const std::uint8_t byte : bytes) out.u8(byte);
  }
  out.zeros(kProgramSize - out.size()).bytes(frames).bytes(names);

  const auto section = [&](unsigned name, unsigned type, std::uint64_t offset, std::uint64_t size) {
    const bool is_code = type == SHT_PROGBITS && offset < kProgramSize;
    out.u32(name).u32(type);
    words({is_code ? std::uint64_t{SHF_ALLOC | SHF_EXECINSTR} : 0, is_code ? offset : 0, offset, size});
    out.u64(0);
    words({0, 0});
  };
  section(0, SHT_NULL, 0, 0);
  section(1, SHT_PROGBITS, 0x1000, 0x1000);
  section(7, SHT_PROGBITS, 0x2000, 0x100);
  section(22, SHT_PROGBITS, kProgramSize, frames.size());
  section(12, SHT_STRTAB, names_offset, names.size());
  return out.data();
}

std::ostream& operator<<(std::ostream& out, const WalkedStack& stack) {
  for (const std::uint64_t address : stack.addresses) out << std::hex << address << std::dec << ' ';
  return out << name_of(stack.end);
}

std::vector<WalkedStack> walk_stacks(const Recording& recording, const SymbolOptions& options) {
  StackResolver resolver{Symbolizer(recording, options)};
  std::vector<WalkedStack> all;
  for_each_sample_of(recording, [&](const Sample& sample, const ThreadState& thread) {
    const Stack stack = resolver.stack(sample, thread);
    all.push_back({.end = stack.end});
    for (const Location* location : stack.locations) all.back().addresses.push_back(location->address);
  });
  return all;
}

std::string bundled_root(const std::string& architecture) { return recording_path("../symbols_data/" + architecture); }

DumpScene::DumpScene(const ProgramSpec& program, const std::string& machine_name)
    : builder_({.order = program.order}), word_size_(program.word_size) {
  constexpr unsigned kArchFeature = 6;
  builder_.event({.sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
                  .regs_user = (std::uint64_t{1} << kSampledRegisters) - 1,
                  .stack_user = 1024,
                  .ids = {1}});
  if (!machine_name.empty()) builder_.feature(kArchFeature, builder_.encoder().str(machine_name));
  replace_program(program);
  map(kMissingLibrary, "/missing.so");
  map(kJitCode, "//anon");
}

void DumpScene::replace_program(const ProgramSpec& program) {
  const std::string name = "program" + std::to_string(time_);
  program_path_ = root_.write(name, encode_program(program));
  map(0, '/' + name);
}

void DumpScene::add_symbol(const std::string& name, std::uint64_t address) const {
  const std::string symbol = name + "=.text:" + std::to_string(address - 0x1000) + ",function";
  const Outcome outcome = run({"llvm-objcopy", "--add-symbol", symbol, program_path_});
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
}

void DumpScene::map(std::uint64_t start, const std::string& path) {
  builder_.kernel_record(PERF_RECORD_MMAP, builder_.encoder().u32(7).u32(7).words({start, 0x3000, 0}).cstr(path),
                         {.pid = 7, .tid = 7, .time = ++time_}, PERF_RECORD_MISC_USER);
}

void DumpScene::sample(const std::map<unsigned, std::uint64_t>& registers, const Addresses& stack_words) {
  RegistersSpec sampled{word_size_ == 4 ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64,
                        Addresses(kSampledRegisters)};
  for (const auto& [number, value] : registers) sampled.values.at(number) = value;
  Encoder stack = builder_.encoder();
  for (const std::uint64_t word : stack_words) put_word(stack, word_size_, word);
  builder_.sample(0, {.pid = 7, .tid = 7, .time = ++time_, .user_registers = sampled, .user_stack = stack.data()});
}

std::vector<WalkedStack> DumpScene::walk(std::size_t max_stack) const {
  const std::string bytes = builder_.build();
  return walk_stacks(open_bytes(bytes), {.symfs = root_.path(), .max_stack = max_stack});
}

}  // namespace perfmill::test
