#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "perfmill/kernel_records.hpp"
#include "perfmill/recording.hpp"

namespace perfmill {

namespace detail {
struct MappingNode;
}

/// What holds the code or data, which decides where its names come from.
enum class BinaryKind : std::uint8_t {
  file,  ///< A program or library, or a mapped data file.
  vdso,
  jit,        ///< Executable anonymous memory, named by its process's map file or jitdump.
  anonymous,  ///< Other anonymous memory.
  kernel,
  module,
  kernel_code,  ///< One function that the kernel made at run time, such as a BPF program. `name` is its name.
};

std::string_view name_of(BinaryKind);

struct Binary;

namespace detail {

/// What it takes to find a Binary's names, beside its own members.
struct BinaryHints {
  /// For a `file` that may hold generated code, such as a memfd: the `jit` binary that names the code, unless the file
  /// proves to be ELF. Each process then has an object of its own.
  std::shared_ptr<const Binary> jit{};
  std::optional<CounterClock> counter_clock{};  ///< For `jit`: converts the times of a jitdump that counts cycles.
  std::string vmlinux{};  ///< For `kernel`: the path under which the table of build ids lists it, if not as its name.
};

}  // namespace detail

/// Something that was mapped, as the recording describes it. One object serves all its mappings.
struct Binary {
  BinaryKind kind{};
  std::string path;  ///< As recorded, such as `[kernel.kallsyms]_text` or `//anon`.
  std::string name;  ///< As perf shows it: the path, `[kernel.kallsyms]`, `[ext4]` or `/tmp/perf-PID.map`.
  /// Empty if not recorded. Old producers pad a short one to 20 bytes with zeros. Beside an `identity`, it is the one
  /// that the recording lists for the path, which can be another file's; Symbolizer::find() tells.
  std::vector<std::byte> build_id;
  std::optional<FileIdentity> identity;  ///< Its device and inode, where they were recorded instead of a build id.
  std::int32_t pid = -1;                 ///< The first process that mapped it; -1 for the kernel's.
  std::string jitdump;  ///< For `jit`: the path of the jitdump file that the process has mapped, if any.
  /// For `kernel`: the run-time address of the symbol that `path` ends in; 0 if it was hidden.
  /// For `module`: where it was loaded.
  std::uint64_t reference_address = 0;
  std::uint64_t end_address = 0;         ///< For `kernel`: where its mapping ends.
  std::shared_ptr<const Binary> kernel;  ///< For `module` and `kernel_code`: the kernel that they run in, if recorded.
  detail::BinaryHints internal{};        ///< Not part of the API.
};

/// A range of addresses that shows a part of a binary.
struct Mapping {
  std::uint64_t start = 0;
  std::uint64_t end = 0;          ///< The first address after it.
  std::uint64_t file_offset = 0;  ///< Of `start`.
  bool is_executable = false;
  std::shared_ptr<const Binary> binary;

  std::uint64_t to_file_offset(std::uint64_t address) const { return address - start + file_offset; }
};

/// The mappings of a process, or of the kernel, at one time. It never changes, and copies are cheap.
class AddressSpace {
 public:
  /// Null if nothing is mapped there. It lives as long as the address space.
  const Mapping* find(std::uint64_t address) const;
  /// Two address spaces of one recording that have the same version have the same mappings.
  std::uint64_t version() const { return version_; }

  /// With one more mapping, which takes the place of what it overlaps. One without a binary leaves a hole.
  AddressSpace with(detail::Unchecked, const Mapping& mapping, std::uint64_t version) const;
  /// The last mapping that starts at or below the address, however far; null if there is none.
  const Mapping* at_or_below(detail::Unchecked, std::uint64_t address) const;

 private:
  std::shared_ptr<const detail::MappingNode> root_;
  std::uint64_t version_ = 0;
};

/// A thread and its surroundings at one time. It never changes.
struct ThreadState {
  std::int32_t pid = -1;  ///< -1 if the recording does not tell, as for `tid`.
  std::int32_t tid = -1;
  std::optional<std::string> name;          ///< Empty if the recording does not tell. The idle task is `swapper`.
  std::optional<std::string> process_name;  ///< That of the process's first thread.
  AddressSpace user;                        ///< Its process's.
  AddressSpace kernel;
  std::uint64_t process_number = 0;  ///< Tells apart the processes that had one pid.
};

/// The state of a thread for each record of a batch. It keeps them alive.
class ThreadStates {
 public:
  /// For a sample, its thread. For COMM, FORK, MMAP and NAMESPACES, the thread that the record is about, once the
  /// record has taken effect; for EXIT, just before. For any other, the trailer's thread, or thread -1.
  const ThreadState& operator[](std::size_t record) const { return *states_[record]; }

 private:
  friend class ProcessTracker;

  std::vector<const ThreadState*> states_;
  std::vector<std::shared_ptr<const ThreadState>> owners_;
};

/// Follows threads and address spaces through a pass in causal or time order.
class ProcessTracker {
 public:
  explicit ProcessTracker(const Recording& recording);
  ProcessTracker(ProcessTracker&& other) noexcept;
  ProcessTracker& operator=(ProcessTracker&& other) noexcept;
  ~ProcessTracker();

  /// Takes each batch in turn, as BatchWorker::prepare() does, and replaces the contents of `states`.
  void follow(const Batch& batch, ThreadStates& states);

 private:
  class Machine;
  std::unique_ptr<Machine> machine_;
};

}  // namespace perfmill
