#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "export/latency/forms.hpp"
#include "export/report/readable.hpp"

namespace perfmill::exporting::latency {
namespace {

using base::counted;

std::string duration_of(std::uint64_t nanoseconds) {
  return exporting::report::amount(static_cast<double>(nanoseconds), {.counts_nanoseconds = true});
}

std::string thread_of(const LatencyThread& thread) {
  std::string text = thread.comm;
  const std::int32_t id = thread.tid != -1 ? thread.tid : thread.pid;
  if (id != -1) text += (text.empty() ? "" : " ") + std::to_string(id);
  return text + (thread.host.empty() || id == -1 ? "" : '@' + thread.host);
}

std::string errors_of(const LatencyRow& row) {
  std::string text;
  for (const auto& [name, count] : row.errors) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, name);
  return text;
}

/// What holds threads up comes first, and each part is short, so that the first screen has rows and spans.
class LatencyText {
 public:
  LatencyText(const LatencyReport& report, const ReportStyle& style, bool histograms)
      : report_(report), limit_(style.limit), histograms_(histograms) {
    if (style.full_names) return;
    std::vector<std::string_view> all;
    const auto add = [&all](const auto& item) {
      all.push_back(item.name);
      all.insert(all.end(), item.thread.stack.begin(), item.thread.stack.end());
    };
    std::ranges::for_each(report.rows, add);
    for (const LongSpan& span : report.longest) {
      add(span);
      if (span.waker) all.insert(all.end(), span.waker->stack.begin(), span.waker->stack.end());
    }
    names_ = analysis::ShortNames(all);
  }

  std::string text() && {
    const std::span<const LatencyRow> rows = report_.rows;
    const auto busy_rows = rows.first(std::ranges::count(rows, false, &LatencyRow::is_idle));
    const std::span<const LongSpan> spans = report_.longest;
    const auto busy_spans = spans.first(std::ranges::count(spans, false, &LongSpan::is_idle));
    const std::span<const LatencyRow> addresses = report_.addresses;
    const std::size_t few = limit_ != 0 ? std::max<std::size_t>(limit_ / 3, 1) : 0;
    if (rows.empty()) out_ += "No span was measured.\n";
    add_table("", busy_rows, limit_);
    add_spans("Longest", busy_spans);
    add_table("Waits by address", addresses.first(std::ranges::count(addresses, false, &LatencyRow::is_idle)), few);
    add_table("Idle: waiting for work, or for time to pass", rows.subspan(busy_rows.size()),
              busy_rows.empty() ? limit_ : few);
    const std::span<const LongSpan> idle_spans = spans.subspan(busy_spans.size());
    add_spans("Longest idle",
              few != 0 && few < idle_spans.size() && !busy_spans.empty() ? idle_spans.first(1) : idle_spans);
    add_unmeasured();
    return std::move(out_);
  }

 private:
  void begin_part(std::string_view heading) {
    if (!out_.empty()) out_ += '\n';
    if (!heading.empty()) out_.append(heading) += '\n';
  }

  std::string name_of_item(const auto& item) const {
    std::string text(names_(item.name));
    if (!item.detail.empty()) text += text.empty() ? item.detail : " (" + item.detail + ')';
    if (item.address) text += fmt::format("{}{:#x}", text.empty() ? "" : " ", *item.address);
    return text;
  }

  /// From the program's own frame outward.
  std::string callers_of(const LatencyThread& thread, std::size_t most) const {
    const std::span<const std::string> frames =
        std::span(thread.stack).subspan(std::min(thread.own_frame, thread.stack.size()));
    std::string text;
    for (const std::string& function : frames.first(std::min(frames.size(), most))) {
      text.append(text.empty() ? "" : " < ").append(names_(function));
    }
    return printable(text) + (frames.size() > most ? " < ..." : "");
  }

