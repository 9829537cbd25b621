#pragma once

#include <memory>
#include <vector>

#include "export/ctf/clock.hpp"
#include "export/ctf/raw/record_forms.hpp"
#include "export/ctf/raw/run_placer.hpp"
#include "export/ctf/raw/sample_form.hpp"
#include "perfmill/statistics.hpp"

namespace perfmill::ctf::raw {

/// The events of one batch, in file order.
struct Transcript {
  /// A loss, for its lane's first track.
  struct Gap {
    Lane lane = kNoCpu;
    std::uint64_t origin = 0;  ///< As for Stream.
    std::uint64_t end = 0;
    std::uint64_t count = 0;
  };
  struct Run {
    Track track;
    std::size_t first_event;
    std::optional<Gap> gap;  ///< It goes before the events.
  };

  explicit Transcript(bool swapped) : events(swapped) {}

  /// Fills the room that Transcriber has left behind each event's header. It needs no order, unlike the rest.
  void copy_records(const Batch& batch) const;

  EventBuffer events;
  std::vector<std::size_t> bounds;  ///< As in EventRun.
  std::vector<Run> runs;
};

/// Writes each record's event header, and decides on its class, its stream, and where loss goes.
class Transcriber {
 public:
  Transcriber(std::endian byte_order, const TraceClock& clock);

  /// Batches must come in file order.
  void transcribe(const Batch& batch, Transcript& transcript);
  /// The gaps that only the end of the recording settles.
  std::vector<Transcript::Gap> final_gaps(const Loss& loss) const;

  EventClasses& classes() { return classes_; }
  std::uint64_t samples() const { return samples_; }
  std::uint64_t records() const { return file_ends_.empty() ? 0 : file_ends_.back(); }
  /// As in the trace's header, up to the last file that has records.
  const std::vector<std::uint64_t>& file_ends() const { return file_ends_; }

 private:
  void add(const Record& record, Transcript& transcript);
  SampleForm& form_of(const detail::Layout& layout);

  std::endian byte_order_;
  std::uint64_t latest_stamp_;
  EventClasses classes_;
  RecordForms record_forms_;
  std::vector<std::unique_ptr<SampleForm>> sample_forms_;  ///< By Layout::serial.
  RunPlacer placer_;
  std::uint64_t first_time_ = ~std::uint64_t{0};
  std::uint64_t last_time_ = 0;
  std::uint64_t samples_ = 0;
  std::vector<std::uint64_t> file_ends_;
};

}  // namespace perfmill::ctf::raw
