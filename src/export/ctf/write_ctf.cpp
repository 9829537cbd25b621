#include "export/ctf/encoded_batch.hpp"
#include "export/ctf/metadata.hpp"
#include "export/ctf/names.hpp"
#include "export/ctf/raw/write_raw.hpp"
#include "export/ctf/trace_directory.hpp"
#include "io/atomic_directory.hpp"
#include "perfmill/ctf.hpp"
#include "rewrite/input_guard.hpp"
#include "samples/sample_pass.hpp"

namespace perfmill {
namespace ctf {
namespace {

/// What the workers share. The prepare step has the router, and the commit step the files and streams.
struct Conversion {
  Conversion(const Recording& recording, const std::string& directory, const CtfOptions& options,
             const stream::Selector& selector, const TraceClock& clock)
      : swapped(recording.byte_order() != std::endian::native),
        router(recording, options, selector, clock, swapped),
        files(directory),
        streams(files, swapped) {
    if (options.symbols) naming.emplace();
  }

  const bool swapped;
  Router router;
  OutputFiles files;
  StreamSet streams;
  std::optional<Naming> naming;
};

class Worker : public SampleWorker {
 public:
  explicit Worker(Conversion& conversion)
      : conversion_(conversion),
        routes_(conversion.swapped),
        namer_(conversion.naming ? std::make_unique<Namer>(*conversion.naming, conversion.swapped) : nullptr),
        encoded_(conversion.swapped, namer_.get()) {}

  void prepare(const SampleBatch& batch) override {
    conversion_.router.route(batch, routes_);
    if (namer_) namer_->start(batch);
  }
  void work(const SampleBatch& /*batch*/) override { encoded_.encode(routes_); }
  void commit(const SampleBatch& /*batch*/) override { encoded_.write(routes_, conversion_.streams); }

 private:
  void forget_sites() override { namer_->forget_sites(); }

  Conversion& conversion_;
  Routes routes_;
  std::unique_ptr<Namer> namer_;
  EncodedBatch encoded_;
};

void check_removal(const std::string& entry, const std::string& directory, bool may_replace) {
  if (!is_part_of_trace(entry)) {
    throw Error(ErrorCode::exists, "will not replace " + directory + ": it holds " +
                                       entry.substr(entry.rfind('/') + 1) + ", which is no part of a CTF trace");
  }
  if (!may_replace) throw Error(ErrorCode::exists, directory + " already holds a trace");
}

/// The loss that only perf's exit totals tell of goes between each CPU's last event and the recording's end.
void add_final_gaps(const Loss& loss, Conversion& conversion) {
  const Router& router = conversion.router;
  if (router.last_time() != 0 && !router.selector().times().contains(router.last_time())) return;
  for (const CpuLoss& cpu : loss.cpus) {
    if (cpu.at_end == 0 || !router.selector().may_concern(cpu.cpu)) continue;
    conversion.streams.main(router.lane_for_loss(lane_of(cpu.cpu)), router.first_time())
        .add_gap(router.last_time(), cpu.at_end);
  }
}

}  // namespace
}  // namespace ctf

CtfSummary write_ctf(const Recording& recording, const std::string& directory, const CtfOptions& options) {
  using namespace ctf;
  const TraceClock clock = options.time_of_day ? TraceClock::time_of_day(recording.metadata()) : TraceClock();
  rewrite::refuse_to_replace(recording, directory);
  io::AtomicDirectory draft(directory, kMetadataName,
                            [&](const std::string& entry) { check_removal(entry, directory, options.replace); });
  if (options.raw) {
    CtfSummary summary = raw::write(recording, draft.path(), options, clock);
    draft.publish();
    return summary;
  }

  detail::SamplePass pass(recording, {.selection = options.selection,
                                      .symbols = options.symbols,
                                      .threads = options.threads,
                                      .follows_threads = options.symbols.has_value(),
                                      .may_forget_sites = true,
                                      .counts_left_out = true});
  Conversion conversion(recording, draft.path(), options, pass.selector(), clock);
  pass.run([&] { return std::make_unique<Worker>(conversion); });

  CtfSummary summary{.samples = conversion.router.samples(), .other_records = conversion.router.other_records()};
  pass.summarize(summary);
  add_final_gaps(summary.statistics.loss, conversion);
  if (conversion.naming) {
    conversion.naming->binaries.write(pass.symbolizer(), conversion.router.first_time(), conversion.router.classes(),
                                      conversion.streams, conversion.swapped);
  }
  conversion.streams.mark_bare_loss(conversion.router.classes());
  conversion.streams.close();
  const std::string metadata =
      metadata_text(recording, clock, conversion.router.classes(), conversion.streams.has_cpuless_streams());
  conversion.files.append(conversion.files.create(kMetadataName), std::as_bytes(std::span(metadata)));
  conversion.files.close();
  draft.publish();

  summary.discarded = conversion.streams.discarded();
  summary.streams = conversion.streams.size();
  summary.bytes = conversion.files.total_size();
  return summary;
}

}  // namespace perfmill
