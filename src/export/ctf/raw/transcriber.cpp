#include "export/ctf/raw/transcriber.hpp"

#include <limits>

#include "export/ctf/loss.hpp"
#include "format/raw_trace/stored_form.hpp"

namespace perfmill::ctf::raw {

using format::raw_trace::Tag;
static_assert(Tag::kOffset == kEventHeaderSize);

void Transcript::copy_records(const Batch& batch) const {
  for (const std::size_t* end = &bounds[1]; const Record& record : batch) {
    std::memcpy(events.data() + *end++ - record.bytes().size(), record.bytes().data(), record.bytes().size());
  }
}

Transcriber::Transcriber(std::endian byte_order, const TraceClock& clock)
    : byte_order_(byte_order), latest_stamp_(clock.latest_stamp()), record_forms_(byte_order, classes_) {}

void Transcriber::transcribe(const Batch& batch, Transcript& transcript) {
  transcript.events.truncate(0);
  transcript.bounds.assign(1, 0);
  transcript.runs.clear();
  for (const Record& record : batch) add(record, transcript);

  const Record& last = batch.records().back();  // In file order, a batch is of one file.
  file_ends_.resize(last.file() + 1, records());
  file_ends_.back() = last.sequence() + 1;
}

[[gnu::always_inline]] inline void Transcriber::add(const Record& record, Transcript& transcript) {
  const bool is_sample = record.is<Sample>();
  const Lane lane = lane_of(record.origin_cpu());
  std::uint64_t stamp = record.time().value_or(0);
  if (stamp > latest_stamp_) stamp = last_time_;
  if (stamp != 0) first_time_ = std::min(first_time_, stamp);
  last_time_ = std::max(last_time_, stamp);

  const Track track = placer_.place(record, lane, stamp);
  if (const std::uint64_t lost = is_sample ? 0 : loss_told_by(record); lost != 0) {
    transcript.runs.push_back({track, transcript.bounds.size() - 1, Transcript::Gap{lane, first_time_, stamp, lost}});
  } else if (transcript.runs.empty() || transcript.runs.back().track != track) {
    transcript.runs.push_back({track, transcript.bounds.size() - 1, std::nullopt});
  }

  const bool swapped = frame_of(record).swapped();
  constexpr std::size_t kMostBefore = Tag::kEnd + std::numeric_limits<decltype(Tag::lengths_size)>::max();
  std::byte* const event = transcript.events.room(kMostBefore + record.bytes().size()).position();
  Encoder out(event + Tag::kEnd, swapped);
  const std::uint32_t id =
      is_sample ? form_of(*frame_of(record).layout).measure(record, out) : record_forms_.measure(record, out);
  Encoder(event, swapped).event_header(id, stamp);
  const unsigned flags =
      (record.was_wrapped() ? Tag::kPacked : 0) | (track.ordinal == Track::kShuffled ? Tag::kShuffled : 0);
  Tag{static_cast<std::uint8_t>(flags), static_cast<std::uint8_t>(out.position() - event - Tag::kEnd),
      record.sequence()}
      .store(event);
  transcript.events.keep(Encoder(out.position() + record.bytes().size(), swapped));
  transcript.bounds.push_back(transcript.events.size());
  samples_ += is_sample ? 1 : 0;
}

inline SampleForm& Transcriber::form_of(const detail::Layout& layout) {
  if (layout.serial >= sample_forms_.size()) sample_forms_.resize(layout.serial + 1);
  std::unique_ptr<SampleForm>& form = sample_forms_[layout.serial];
  if (!form) [[unlikely]] {
    form = std::make_unique<SampleForm>(layout, byte_order_, classes_);
  }
  return *form;
}

std::vector<Transcript::Gap> Transcriber::final_gaps(const Loss& loss) const {
  std::vector<Transcript::Gap> gaps;
  for (const CpuLoss& cpu : loss.cpus) {
    if (cpu.at_end != 0) gaps.push_back({lane_of(cpu.cpu), first_time_, last_time_, cpu.at_end});
  }
  return gaps;
}

}  // namespace perfmill::ctf::raw
