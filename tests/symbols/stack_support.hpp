#pragma once

#include <elf.h>

#include <cstdint>
#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "perfmill/symbols.hpp"
#include "support/files.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {

using Addresses = std::vector<std::uint64_t>;

struct WalkedStack {
  Addresses addresses;
  StackEnd end{};

  bool operator==(const WalkedStack&) const = default;
};
std::ostream& operator<<(std::ostream& out, const WalkedStack& stack);

/// Calls `visit(sample, thread)` for each sample in time order.
template <class Visit>
void for_each_sample_of(const Recording& recording, Visit visit) {
  ProcessTracker tracker(recording);
  ThreadStates threads;
  Reader reader = recording.records({.order = Order::time, .expand_samples = true});
  for (Batch batch; reader.next(batch);) {
    tracker.follow(batch, threads);
    for (std::size_t index = 0; const Record& record : batch) {
      const ThreadState& thread = threads[index++];
      if (const auto sample = record.as<Sample>()) visit(*sample, thread);
    }
  }
}
std::vector<WalkedStack> walk_stacks(const Recording& recording, const SymbolOptions& options);
/// The directory in tests/symbols_data for an architecture.
std::string bundled_root(const std::string& architecture);

struct FunctionSpec {
  std::uint64_t start = 0;  ///< It takes 0x100 bytes.
  std::vector<std::uint8_t> rules;
  bool is_signal_frame = false;
};

/// A program that is linked to run at address 0, with its code from 0x1000 and its PLT from 0x2000 to 0x2100.
/// Offsets in its rules count words downwards.
struct ProgramSpec {
  std::uint16_t machine = EM_X86_64;
  unsigned word_size = 8;
  std::endian order = std::endian::little;
  std::uint8_t return_column = 16;
  bool uses_debug_frame = false;
  std::uint64_t entry_point = 0;
  std::vector<FunctionSpec> functions;
  std::map<std::uint64_t, std::vector<std::uint8_t>> code;
};
std::string encode_program(const ProgramSpec& program);

/// A `--call-graph dwarf` recording of one process, with a program mapped where it was linked to be.
class DumpScene {
 public:
  static constexpr std::uint64_t kMissingLibrary = 0x10000;
  static constexpr std::uint64_t kJitCode = 0x20000;

  /// `machine_name` is the kernel's; if it is empty, the recording does not tell.
  DumpScene(const ProgramSpec& program, const std::string& machine_name);

  /// Maps another program in the place of the last.
  void replace_program(const ProgramSpec& program);
  /// Gives the last program a symbol without a size.
  void add_symbol(const std::string& name, std::uint64_t address) const;
  /// The registers go by perf's numbers, and the others are 0.
  void sample(const std::map<unsigned, std::uint64_t>& registers, const Addresses& stack_words);
  std::vector<WalkedStack> walk(std::size_t max_stack = 127) const;

 private:
  void map(std::uint64_t start, const std::string& path);

  TempDir root_;
  RecordingBuilder builder_;
  std::string program_path_;
  unsigned word_size_;
  std::uint64_t time_ = 0;
};

}  // namespace perfmill::test
