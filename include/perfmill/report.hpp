#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "perfmill/output.hpp"
#include "perfmill/profile.hpp"

namespace perfmill {

/// What tells rows apart. `srcline` and `srcfile` need a profile with SymbolOptions::source_lines, and `cpu` one with
/// `by_cpu`. `values` stands for all of the profile's ProfileOptions::sample_keys.
enum class ReportKey : std::uint8_t { comm, pid, tid, cpu, dso, symbol, srcline, address, srcfile, vaddr, values };

std::string_view name_of(ReportKey);

/// What makes a row, for all kinds of report.
struct ReportOptions {
  /// `symbol` and addresses bring `dso` with them. Empty for `symbol`; for branches `address`, and for memory none.
  std::vector<ReportKey> keys{};
  /// Inlined functions count by themselves, rather than as part of the symbol that holds them.
  bool inline_frames = false;
  /// 0 chooses by the number of CPUs. The report is the same for any number.
  unsigned threads = 0;
  /// Only the code of these functions counts, whatever the keys; shares stay those of the event. A function is named
  /// whole, as a readable table shows it, or without template arguments. One without samples is an Error
  /// (invalid_argument). A branch counts if either end does. report_calls() heeds none of these three.
  std::vector<std::string> symbols{};
  /// The same for binaries, by path or file name.
  std::vector<std::string> binaries{};
  /// Code without a name does not count.
  bool only_named = false;
};

/// `options` with the lines, CPUs and threads that such rows need, and without what they do not.
ProfileOptions profile_options_for(const ReportOptions& report, ProfileOptions options = {});

/// What a row is about. A member is empty if it cannot be told, or if no key asks for it.
struct ReportLabel {
  std::string symbol;
  std::string dso;
  std::string file;
  std::uint32_t line = 0;
  std::optional<std::uint64_t> address;  ///< In a program or library, the offset in its file.
  std::string comm;
  std::optional<std::int32_t> pid;
  std::optional<std::int32_t> tid;
  std::optional<std::uint32_t> cpu;
  std::optional<std::uint64_t> vaddr{};  ///< Profile::Site::linked_address.
  std::vector<KeyValue> values{};        ///< One for each of the report's `sample_keys`.

  auto operator<=>(const ReportLabel&) const = default;
};

/// Some of an event's samples. Shares go by the period.
struct Cost {
  std::uint64_t samples = 0;
  std::uint64_t period = 0;

  bool operator==(const Cost&) const = default;
};

/// A section for each event that has rows.
template <class Row>
struct Report {
  struct Section {
    Profile::Event event;
    std::vector<Row> rows;
  };
  std::vector<ReportKey> keys;
  std::vector<Section> sections;
  std::vector<std::string> sample_keys{};
};

/// What one function, or whatever the keys tell apart, costs.
struct CostRow {
  ReportLabel label;
  Cost self;
  /// With all that it called; a sample counts once. Empty if the event has no stacks, or no key is about code.
  std::optional<Cost> total;
};

enum class CostOrder : std::uint8_t { self, total };

/// Whether report_costs() gives the same from ProfileOptions::totals as from `stacks`, the off-CPU event aside. It does
/// for rows by symbol, with or without the binary, and by no other key.
bool totals_suffice(const ReportOptions& options);

/// Where the samples fell, the most costly first; with the sample key `time`, within each time.
Report<CostRow> report_costs(const Profile& profile, const ReportOptions& options = {}, CostOrder order = {});

/// A function itself, or one of its neighbours in stacks.
struct CallRow {
  enum class Relation : std::uint8_t { total, self, caller, callee };
  Relation relation{};
  ReportLabel label;
  Cost cost;  ///< Of the samples whose stack has that call, however often.
};

/// The functions of that name, and those next to them in a stack; by relation, and then the most costly first.
/// Throws Error (invalid_argument) if there is none, or if the keys lack `symbol` or are not all about code.
Report<CallRow> report_calls(const Profile& profile, std::string_view function, const ReportOptions& options = {});

/// The branches between two places.
struct BranchRow {
  ReportLabel from;
  ReportLabel to;
  std::uint64_t count = 0;
  std::uint64_t predicted = 0;  ///< The hardware may tell neither.
  std::uint64_t mispredicted = 0;
  std::uint64_t cycles = 0;  ///< Since the branch before, summed; 0 where the hardware does not tell.
};

/// Of a profile with `branches`, the most taken first. Throws Error (invalid_argument) for a key that is not about
/// code.
Report<BranchRow> report_branches(const Profile& profile, const ReportOptions& options = {});

/// The accesses of one kind that one level served.
struct MemoryRow {
  /// Of the samples that have one, in the hardware's unit. A percentile is a value that occurred: the nearest rank.
  struct Latency {
    std::uint64_t samples = 0;
    std::uint64_t sum = 0;
    std::uint64_t p50 = 0;
    std::uint64_t p90 = 0;
    std::uint64_t p99 = 0;
    std::uint64_t max = 0;
  };
  ReportLabel label;
  std::string operation;  ///< DataSource::operation_name().
  std::string level;      ///< DataSource::level_name().
  std::uint64_t samples = 0;
  std::optional<Latency> latency;
};

/// Of a profile with `accesses`, the most sampled first. Throws as report_branches() does.
Report<MemoryRow> report_memory(const Profile& profile, const ReportOptions& options = {});

/// One cost in two profiles.
struct CostChange {
  Cost before;
  Cost after;
  /// The change of the period that chance can explain: three standard deviations, or more among many rows.
  double noise = 0;

