#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "export/report/readable.hpp"

namespace perfmill {
namespace exporting::report {
namespace {

bool exceeds_noise(const Diff::Row& row) {
  return row.self.exceeds_noise() || (row.total && row.total->exceeds_noise());
}

class DiffView {
 public:
  DiffView(const Diff& /*diff*/, const Diff::Section& section, const Labels& labels)
      : labels_(labels), style_(labels.style()), event_(section.event), whole_(section.whole), rows_(section.rows) {}

  void describe_section(FieldSink& sink) const {
    sink.text("name", event_.name);
    sink.boolean("counts_nanoseconds", event_.counts_nanoseconds);
    describe_change(sink, "", whole_);
  }

  void describe_row(FieldSink& sink, const Diff::Row& row) const {
    labels_.describe(sink, row.label);
    describe_change(sink, "self_", row.self);
    describe_change(sink, "total_", row.total);
  }

  std::vector<const Diff::Row*> shown() const { return first_of(rows_); }

  void append_text(std::string& out, bool is_markdown = false) const {
    const std::string name = printable(event_.name);
    out += remark(fmt::format("{}: {} in {}, then {} in {}: {}{}", is_markdown ? markdown_code(name) : name,
                              amount_of(whole_.before), counted(whole_.before.samples, "sample"),
                              amount_of(whole_.after), counted(whole_.after.samples, "sample"), ratio_of(whole_),
                              whole_.exceeds_noise() ? "" : ", which is within noise"),
                  style_);
    LabelledTable table({{"Self change", true},
                         {"Noise", true},
                         {"", true},
                         {"Before", true},
                         {"After", true},
                         {"Share", true},
                         {"Total change", true}},
                        labels_);
    const std::span changed = rows_.first(std::ranges::count_if(rows_, exceeds_noise));
    const std::vector<const Diff::Row*> listed = first_of(style_.limit != 0 ? changed : rows_);
    for (const Diff::Row* const each : listed) {
      const Diff::Row& row = *each;
      table.add_row({change_of(row.self), amount(row.self.noise, event_),
                     row.self.exceeds_noise() ? ratio_of(row.self) : "", amount_of(row.self.before),
                     amount_of(row.self.after), points_of(row.self), row.total ? change_of(*row.total) : ""},
                    row.label);
    }
    if (is_markdown) {
      out += '\n';
      table.append_markdown(out);
      if (!listed.empty()) out += '\n';
    } else {
      table.append_to(out);
    }
    if (changed.empty()) out += remark("No row changed by more than the noise of sampling.", style_);
    const std::size_t hidden_changes = changed.size() - std::min(changed.size(), listed.size());
    append_left_out(
        rows_.size() - listed.size(),
        hidden_changes != 0 ? counted(hidden_changes, "change") + " beyond noise" : "no change beyond noise", style_,
        out);
  }

 private:
  std::vector<const Diff::Row*> first_of(std::span<const Diff::Row> rows) const {
    return shown_rows(rows, style_, [](const Diff::Row& /*row*/) { return 1.0; });
  }

  void describe_change(FieldSink& sink, const std::string& prefix, const std::optional<CostChange>& cost) const {
    describe_cost(sink, prefix + "before", cost ? std::optional(cost->before) : std::nullopt, whole_.before.period);
    describe_cost(sink, prefix + "after", cost ? std::optional(cost->after) : std::nullopt, whole_.after.period);
    if (!cost) {
      for (const char* const name : {"change", "noise", "exceeds_noise"}) sink.unknown(prefix + name);
      return;
    }
    sink.real(prefix + "change", cost->change());
    sink.real(prefix + "noise", std::round(cost->noise));
    sink.boolean(prefix + "exceeds_noise", cost->exceeds_noise());
  }

  std::string amount_of(const Cost& cost) const { return amount(static_cast<double>(cost.period), event_); }

  /// One that is within noise has a tilde.
  std::string change_of(const CostChange& cost) const {
    if (cost.change() == 0) return "0";
    return fmt::format("{}{}{}", cost.exceeds_noise() ? "" : "~", cost.change() > 0 ? "+" : "",
                       amount(cost.change(), event_));
  }

  static std::string ratio_of(const CostChange& cost) {
    if (cost.before.period == 0) return cost.after.period != 0 ? "new" : "no change";
    return fmt::format("{:+.1f}%", 100 * cost.change() / static_cast<double>(cost.before.period));
  }

