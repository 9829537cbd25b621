#include "format/salvage/kernel_identity.hpp"

#include <sys/utsname.h>

#include <fstream>
#include <sstream>

#include "base/hex.hpp"
#include "base/parse.hpp"
#include "format/framing/record_stream.hpp"
#include "perfmill/kernel_records.hpp"

namespace perfmill::format {
namespace {

constexpr std::string_view kKernelPath = "[kernel.kallsyms]";

void set_byte_order(KernelIdentity& identity, bool swapped) {
  identity["byte order"] = detail::is_big_endian(swapped) ? "big-endian" : "little-endian";
}

void set_build_id(KernelIdentity& identity, Bytes id) {
  constexpr std::size_t kPaddedDigits = 40;  // Old producers pad a short id with zeros.
  std::string text = base::to_hex(id);
  text.resize(kPaddedDigits, '0');
  if (text.find_first_not_of('0') != std::string::npos) identity["kernel build id"] = text;
}

/// Ignores address 0, which is what the kernel shows to unprivileged users.
void set_address(KernelIdentity& identity, std::string_view symbol, std::uint64_t address) {
  if (address != 0 && !symbol.empty()) identity["address of " + std::string(symbol)] = base::hex_number(address);
}

void add_kernel_mapping(KernelIdentity& identity, Input& input) {
  RecordStream stream(input);
  for (Chunk chunk; stream.next(chunk);) {
    for (const Record& record : chunk.records) {
      if (record.type() == RecordType::sample) return;
      const auto mmap = record.as<Mmap>();
      if (!mmap || record.cpu_mode() != CpuMode::kernel || !mmap->path().starts_with(kKernelPath)) continue;
      set_address(identity, mmap->path().substr(kKernelPath.size()), mmap->file_offset());
      return set_build_id(identity, mmap->build_id());
    }
  }
}

void add_running_build_id(KernelIdentity& identity) {
  std::ostringstream contents;
  contents << std::ifstream("/sys/kernel/notes", std::ios::binary).rdbuf();
  const std::string text = contents.str();
  set_build_id(identity, build_id_in_notes(std::as_bytes(std::span(text))));
}

/// perf records the kernel's address by one of two symbols, both near the top of kallsyms.
void add_running_addresses(KernelIdentity& identity) {
  std::ifstream symbols("/proc/kallsyms");
  int found = 0;
  for (std::string text; found < 2 && std::getline(symbols, text);) {
    std::string_view line = text;
    const std::string_view address = base::take_until(line, ' ');
    base::take_until(line, ' ');
    if (line != "_text" && line != "_stext") continue;
    set_address(identity, line, base::to_number<std::uint64_t>(address, 16).value_or(0));
    ++found;
  }
}

[[noreturn]] void refuse(const std::string& lender, const KernelIdentity::value_type& own, const std::string& other) {
  throw Error(ErrorCode::invalid_argument, "cannot borrow from " + lender + ", which is not of the same boot: the " +
                                               own.first + " is " + other + " there, but " + own.second +
                                               " in the recording");
}

}  // namespace

Bytes build_id_in_notes(Bytes notes) {
  constexpr std::uint32_t kBuildIdNote = 3;
  while (notes.size() >= 12) {
    const auto word = [&](std::size_t at) -> std::uint64_t { return detail::load<std::uint32_t>(&notes[at], false); };
    const std::uint64_t body = 12 + (word(0) + 3) / 4 * 4;
    const std::uint64_t end = body + (word(4) + 3) / 4 * 4;
    if (end > notes.size()) break;
    if (word(8) == kBuildIdNote && detail::up_to_nul(notes.subspan(12, word(0))) == "GNU") {
      return notes.subspan(body, word(4));
    }
    notes = notes.subspan(end);
  }
  return {};
}

KernelIdentity recorded_kernel(Input& input) {
  KernelIdentity identity;
  const Metadata& metadata = input.catalog->metadata();
  set_byte_order(identity, input.catalog->swapped());
  if (metadata.hostname) identity["host"] = *metadata.hostname;
  if (metadata.os_release) identity["kernel release"] = *metadata.os_release;
  for (const BuildIdEntry& entry : metadata.build_ids) {
    if (entry.path == kKernelPath) set_build_id(identity, entry.build_id);
  }
  add_kernel_mapping(identity, input);
  return identity;
}

KernelIdentity running_kernel() {
  KernelIdentity identity;
  set_byte_order(identity, false);
  if (utsname names{}; ::uname(&names) == 0) {
    identity["host"] = std::data(names.nodename);
    identity["kernel release"] = std::data(names.release);
  }
  add_running_build_id(identity);
  add_running_addresses(identity);
  return identity;
}

std::vector<std::string> check_same_boot(const KernelIdentity& own, const KernelIdentity& other,
                                         const std::string& lender) {
  std::vector<std::string> shared;
  // Byte order is checked first, as it makes the clearest message.
  if (const auto order = other.find("byte order"); order != other.end() && own.at(order->first) != order->second) {
    refuse(lender, *own.find(order->first), order->second);
  }
  for (const auto& fact : own) {
    const auto counterpart = other.find(fact.first);
    if (counterpart == other.end() || fact.first == "byte order") continue;
    if (counterpart->second != fact.second) refuse(lender, fact, counterpart->second);
    shared.push_back(fact.first);
  }
  return shared;
}

}  // namespace perfmill::format
