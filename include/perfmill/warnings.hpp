#pragma once

#include <cstdint>
#include <string>
#include <vector>

// What the commands say beside their results, for any program that has users to tell.
namespace perfmill {

enum class AuxtraceKind : std::uint32_t;
struct Diff;
struct FirefoxSummary;
struct PackSummary;
struct PerfettoSummary;
struct PgoSummary;
struct Profile;
struct ProfileOptions;
struct ScriptSummary;
struct SpanSummary;
struct Statistics;
struct SymbolSummary;
struct TableSummary;

/// Its wording may change, and may hold any bytes of the recording's.
struct Warning {
  enum class Kind : std::uint8_t {
    other,
    names,   ///< Binaries could not name their addresses, or may be wrong.
    stacks,  ///< Stacks ended early, or broke off.
    loss,    ///< The recorder could not keep up.
    note,    ///< Worth knowing, but no reason for doubt.
  };

  std::string message;  ///< A clause.
  Kind kind = Kind::other;
  std::vector<std::string> details{};  ///< Lines that follow the message.
};
using Warnings = std::vector<Warning>;

/// Of a pass. None of these functions tells of Recording::damage().
Warnings warnings_of(const Statistics& statistics, const SymbolSummary& symbols, std::uint64_t late_records);
/// For Recording::undecoded_trace().
Warnings warnings_of(AuxtraceKind undecoded_trace);
/// Beside those of the two sides' profiles.
Warnings warnings_of(const Diff& diff);

/// These include the warnings of the pass.
Warnings warnings_of(const Profile& profile, const ProfileOptions& options);
Warnings warnings_of(const SpanSummary& summary);
Warnings warnings_of(const FirefoxSummary& summary);
Warnings warnings_of(const PerfettoSummary& summary);
Warnings warnings_of(const PackSummary& summary);
Warnings warnings_of(const PgoSummary& summary);
Warnings warnings_of(const ScriptSummary& summary);
Warnings warnings_of(const TableSummary& summary);

}  // namespace perfmill
