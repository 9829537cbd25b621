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
  std::uint32_t size = 0;
};

/// A BPF program that was loaded during the recording.
struct BpfProgram {
  std::uint32_t id = 0;
  std::uint32_t type = 0;  ///< The kernel's `bpf_prog_type`.
  std::string name;
  std::array<std::byte, 8> tag{};
  std::optional<std::uint32_t> btf_id;
  std::vector<BpfFunction> functions;

  /// The kernel's whole `bpf_prog_info`, in the producer's byte order. Its pointers are offsets into `data`, for the
  /// arrays that have their bit in `arrays`: from bit 0, machine code, BPF instructions, map ids, function addresses,
  /// function sizes, function info, line info, machine-code line info and tags.
  std::vector<std::byte> info;
  std::uint64_t arrays = 0;
  std::vector<std::byte> data;
};

/// Type information in the BPF Type Format.
struct Btf {
  std::uint32_t id = 0;
  std::vector<std::byte> data;
};

}  // namespace perfmill
