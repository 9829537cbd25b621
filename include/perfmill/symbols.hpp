#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "perfmill/process.hpp"
#include "perfmill/sample.hpp"

namespace perfmill {

struct SymbolOptions {
  /// The recording machine's root, or a copy of it. With one, this machine's own files and kernel are not used.
  std::string symfs;
  /// Searched by build id and by path, beside `/usr/lib/debug`. An unpacked `perf archive` is such a directory.
  std::vector<std::string> debug_directories;
  /// perf's cache, usually `~/.debug`.
  std::string build_id_cache;
  std::string kallsyms;
  std::string vmlinux;
  /// Ask the servers that libdebuginfod is set up with, through DEBUGINFOD_URLS, for what is not found here.
  bool debuginfod = false;

  bool demangle = true;
  /// These two read DWARF.
  bool inline_frames = true;
  bool source_lines = false;
  /// Counts addresses, not inlined functions.
  std::size_t max_stack = 127;
};

/// A function that was running. What cannot be told is empty or 0.
struct Frame {
  std::string_view function;
  std::string_view file;
  std::uint32_t line = 0;
  bool is_inlined = false;  ///< Into the next frame of its Location.
};

/// An address with its names.
struct Location {
  std::uint64_t address = 0;
  CpuMode cpu_mode{};
  bool has_dwarf = false;   ///< With SymbolOptions::source_lines: its program or library has, if not for this address.
  Mapping mapping;          ///< Its `binary` is null if nothing is known to be mapped there.
  std::string_view symbol;  ///< From the symbol table; empty if there is none.
  std::uint64_t symbol_offset = 0;
  /// Innermost first, and at least one. The last is `symbol`, unless only DWARF has a name for it.
  std::vector<Frame> frames;
  /// Locations of one StackResolver that have the same key are equal, so that what is made from them can be cached.
  std::uint64_t key = 0;
  /// With SymbolOptions::source_lines: the address in the ELF file, as addr2line takes it, or else the file offset.
  std::uint64_t linked_address = 0;
};

/// Why a stack goes no further.
enum class StackEnd : std::uint8_t {
  complete,      ///< Unwinding reached the outermost frame, or the kernel's walk ended by itself.
  not_recorded,  ///< The sample has only its own address.
  depth_limit,   ///< The kernel's, the hardware's or SymbolOptions::max_stack.
  stack_dump_exhausted,
  no_mapping,
  no_binary,
  no_unwind_information,
  bad_frame,  ///< The rules led nowhere, or needed a register that was not sampled.
  unsupported_architecture,
  deferred_part_missing,
  no_stack_dump,  ///< The kernel had no user stack to copy, as in an exec or in a page fault on the stack.
};

enum class BinaryStatus : std::uint8_t {
  ok,
  suspect,   ///< No build id was recorded, and the file looks changed. It is used.
  stripped,  ///< The file has no symbols at all.
  missing,
  mismatched,  ///< All that was found is another build, or another kernel or boot. It is not used.
};

std::string_view name_of(StackEnd);
std::string_view name_of(BinaryStatus);

struct Stack {
  std::span<const Location* const> locations;  ///< Innermost first.
  StackEnd end{};
};

/// Several processes without a map file are one problem, of this very name.
inline constexpr std::string_view kSeveralMapFiles = "/tmp/perf-PID.map";

struct BinaryProblem {
  std::string name;
  BinaryStatus status{};
  std::string reason;
  std::uint64_t samples = 0;  ///< Those with an address in it.
};

/// The stacks that ended with StackEnd::stack_dump_exhausted and that a larger dump would have taken further. The
/// others' dumps were cut short by the kernel.
struct FullDumps {
  std::uint64_t stacks = 0;
  /// A dump of this size would have held them all. Empty if a thread has no whole stack to show where its stack begins.
  std::optional<std::uint64_t> enough_bytes;
};

/// What the search for one binary came to.
struct BinaryFinding {
  BinaryStatus status{};
  std::string reason;               ///< Empty if the status is `ok`.
  std::vector<std::byte> build_id;  ///< Of the program or library that is used, if it has one.
};

struct SymbolSummary {
  std::uint64_t samples = 0;
  std::vector<BinaryProblem> problems;           ///< The most sampled first.
  std::map<StackEnd, std::uint64_t> stack_ends;  ///< How many stacks ended in each way.
  FullDumps full_dumps;
};

/// Finds and reads the binaries of one recording, each when it is first needed. Any number of threads may share it.
class Symbolizer {
 public:
  /// Throws Error (io) if a file or directory that the options name cannot be read.
  Symbolizer(const Recording& recording, const SymbolOptions& options);

  /// Of the samples that its resolvers have seen so far. None of them may be at work.
  SymbolSummary summary() const;
  /// Searches for the binary, unless a resolver already has.
  BinaryFinding find(const Binary& binary) const;

 private:
  friend class StackResolver;
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

/// Names addresses for one thread, and caches them. Its locations live until its next call of stack() or leaf(), and
/// their texts as long as they do.
class StackResolver {
 public:
  explicit StackResolver(const Symbolizer& symbolizer);
  StackResolver(StackResolver&& other) noexcept;
  StackResolver& operator=(StackResolver&& other) noexcept;
  ~StackResolver();

  /// From the callchain, the LBR call stack or the stack dump; or else the sample's own address.
  Stack stack(const Sample& sample, const ThreadState& thread);
  /// The sample's own address alone.
  const Location& leaf(const Sample& sample, const ThreadState& thread);
  /// Any other address of the last sample, such as a branch's. It does not count in the summary.
  const Location& locate(std::uint64_t address, CpuMode cpu_mode, const ThreadState& thread);

 private:
  class Cache;
  std::unique_ptr<Cache> cache_;
};

}  // namespace perfmill