  /// The later period less the earlier.
  double change() const;
  bool exceeds_noise() const;
  /// Whether it grew by more than noise, and by more than `threshold` (0.05 for 5%) of what it was.
  bool is_regression(double threshold) const;
};

/// What got slower or faster between two profiles, with a section for each event that both have.
struct Diff {
  struct Row {
    ReportLabel label;  ///< Its `dso` is a file name, and its `symbol` has no suffix such as `.isra.0`.
    CostChange self;
    std::optional<CostChange> total;  ///< If both have stacks.
  };
  struct Section {
    Profile::Event event;  ///< The later profile's.
    CostChange whole;
    /// Those whose own cost changed beyond noise, then those whose total did, then the rest; the largest change first.
    std::vector<Row> rows;
  };

  std::vector<ReportKey> keys;
  std::vector<Section> sections;
  /// Events with samples that have no counterpart.
  std::vector<std::string> only_before;
  std::vector<std::string> only_after;
  /// Binaries that were taken for one program despite their names: the earlier name, and the later that rows have.
  std::vector<std::pair<std::string, std::string>> renamed;
  /// Binaries that are one row, as only one profile could name their functions.
  std::vector<std::string> unnamed;
  std::size_t runs_before = 1;
  std::size_t runs_after = 1;
  std::vector<std::string> sample_keys{};
};

/// Throws Error (invalid_argument) if the two have no event with samples in common.
Diff diff_profiles(const Profile& before, const Profile& after, const ReportOptions& options = {});
/// The same for one or more runs of the same work on each side. Costs are then means, and noise comes from the runs'
/// spread too. An event is compared if every run has it.
Diff diff_runs(std::span<const Profile> before, std::span<const Profile> after, const ReportOptions& options = {});

/// Whether an event's whole cost, or a row's own, is_regression().
bool has_regression(const Diff& diff, double threshold);

enum class ReportFormat : std::uint8_t { readable, json, csv };

struct ReportStyle {
  ReportFormat format{};
  /// The most rows of a table, or 0 for all. The readable form and JSON say how many were left out.
  std::size_t limit = 0;
  /// For a Diff: adds the verdict of has_regression() with this threshold.
  std::optional<double> threshold{};
  /// Leaves out the rows with less than this share, which for costs is the one that `order` names. It has no effect on
  /// a Diff.
  double least_share = 0;
  CostOrder order{};

  // The rest is for the readable form.
  bool full_names = false;  ///< Long C++ and Rust names are not shortened.
  bool full_paths = false;  ///< Source files have their directories.
  bool periods = false;     ///< Costs get a column with the summed periods.
  bool headings = true;     ///< Without them, there are only rows.
  /// Stands between cells in the place of padding, and becomes a dot within them. Other lines start with `#`.
  std::string separator{};
};

/// As `perfmill report` and `perfmill diff` do.
void write_report(const Report<CostRow>& report, const ReportStyle& style, const Output& output);
void write_report(const Report<CallRow>& report, const ReportStyle& style, const Output& output);
void write_report(const Report<BranchRow>& report, const ReportStyle& style, const Output& output);
void write_report(const Report<MemoryRow>& report, const ReportStyle& style, const Output& output);
void write_report(const Diff& diff, const ReportStyle& style, const Output& output);
/// For a pull request. The style's format has no effect.
void write_markdown(const Diff& diff, const ReportStyle& style, const Output& output);

}  // namespace perfmill