  std::string points_of(const CostChange& cost) const {
    const double change =
        share(cost.after.period, whole_.after.period) - share(cost.before.period, whole_.before.period);
    return std::isfinite(change) ? fmt::format("{:+.2f} pt", 100 * change) : "";
  }

  const Labels& labels_;
  const ReportStyle& style_;
  const Profile::Event& event_;
  const CostChange& whole_;
  std::span<const Diff::Row> rows_;
};

std::string runs_of(const Diff& diff) {
  if (diff.runs_before + diff.runs_after <= 2) return {};
  return fmt::format("Means of {} before and {} after.\n\n", counted(diff.runs_before, "run"), diff.runs_after);
}

std::string name_of_row(const Labels& labels, const ReportLabel& label) {
  const std::span keys = labels.keys();
  const bool has_symbol = std::ranges::count(keys, ReportKey::symbol) != 0;
  std::string name;
  for (const ReportKey key : keys) {
    if (key == ReportKey::dso && has_symbol) continue;
    name += (name.empty() ? "" : " ") + (key == ReportKey::symbol ? labels.function(label) : labels.cell(key, label));
  }
  return name;
}

/// `quote` marks a text of the recordings.
std::string verdict_of(const Diff& diff, const Labels& labels, double threshold,
                       std::string (*quote)(const std::string&)) {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::string> slower;
  for (const Diff::Section& section : diff.sections) {
    if (section.whole.is_regression(threshold)) slower.push_back("all of " + quote(printable(section.event.name)));
    for (const Diff::Row& row : section.rows) {
      if (row.self.is_regression(threshold)) slower.push_back(quote(printable(name_of_row(labels, row.label))));
    }
  }
  std::string text =
      fmt::format("{} slower beyond noise and {:g}%",
                  slower.empty() ? "Passed, as nothing got" : "Failed, as something got", 100 * threshold);
  for (std::size_t index = 0; index < std::min(slower.size(), kMostNamed); ++index)
    text += (index == 0 ? ": " : ", ") + slower[index];
  return text + (slower.size() > kMostNamed ? fmt::format(" and {} more.", slower.size() - kMostNamed) : ".");
}

void describe_pairing(FieldSink& sink, const Diff& diff) {
  put_list(sink, "only_before", diff.only_before);
  put_list(sink, "only_after", diff.only_after);
  put_list(sink, "unnamed", diff.unnamed);
  put_objects(sink, "renamed", diff.renamed, [&](const auto& names) {
    const auto& [before, after] = names;
    sink.text("before", before);
    sink.text("after", after);
  });
}

}  // namespace
}  // namespace exporting::report

void write_report(const Diff& diff, const ReportStyle& style, const Output& output) {
  namespace report = exporting::report;
  const bool is_readable = style.format == ReportFormat::readable;
  if (const std::string runs = report::runs_of(diff); is_readable && style.headings && !runs.empty()) output(runs);
  report::write_as<report::DiffView>(diff, style, output, [&](exporting::FieldSink& sink) {
    report::describe_pairing(sink, diff);
    sink.number("runs_before", diff.runs_before);
    sink.number("runs_after", diff.runs_after);
    if (style.threshold) sink.boolean("regression", has_regression(diff, *style.threshold));
  });
  const auto as_it_is = [](const std::string& text) { return text; };
  if (is_readable && style.threshold)
    output('\n' + report::verdict_of(diff, {diff, style}, *style.threshold, as_it_is) + '\n');
}

void write_markdown(const Diff& diff, const ReportStyle& style, const Output& output) {
  namespace report = exporting::report;
  const ReportStyle readable{.limit = style.limit, .full_names = style.full_names, .full_paths = style.full_paths};
  const report::Labels labels(diff, readable);
  std::string out = style.threshold
                        ? "**" + report::verdict_of(diff, labels, *style.threshold, exporting::markdown_code) + "**\n\n"
                        : "";
  out += report::runs_of(diff);
  for (const Diff::Section& section : diff.sections) {
    if (&section != diff.sections.data()) out += '\n';
    report::DiffView(diff, section, labels).append_text(out, /*is_markdown=*/true);
  }
  output(out);
}

}  // namespace perfmill
