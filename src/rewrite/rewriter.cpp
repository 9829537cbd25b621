#include "rewrite/rewriter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "format/framing/framing.hpp"
#include "format/records/sample_layout.hpp"
#include "format/writer/sections.hpp"
#include "perfmill/tool_records.hpp"
#include "rewrite/input_guard.hpp"
#include "stream/stored_events.hpp"

namespace perfmill::rewrite {
namespace {

/// Rounds are kept small, as perf holds two of them in memory.
constexpr std::uint64_t kRoundSize = 1 << 20;

Writer open_writer(const Recording& recording, const std::string& path, const WriteOptions& options) {
  refuse_to_overwrite(recording, path);
  return {path, recording.byte_order(), options};
}

bool has_unknown_event(const Record& record) {
  if (!is_kernel_type(record.type()) || record.event() != nullptr) return false;
  return record.type() == RecordType::sample || record.id().value_or(0) != 0;
}

/// perf can tell events apart only if all have their id at the same offset.
bool have_ids_alike(std::span<const Event> events) {
  const auto places = [](const Event& event) {
    const format::Layout layout = format::compile_layout(event.attr(), event.attr().sample_format(), false);
    return std::pair(layout.in_sample(format::Slot::id), layout.in_trailer(format::Slot::id));
  };
  return std::ranges::adjacent_find(events, std::ranges::not_equal_to(), places) == events.end();
}

/// Whether a file's bitmap has a bit for the section, and perf would not refuse the whole file over it.
bool can_be_stored(Feature feature, Bytes body, const Metadata& metadata) {
  using enum Feature;
  if (feature == nr_cpus || feature == cpu_topology || feature == cpu_domain_info) {
    return metadata.cpus_available.has_value();
  }
  const bool is_string = feature >= hostname && feature <= cpuid;
  return is_string ? !body.empty() : static_cast<std::uint32_t>(feature) < 256;
}

}  // namespace

Rewriter::Rewriter(const Recording& recording, const std::string& path, RewriteOptions options)
    : recording_(recording),
      options_(std::move(options)),
      writer_(open_writer(recording, path, options_.write)),
      // A directory's files overlap in time. Without FINISHED_ROUND, perf sorts all records, as for the directory.
      keeps_rounds_(options_.order == Order::file && recording.container() != Container::directory) {
  writer_.set_events(event_entries());
}

void Rewriter::add(const Record& record, Bytes bytes) {
  if (!has_place(record)) return;
  // Older versions of perf left these records unpadded, which newer ones refuse.
  if (record.type() == RecordType::cpu_map || record.type() == RecordType::event_update) {
    writer_.add_record(format::padded_record(bytes, recording_.byte_order()));
  } else {
    writer_.add_record(bytes);
  }
  ++summary_.records;
  summary_.samples += record.type() == RecordType::sample ? 1 : 0;
  if (options_.order == Order::time && (bytes_in_round_ += bytes.size()) >= kRoundSize) {
    writer_.add_record(format::encode_record_header(RecordType::finished_round, 0, recording_.byte_order()));
    bytes_in_round_ = 0;
  }
}

bool Rewriter::has_place(const Record& record) {
  const RecordType type = record.type();
  if (frame_of(record).has(detail::RecordFrame::kDecoded)) return false;  // The trace itself is written.
  if (has_unknown_event(record)) {
    leave_out(to_string(type) + " records of no known event, at which perf would stop");
    has_left_out_loss_ |= type == RecordType::lost || type == RecordType::lost_samples;
    return false;
  }
  const bool is_pipe = recording_.container() == Container::pipe;
  if (is_pipe && type == RecordType::sample && record.event()->descriptor(record.id().value_or(0)) == nullptr) {
    relies_on_sole_event_ = true;
  }
  if (is_kernel_type(type)) return true;
  has_counts_ |= type == RecordType::stat_config;
  if (type == RecordType::finished_round) return keeps_rounds_;
  if (HeaderTracingData::accepts(record)) return false;  // In a file, perf takes it only from the header.
  return !format::is_wrapper(type) && !(is_pipe && absorb_declaration(record));
}

/// Returns whether this pipe-mode record belongs in a file's header rather than among its records.
bool Rewriter::absorb_declaration(const Record& record) {
  using enum RecordType;
  const RecordType type = record.type();
  if (type == header_build_id) build_ids_.insert(build_ids_.end(), record.bytes().begin(), record.bytes().end());
  return (type >= header_attr && type <= header_build_id) || type == header_feature;
}

RewriteSummary Rewriter::finish(const Loss& loss) {
  check_late_events();
  for (const auto& [what, count] : left_out_) note(fmt::format("left out {}: {}", what, count));
  const std::vector<EventEntry> events = event_entries();
  writer_.set_events(events);
  write_features(events);
  write_provenance(loss);
  if (!has_counts_ && !have_ids_alike(stream::stored_events(recording_))) {
    note("perf will refuse the file, as its events have their ids in different places");
  }
  summary_.bytes = writer_.finish();
  return summary_;
}

/// A file declares all events at once, so records that were attributed to a pipe's only event may become ambiguous.
void Rewriter::check_late_events() const {
  if (!relies_on_sole_event_ || stream::stored_events(recording_).size() == 1) return;
  throw Error(ErrorCode::unsupported,
              "the pipe declares more events after samples without an id, so in a file their event could not be told");
}

std::vector<EventEntry> Rewriter::event_entries() const {
  std::vector<EventEntry> entries;
  for (const Event& event : stream::stored_events(recording_)) {
    entries.push_back({options_.adapt_attr ? options_.adapt_attr(event) : event.attr(), {}});
    for (const Descriptor& descriptor : event.descriptors()) entries.back().ids.push_back(descriptor.id);
  }
  return entries;
}

void Rewriter::write_features(const std::vector<EventEntry>& events) {
  const Metadata& metadata = recording_.metadata();
  Sections sections = metadata.sections;
  complete_event_sections(recording_, events, sections, summary_.changes);
  if (!build_ids_.empty()) {
    format::Body& section = sections[Feature::build_id];
    section.insert(section.end(), build_ids_.begin(), build_ids_.end());
  }
  // A pipe does not send the features that are mere flags without a body.
  const auto has_branches = [](const EventEntry& e) { return e.attr.sample_format().has(SampleField::branch_stack); };
  if (std::ranges::any_of(events, has_branches)) sections.try_emplace(Feature::branch_stack);
  if (has_counts_) sections.try_emplace(Feature::stat);
  if (options_.edit_sections) options_.edit_sections(sections);

  std::vector<std::string> left_out;
  for (const auto& [feature, body] : sections) {
    if (can_be_stored(feature, body, metadata) && (!options_.keeps_feature || options_.keeps_feature(feature))) {
      writer_.set_feature(feature, body);
    } else {
      left_out.push_back(to_string(feature));
    }
  }
  if (!left_out.empty()) note(fmt::format("left out metadata that perf could not read: {}", fmt::join(left_out, ", ")));
}

void Rewriter::write_provenance(const Loss& loss) {
  Provenance provenance = recording_.metadata().provenance.value_or(Provenance{});
  if (provenance.doubt.empty()) provenance.doubt = has_left_out_loss_ ? "records of loss were left out" : loss.doubt;
  for (const Damage& damage : recording_.damage()) {
    provenance.notes.push_back(fmt::format("at offset {}, {}", damage.offset, damage.message));
  }
  provenance.notes.insert(provenance.notes.end(), summary_.changes.begin(), summary_.changes.end());
  provenance.notes.insert(provenance.notes.end(), notes_.begin(), notes_.end());
  if (provenance.doubt.empty() && provenance.notes.empty()) return;
  writer_.set_feature(Feature::perfmill_provenance, format::encode_provenance(provenance, recording_.byte_order()));
}

}  // namespace perfmill::rewrite
