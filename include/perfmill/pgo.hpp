#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "perfmill/recordings.hpp"
#include "perfmill/selection.hpp"
#include "perfmill/statistics.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill {

/// The tool that makes a compiler's profile of the counts.
enum class PgoFormat : std::uint8_t {
  llvm_profgen,  ///< `NAME.profgen`, for `llvm-profgen --unsymbolized-profile`.
  bolt,          ///< `NAME.preagg`, for `perf2bolt --pa`.
  autofdo,       ///< `NAME.autofdo`, for `create_gcov` and `create_llvm_prof` with `--profiler=text`.
};

struct PgoOptions {
  Selection selection{};
  SymbolOptions symbols{};  ///< Where to look for the binaries.
  bool replace = false;     ///< A directory that holds only such profiles may be replaced.
  /// 0 chooses by the number of CPUs. The output is the same for any number.
  unsigned threads = 0;
};

/// One build of a program, a library or the kernel.
struct PgoBinary {
  std::string path;                     ///< As Binary::name.
  std::vector<std::byte> build_id;      ///< Empty if none was recorded.
  std::string file;                     ///< The profile's name in the directory; empty if it got none.
  std::string problem;                  ///< A clause on why it got none, or on why the profile may be wrong.
  std::uint64_t branches = 0;           ///< Taken within it, into it or out of it.
  std::uint64_t ranges = 0;             ///< Run from the target of a branch to the next branch.
  std::uint64_t impossible_ranges = 0;  ///< Left out, and not among `ranges`.
  std::uint64_t samples = 0;            ///< Sampled addresses, which only AutoFDO takes.
};

struct PgoSummary {
  std::vector<PgoBinary> binaries;  ///< Those with the most branches and samples first.
  std::uint64_t samples = 0;        ///< Those that were counted.
  /// Selected samples that the format has no use for, such as those of an event without branch stacks.
  std::uint64_t unused_samples = 0;
  /// Branches and sampled addresses in no binary, such as those of JIT code and the vdso.
  std::uint64_t branches_elsewhere = 0;
  std::uint64_t samples_elsewhere = 0;
  std::uint64_t late_records = 0;  ///< See Reader::late_records().
  Statistics statistics;
};

/// Sums the branch stacks of all runs in one pass, and writes a file for each binary. The directory appears whole or
/// not at all. Throws Error (unsupported) if no file can be written, and Error (exists) if the directory is in the way.
PgoSummary write_pgo_profiles(const Recordings& recordings, PgoFormat format, const std::string& directory,
                              const PgoOptions& options = {});

}  // namespace perfmill
