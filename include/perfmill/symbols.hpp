#pragma once

#include <cstdint>
#include <functional>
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

namespace detail {
class SamplePass;
class SiteResolver;
}  // namespace detail

/// How far a request to debuginfod has come.
struct DownloadProgress {
  std::string_view binary;     ///< The path of the binary that the file is for.
  bool is_debug_file = false;  ///< As against the binary itself.
  std::uint64_t bytes = 0;     ///< 0 while no server has begun to send the file.
  std::optional<std::uint64_t> total_bytes{};
};

/// Where to look for names, and how much to tell. An empty path is not used.
struct SymbolOptions {
  /// The recording machine's root, or a copy of it. With one, this machine's own files and kernel are not used.
  std::string symfs{};
  /// Searched by build id and by path, beside `/usr/lib/debug`. An unpacked `perf archive` is such a directory.
  std::vector<std::string> debug_directories{};
  /// perf's cache, usually `~/.debug`.
  std::string build_id_cache{};
  /// A copy of the recording machine's `/proc/kallsyms`, and its kernel's ELF file.
  std::string kallsyms{};
  std::string vmlinux{};
  /// Ask the servers that libdebuginfod is set up with, through DEBUGINFOD_URLS, for what is not found here.
  bool debuginfod = false;

  bool demangle = true;  ///< C++ and Rust names.
  /// These two read DWARF.
  bool inline_frames = true;
  bool source_lines = false;
  /// Counts addresses, not inlined functions.
  std::size_t max_stack = 127;
  /// Called again and again during a request to debuginfod, perhaps from several threads at once. Returning false or
  /// throwing gives that request up.
  std::function<bool(const DownloadProgress&)> on_download{};
  /// What the names of a packed recording lack is looked for in the binaries. Any of the first two paths above, or a
  /// file for the kernel, implies it.
  bool complete_packed_names = false;
};

/// The numbers that a pass gives. Each kind counts up from 0, so that it can index an array.
using SiteId = std::uint32_t;
using FunctionId = std::uint32_t;
using StackId = std::uint32_t;

/// A function that was running. What cannot be told is empty or 0.
struct Frame {
  std::string_view function;
  std::string_view file;
  std::uint32_t line = 0;
  bool is_inlined = false;  ///< Into the next frame of its Site or Location.
  /// The line on which the function starts. It needs both SymbolOptions::inline_frames and `source_lines`.
  std::uint32_t start_line = 0;
};

/// A place in a binary, whatever process ran it, with its names.
struct Site {
  SiteId id = 0;
  /// Stands for `symbol` together with the binary's name. A binary's unnamed code is one function.
  FunctionId function_id = 0;
  const Binary* binary = nullptr;  ///< Null if nothing is known to be mapped at the address.
  std::uint64_t offset = 0;        ///< In the binary's file; the address itself where there is no file.
  CpuMode cpu_mode{};
  bool has_dwarf = false;  ///< Its binary's DWARF was read, though it may say nothing of this address.
  /// The address in the ELF file, as addr2line and compilers take it; empty if that file is not at hand.
  std::optional<std::uint64_t> linked_address;
  std::string_view symbol;          ///< From the symbol table; empty if there is none.
  std::uint64_t symbol_offset = 0;  ///< From the start of `symbol`.
  /// Innermost first, and at least one. The last is `symbol`, unless only DWARF has a name for it.
  std::span<const Frame> frames;
};

/// An address in a running program, and the site that it shows.
struct SiteAddress {
  std::uint64_t address = 0;
  const Site* site = nullptr;
  SiteId id = 0;  ///< The site's, so that a lookup by number need not touch the site.
};

/// An address in one process, with its mapping and names.
struct Location {
  std::uint64_t address = 0;  ///< In the running program. For a caller, that of the return.
  CpuMode cpu_mode{};
  Mapping mapping;                              ///< Its `binary` is null if nothing is known to be mapped there.
  std::optional<std::uint64_t> linked_address;  ///< This and the next four are those of its Site.
  std::string_view symbol;
  std::uint64_t symbol_offset = 0;
  std::vector<Frame> frames;
  bool has_dwarf = false;
  /// Locations of one StackResolver that have the same key are equal, so that what is made from them can be cached.
  /// Keys count up from 1.
  std::uint64_t key = 0;
};

/// Why a stack goes no further.
enum class StackEnd : std::uint8_t {
  complete,              ///< Unwinding reached the outermost frame, or the kernel's walk ended by itself.
  not_recorded,          ///< The sample has only its own address.
  depth_limit,           ///< The kernel's, the hardware's or SymbolOptions::max_stack.
  stack_dump_exhausted,  ///< The next frame lies beyond the bytes that were copied.
  no_mapping,            ///< Nothing is known to be mapped at the last address.
  no_binary,             ///< The file that is mapped there is not at hand.
  no_unwind_information,
  bad_frame,  ///< The rules led nowhere, or needed a register that was not sampled.
  unsupported_architecture,
  deferred_part_missing,  ///< The user part of a deferred callchain never came.
  no_stack_dump,          ///< The kernel had no user stack to copy, as in an exec or in a page fault on the stack.
};

