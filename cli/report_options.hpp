#pragma once

#include <functional>
#include <optional>

#include "perfmill/report.hpp"
#include "sort_option.hpp"
#include "symbol_options.hpp"

namespace perfmill::cli {

/// The options that `report` and `diff` share.
class ReportFlags {
 public:
  void declare(Options& options, bool offers_cache_lines);
  /// Throws UsageError.
  void check() const;

  /// `usual` are the keys unless `--sort` is given.
  ReportOptions report(const std::vector<ReportKey>& usual) const;
  /// Asks for no more than the report needs.
  ProfileOptions profile(const ReportOptions& report, unsigned threads) const;
  /// With `has_other_limit`, only `--limit` limits the number of rows.
  ReportStyle style(bool has_other_limit = false) const;
  const SortOption& sort() const { return sort_; }
  bool is_quiet() const { return is_quiet_; }
  bool ignores_stacks() const { return ignores_stacks_; }
  bool selects_events() const { return !selection_.events.empty(); }

 private:
  SortOption sort_;
  ReportOptions code_;
  ReportStyle style_;
  std::optional<std::size_t> limit_;
  bool is_json_ = false;
  bool is_csv_ = false;
  bool is_quiet_ = false;
  bool ignores_stacks_ = false;
  bool off_cpu_ = false;
  bool is_without_effect_ = false;
  Selection selection_;
  SymbolFlags symbols_{/*inlines_unless_told=*/false};
};

/// On a terminal the warnings come last, to stay in view. Elsewhere they come first, as `head` ends us in mid-table.
void write_and_warn(const std::function<void()>& write, const std::function<void()>& give_warnings);

}  // namespace perfmill::cli
