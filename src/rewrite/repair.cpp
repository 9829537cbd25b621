#include "perfmill/repair.hpp"

#include <charconv>

#include "rewrite/older_perf.hpp"
#include "rewrite/rewriter.hpp"

namespace perfmill {

PerfVersion PerfVersion::parse(std::string_view text) {
  PerfVersion version;
  const char* const end = text.data() + text.size();
  const auto major = std::from_chars(text.data(), end, version.major);
  if (major.ec == std::errc() && major.ptr != end && *major.ptr == '.') {
    const auto minor = std::from_chars(major.ptr + 1, end, version.minor);
    if (minor.ec == std::errc() && (minor.ptr == end || *minor.ptr == '.')) return version;
  }
  throw Error(ErrorCode::invalid_argument, "'" + std::string(text) + "' is not a version of perf, such as 6.1");
}

RewriteSummary repair(const Recording& recording, const std::string& path, const RepairOptions& options) {
  ReadOptions reading{.order = Order::file};
  rewrite::RewriteOptions rewriting{.write = options.write};
  std::optional<rewrite::OlderPerf> older;
  if (options.for_perf) {
    reading = older.emplace(*options.for_perf, recording).read_options();
    rewriting.order = reading.order;
    rewriting.adapt_attr = [&older](const Event& event) { return older->adapt(event); };
    rewriting.keeps_feature = [&older](Feature feature) { return older->knows(feature); };
  }

  rewrite::Rewriter rewriter(recording, path, rewriting);
  StatisticsCollector statistics(recording);
  Reader reader = recording.records(reading);
  for (Batch batch; reader.next(batch);) {
    statistics.add(batch);
    for (const Record& record : batch) {
      if (older) {
        older->pass_on(record, rewriter);
      } else {
        rewriter.add(record);
      }
    }
  }
  return rewriter.finish(statistics.result().loss);
}

}  // namespace perfmill
