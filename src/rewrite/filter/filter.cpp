#include "perfmill/filter.hpp"

#include "rewrite/filter/cut.hpp"

namespace perfmill {

FilterSummary filter(const Recording& recording, const std::string& path, const FilterOptions& options) {
  if (!recording.can_be_reread()) {
    throw Error(ErrorCode::unsupported, "filtering takes two passes, and the recording comes from a pipe");
  }
  std::optional<rewrite::Cut> cut;
  // It comes before the first pass, so that a bad path fails at once.
  rewrite::Rewriter rewriter(
      recording, path,
      {.write = options.write, .edit_sections = [&cut](rewrite::Sections& sections) { cut->prune(sections); }});
  cut.emplace(recording, options.selection);

  StatisticsCollector statistics(recording);
  Reader reader = recording.records(Order::file);
  for (Batch batch; reader.next(batch);) {
    statistics.add(batch);
    for (const Record& record : batch) {
      if (const Bytes kept = cut->keep(record); !kept.empty()) rewriter.add(record, kept);
    }
  }
  rewriter.remember(cut->note());
  const rewrite::Dependencies& dependencies = cut->dependencies();
  return {.written = rewriter.finish(cut->qualified(statistics.result().loss)),
          .samples_read = cut->samples_read(),
          .threads = dependencies.lineage().sampled_threads(),
          .ancestors = dependencies.lineage().other_needed_threads(),
          .lost = dependencies.loss().total()};
}

}  // namespace perfmill
