#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace perfmill {

/// Where the machine code of one of a program's functions was.
struct BpfFunction {
  std::uint64_t address = 0;
  std::uint32_t size = 0;  ///< In bytes.
};

/// A BPF program that was in the kernel during the recording. `perf record --no-bpf-event` leaves them out.
struct BpfProgram {
  std::uint32_t id = 0;                 ///< As in BpfEvent::program_id().
  std::uint32_t type = 0;               ///< The kernel's `bpf_prog_type`.
  std::string name;                     ///< The kernel keeps at most 15 bytes of it.
  std::array<std::byte, 8> tag{};       ///< The kernel's hash of its instructions.
  std::optional<std::uint32_t> btf_id;  ///< A Btf::id; empty if it has no type information.
  std::vector<BpfFunction> functions;   ///< Empty if their addresses and sizes were not recorded.

  /// The kernel's whole `bpf_prog_info`, in the producer's byte order. Its pointers are offsets into `data`, for the
  /// arrays that have their bit in `arrays`: from bit 0, machine code, BPF instructions, map ids, function addresses,
  /// function sizes, function info, line info, machine-code line info and tags.
  std::vector<std::byte> info;
  std::uint64_t arrays = 0;
  std::vector<std::byte> data;
};

/// Type information in the BPF Type Format.
struct Btf {
  std::uint32_t id = 0;         ///< The kernel's, as in BpfProgram::btf_id.
  std::vector<std::byte> data;  ///< As stored, not decoded.
};

}  // namespace perfmill