/// Whether the names of a binary can be trusted.
enum class BinaryStatus : std::uint8_t {
  ok,
  suspect,   ///< No build id was recorded, and the file looks changed. It is used.
  stripped,  ///< The file has no symbols at all.
  missing,
  mismatched,  ///< All that was found is another build, or another kernel or boot. It is not used.
  incomplete,  ///< It is used, but lacks the names, inlined functions or lines of some addresses.
  unreadable,  ///< It is there, but may not be read or is cut.
  unverified,  ///< Nothing shows that what was found is the recorded one. It is not used.
};

std::string_view name_of(StackEnd);
std::string_view name_of(BinaryStatus);

struct SiteStack {
  std::span<const SiteAddress> addresses;  ///< Innermost first.
  StackEnd end{};
};

/// A view into the StackResolver that gave it.
struct Stack {
  std::span<const Location* const> locations;  ///< Innermost first, and none is null.
  std::span<const std::uint64_t> keys;         ///< Theirs, so that a cache need not touch them.
  StackEnd end{};
};

/// A binary that samples fell in, and whose status is not `ok`. An `incomplete` one is listed from 1% of them on.
struct BinaryProblem {
  /// Binary::name. Several processes without a map file are one problem, named `/tmp/perf-PID.map`.
  std::string name;
  BinaryKind kind{};
  BinaryStatus status{};
  std::string reason;         ///< As a clause.
  std::uint64_t samples = 0;  ///< Those with an address in it; if it is `incomplete`, with their own address.
};

/// The stacks that ended with StackEnd::stack_dump_exhausted and that a larger dump would have taken further. The
/// others' dumps were cut short by the kernel.
struct FullDumps {
  std::uint64_t stacks = 0;
  /// A dump of this size would have held them all. Empty if a thread has no whole stack to show where its stack begins.
  std::optional<std::uint64_t> enough_bytes;
};

/// Callchains that the kernel could not follow beyond a binary, which therefore seems to have no frame pointers.
struct BrokenWalks {
  std::string name;  ///< Binary::name.
  BinaryKind kind{};
  std::uint64_t stacks = 0;
};

/// What the search for one binary came to.
struct BinaryFinding {
  BinaryStatus status{};
  std::string reason;               ///< Empty if the status is `ok`.
  std::vector<std::byte> build_id;  ///< Of the program or library that is used, if it has one.
};

/// How well samples could be named.
struct SymbolSummary {
  std::uint64_t samples = 0;                     ///< Those whose stack or leaf was asked for.
  std::vector<BinaryProblem> problems;           ///< The most sampled first.
  std::map<StackEnd, std::uint64_t> stack_ends;  ///< How many stacks ended in each way.
  FullDumps full_dumps;
  std::uint64_t walked_stacks = 0;        ///< Those whose user part the kernel found by frame pointers.
  std::vector<BrokenWalks> broken_walks;  ///< The binaries that broke 5% of them or more, the worst first.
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
  friend class detail::SamplePass;
  friend class detail::SiteResolver;
  struct Shared;
  /// Goes on with another recording, and keeps the images, sites and counts. Earlier resolvers may no longer be used.
  void move_on(const Recording& recording);

  std::shared_ptr<Shared> shared_;
};

/// Names addresses for one thread of the caller's, and caches them. Its locations and their texts live until it is
/// given another record.
class StackResolver {
 public:
  explicit StackResolver(const Symbolizer& symbolizer);
  StackResolver(StackResolver&& other) noexcept;
  StackResolver& operator=(StackResolver&& other) noexcept;
  ~StackResolver();

  /// From the callchain, the LBR call stack or the stack dump; or else the sample's own address. Asking again for
  /// the same record gives the same stack, and does not unwind again.
  Stack stack(const Sample& sample, const ThreadState& thread);
  /// The sample's own address alone.
  const Location& leaf(const Sample& sample, const ThreadState& thread);
  /// Any other address in the record, such as a branch's. Without a mode, it is the kernel's if the kernel has a
  /// mapping there. It does not count in the summary.
  const Location& locate(const Record& record, const ThreadState& thread, std::uint64_t address,
                         std::optional<CpuMode> cpu_mode = std::nullopt);

 private:
  class Cache;
  std::unique_ptr<Cache> cache_;
};

}  // namespace perfmill
