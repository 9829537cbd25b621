#include "export/ctf/raw/write_raw.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <utility>

#include "export/ctf/loss.hpp"
#include "export/ctf/metadata.hpp"
#include "export/ctf/raw/transcriber.hpp"
#include "export/ctf/stream_set.hpp"
#include "export/ctf/trace_directory.hpp"
#include "export/ctf/tsdl.hpp"
#include "format/raw_trace/header.hpp"
#include "format/raw_trace/stored_form.hpp"
#include "stream/pipeline.hpp"
#include "stream/stored_events.hpp"

namespace perfmill::ctf::raw {
namespace {

/// The event has the form of a stored record, but no place in the recording, so opening the trace passes over it.
void append_loss_event(Stream& stream, std::uint64_t stamp, EventClasses& classes, bool swapped) {
  using format::raw_trace::Tag;
  constexpr std::uint16_t kRecordSize = 16;
  FieldList fields;
  fields.add(integer_type(4), "perf_type");
  fields.add(integer_type(2, Notation::hex), "perf_misc");
  fields.add(integer_type(2), "perf_size");
  fields.add(integer_type(8), "count");

  std::array<std::byte, Tag::kEnd + kRecordSize> event{};
  Encoder(event.data(), swapped).event_header(classes.id_of({kLossEventName, fields.text()}), stamp);
  Tag{.sequence = Tag::kNoSequence}.store(event.data());
  Encoder out(&event[Tag::kEnd], swapped);
  out.put(std::uint32_t{0});
  out.put(std::uint16_t{0});
  out.put(kRecordSize);
  out.put(stream.discarded());
  stream.append({event.data(), std::array<std::size_t, 2>{0, event.size()}});
}

/// All streams of a raw trace.
class TrackSet {
 public:
  TrackSet(OutputFiles& files, bool swapped) : files_(&files), swapped_(swapped), shuffled_(files, swapped) {}

  void write(const Transcript& transcript);
  void write(const Transcript::Gap& gap);
  /// Adds a class to `classes` if a stream has loss but no events.
  void close(EventClasses& classes);

  std::uint64_t size() const { return streams_.size() + shuffled_.size(); }
  std::uint64_t discarded() const;
  bool has_cpuless_streams() const { return !streams_.empty() && streams_.begin()->first.first == kNoCpu; }

 private:
  Stream& stream_of(Track track, std::uint64_t origin);

  OutputFiles* files_;
  bool swapped_;
  std::map<std::pair<Lane, std::uint32_t>, Stream> streams_;
  StreamSet shuffled_;
};

void TrackSet::write(const Transcript& transcript) {
  const std::span runs(transcript.runs);
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const auto& [track, first, gap] = runs[index];
    if (gap) write(*gap);
    const std::size_t end = index + 1 < runs.size() ? runs[index + 1].first_event : transcript.bounds.size() - 1;
    const auto bounds = std::span(transcript.bounds).subspan(first, end - first + 1);
    if (track.ordinal != Track::kShuffled) {
      stream_of(track, 0).append({transcript.events.data(), bounds});
      continue;
    }
    for (std::size_t event = 1; event < bounds.size(); ++event) {
      shuffled_.add_late(track.lane, transcript.events.slice(bounds[event - 1], bounds[event]));
    }
  }
}

void TrackSet::write(const Transcript::Gap& gap) { stream_of({gap.lane, 0}, gap.origin).add_gap(gap.end, gap.count); }

void TrackSet::close(EventClasses& classes) {
  shuffled_.close();
  for (auto& [track, stream] : streams_) {
    if (const auto stamp = stream.missing_event()) append_loss_event(stream, *stamp, classes, swapped_);
    stream.close_packets();
  }
}

std::uint64_t TrackSet::discarded() const {
  std::uint64_t sum = 0;
  for (const auto& [track, stream] : streams_) sum += std::min(stream.discarded(), ~sum);
  return sum;
}

Stream& TrackSet::stream_of(Track track, std::uint64_t origin) {
  const std::pair key(track.lane, track.ordinal);
  if (const auto known = streams_.find(key); known != streams_.end()) return known->second;
  std::string name = stream_name(cpu_of(track.lane), 0);
  if (track.ordinal != 0) name += "_run" + std::to_string(track.ordinal);
  return streams_.try_emplace(key, *files_, name, cpu_of(track.lane), swapped_, origin).first->second;
}

namespace stored = format::raw_trace;

/// Reading, transcribing and writing each need the batches in order, and take about equally long, so each is a step
/// that runs beside the other two.
void convert(const Recording& recording, unsigned threads, StatisticsCollector& statistics, Transcriber& transcriber,
             TrackSet& tracks) {
  struct alignas(128) Job {
    Batch batch;
    Transcript transcript;
  };
  std::vector<Job> jobs;
  std::generate_n(std::back_inserter(jobs), stream::thread_count(threads), [&] {
    return Job{{}, Transcript(recording.byte_order() != std::endian::native)};
  });
  Reader reader = recording.records(Order::file);
  const auto take = [&](std::size_t thread) {
    if (!reader.next(jobs[thread].batch)) return false;
    statistics.add(jobs[thread].batch);
    return true;
  };
  stream::run_pipeline(
      jobs.size(),
      {.take = take,
       .work = [&](std::size_t thread) { jobs[thread].transcript.copy_records(jobs[thread].batch); },
       .commit = [&](std::size_t thread) { tracks.write(jobs[thread].transcript); },
       .follow = [&](std::size_t thread) { transcriber.transcribe(jobs[thread].batch, jobs[thread].transcript); }});
}

/// The fields of stored::Tag.
std::string tag_fields() {
  FieldList context;
  context.add(integer_type(1), "perf_flags");
  context.add(integer_type(1), "perf_lengths_size");
  // babeltrace 1.5 aborts on an integer of this size that is declared as aligned to bytes.
  context.add(bits_type(48), "perf_sequence");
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
  for (const Event& event : stream::stored_events(recording)) {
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

  StatisticsCollector collector(recording);
  Transcriber transcriber(recording.byte_order(), clock);
  OutputFiles files(directory);
  TrackSet tracks(files, recording.byte_order() != std::endian::native);
  convert(recording, options.threads, collector, transcriber, tracks);

  Statistics statistics = collector.result();
  for (const Transcript::Gap& gap : transcriber.final_gaps(statistics.loss)) tracks.write(gap);
  tracks.close(transcriber.classes());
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
