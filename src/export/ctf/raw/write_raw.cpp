#include "export/ctf/raw/write_raw.hpp"

#include <sys/stat.h>

#include "export/ctf/metadata.hpp"
#include "export/ctf/raw/track_set.hpp"
#include "export/ctf/trace_directory.hpp"
#include "format/raw_trace/header.hpp"
#include "format/raw_trace/stored_form.hpp"
#include "perfmill/parallel.hpp"

namespace perfmill::ctf::raw {
namespace {

namespace stored = format::raw_trace;

struct Conversion {
  Conversion(const Recording& recording, const std::string& directory, const TraceClock& clock)
      : swapped(recording.byte_order() != std::endian::native),
        statistics(recording),
        transcriber(recording.byte_order(), clock),
        files(directory),
        tracks(files, swapped) {}

  const bool swapped;
  StatisticsCollector statistics;
  Transcriber transcriber;
  OutputFiles files;
  TrackSet tracks;
};

/// Writing a batch takes about as long as reading and transcribing the next, which another thread does meanwhile.
class Worker : public BatchWorker {
 public:
  explicit Worker(Conversion& conversion) : conversion_(conversion), transcript_(conversion.swapped) {}

  void prepare(const Batch& batch) override {
    conversion_.statistics.add(batch);
    conversion_.transcriber.transcribe(batch, transcript_);
  }
  void work(const Batch& batch) override { transcript_.copy_records(batch); }
  void commit(const Batch& /*batch*/) override { conversion_.tracks.write(transcript_); }

 private:
  Conversion& conversion_;
  Transcript transcript_;
};

/// The fields of stored::Tag.
std::string tag_fields() {
  FieldList context;
  context.add(integer_type(1), "perf_flags");
  context.add(integer_type(1), "perf_lengths_size");
  context.add("integer { size = 48; align = 8; byte_order = le; }", "perf_sequence");
  return context.text();
}

stored::Header header_of(const Recording& recording, const Transcriber& transcriber) {
  stored::Header header{.byte_order = recording.byte_order(),
                        .container = recording.container(),
                        .file_ends = transcriber.file_ends(),
                        .damage = {recording.damage().begin(), recording.damage().end()}};
  header.file_ends.resize(recording.files().size(), transcriber.records());
  if (header.container == Container::pipe) return header;

  header.features = recording.metadata().sections;
  for (const Event& event : recording.events()) {
    stored::Header::StoredEvent& entry = header.events.emplace_back();
    entry.attr.assign(event.attr().bytes().begin(), event.attr().bytes().end());
    for (const Descriptor& descriptor : event.descriptors()) entry.ids.push_back(descriptor.id);
    if (event.has_recorded_name()) entry.name = event.name();
  }
  return header;
}

}  // namespace

CtfSummary write(const Recording& recording, const std::string& directory, const CtfOptions& options,
                 const TraceClock& clock) {
  if (!options.selection.is_everything() || options.symbols) {
    throw Error(ErrorCode::invalid_argument, "a raw trace holds the recording as it is, without selection or symbols");
  }
  if (::mkdir((directory + "/" + stored::kHeaderDirectory).c_str(), 0777) != 0) io::throw_errno("create", directory);

  Conversion conversion(recording, directory, clock);
  auto& [swapped, collector, transcriber, files, tracks] = conversion;
  Reader reader = recording.records(Order::file);
  process_batches(reader, options.threads, [&] { return std::make_unique<Worker>(conversion); });

  Statistics statistics = collector.result();
  for (const Transcript::Gap& gap : transcriber.final_gaps(statistics.loss)) tracks.write(gap);
  tracks.close();
  const std::string metadata =
      metadata_text(recording, clock, transcriber.classes(), tracks.has_cpuless_streams(), tag_fields());
  files.append(files.create(kMetadataName), std::as_bytes(std::span(metadata)));
  files.append(files.create(stored::kHeaderPath), header_of(recording, transcriber).encode());
  files.close();

  return {.samples = transcriber.samples(),
          .other_records = transcriber.records() - transcriber.samples(),
          .discarded = tracks.discarded(),
          .streams = tracks.size(),
          .bytes = files.total_size(),
          .statistics = std::move(statistics)};
}

}  // namespace perfmill::ctf::raw