  void add_table(std::string_view heading, std::span<const LatencyRow> all, std::size_t limit) {
    if (all.empty()) return;
    const std::span<const LatencyRow> rows = limit != 0 && limit < all.size() ? all.first(limit) : all;
    TextTable table({{"Kind"},
                     {"Count", true},
                     {"Total", true},
                     {"p50", true},
                     {"p99", true},
                     {"Max", true},
                     {"Name"},
                     {"Thread"},
                     {"Errors"}});
    for (const LatencyRow& row : rows) {
      const auto of_spans = [&row](std::uint64_t value) { return row.count != 0 ? duration_of(value) : ""; };
      table.add_row({std::string(name_of(row.kind)), std::to_string(row.count) + (row.summed_ns != 0 ? "+" : ""),
                     duration_of(row.total_ns), of_spans(row.p50_ns), of_spans(row.p99_ns), of_spans(row.max_ns),
                     name_of_item(row), thread_of(row.thread), errors_of(row)});
    }
    begin_part(heading);
    table.append_to(out_, [&](std::size_t index) {
      if (!rows[index].thread.stack.empty()) out_ += "    in " + callers_of(rows[index].thread, ~std::size_t{0}) + '\n';
      if (histograms_) add_histogram(rows[index]);
    });
    std::uint64_t rest = 0;
    for (const LatencyRow& row : all.subspan(rows.size())) rest += row.total_ns;
    exporting::report::append_left_out(all.size() - rows.size(), duration_of(rest), {}, out_);
  }

  void add_histogram(const LatencyRow& row) {
    constexpr std::uint64_t kWidestBar = 40;
    if (row.histogram.empty()) return;
    std::uint64_t most = 0;
    for (const auto& [from, count] : row.histogram) most = std::max(most, count);
    for (std::uint64_t from = row.histogram.begin()->first;; from = std::max<std::uint64_t>(2 * from, 1)) {
      const auto bucket = row.histogram.find(from);
      const std::uint64_t count = bucket != row.histogram.end() ? bucket->second : 0;
      out_ += fmt::format("    from {:>9}  {:>8}{}{}\n", duration_of(from), count, count != 0 ? "  " : "",
                          std::string((count * kWidestBar + most - 1) / most, '#'));
      if (from == row.histogram.rbegin()->first) break;
    }
    out_ += '\n';
  }

  void add_spans(std::string_view heading, std::span<const LongSpan> spans) {
    constexpr std::size_t kMostCallers = 4;
    if (spans.empty()) return;
    TextTable table({{"Time", true}, {"Kind"}, {"At", true}, {"Thread"}, {"State"}, {"Name"}, {"Error"}, {"File"}});
    for (const LongSpan& span : spans) {
      table.add_row({duration_of(span.duration_ns), std::string(name_of(span.kind)),
                     fmt::format("{}.{:06}", span.begin_ns / 1'000'000'000, span.begin_ns % 1'000'000'000 / 1000),
                     thread_of(span.thread), span.state, name_of_item(span), span.error, span.file});
    }
    begin_part(heading);
    table.append_to(out_, [&](std::size_t index) {
      const LongSpan& span = spans[index];
      if (!span.thread.stack.empty()) out_ += "    in " + callers_of(span.thread, kMostCallers) + '\n';
      if (!span.waker) return;
      out_ += "    woken by " + (span.waker->tid != -1 ? printable(thread_of(*span.waker)) : "an interrupt");
      out_ += span.waker->stack.empty() || span.waker->tid == -1
                  ? "\n"
                  : " in " + callers_of(*span.waker, kMostCallers) + '\n';
    });
  }

  void add_unmeasured() {
    constexpr std::array kReasons{"without a recorded begin", "without a recorded end", "across lost records",
                                  "across an exit, an exec or a reused id",
                                  "of an event that skips hits (record with -c 1)"};
    if (report_.unmeasured.empty() && report_.blocked_without_waker == 0) return;
    begin_part("");
    for (const auto& [cause, count] : report_.unmeasured) {
      out_ += fmt::format("Not measured: {} {}.\n", counted(count, std::string(name_of(cause.first)) + " span"),
                          kReasons.at(static_cast<std::size_t>(cause.second)));
    }
    if (report_.blocked_without_waker == 0) return;
    out_ += fmt::format("No wake-up is recorded for {}; there, any wait for a CPU counts as blocked.\n",
                        counted(report_.blocked_without_waker, "blocked span"));
  }

  const LatencyReport& report_;
  const std::size_t limit_;
  const bool histograms_;
  analysis::ShortNames names_;
  std::string out_;
};

}  // namespace

std::string readable_form(const LatencyReport& report, const ReportStyle& style, bool histograms) {
  return LatencyText(report, style, histograms).text();
}

}  // namespace perfmill::exporting::latency
