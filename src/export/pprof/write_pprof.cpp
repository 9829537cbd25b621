#include <algorithm>
#include <set>

#include "analysis/profile/thread_name.hpp"
#include "export/pprof/schema.hpp"
#include "io/encoder.hpp"
#include "perfmill/pprof.hpp"
#include "stream/pipeline.hpp"

namespace perfmill {
namespace exporting::pprof {
namespace {

bool is_waiting(const Profile::Event& event) {
  return event.is_off_cpu || event.is_wall_clock || event.name == "offcpu-time";
}

/// Which events show where the CPU's time went: the clocks and cycles, or else instructions, or else the first.
std::vector<bool> cpu_events(const std::vector<Profile::Event>& events) {
  const auto may_serve = [](const Profile::Event& event) { return event.samples != 0 && !is_waiting(event); };
  std::vector<bool> chosen;
  for (const Profile::Event& event : events) {
    const bool is_cycles =
        event.name.find("cycles") != std::string::npos && event.name.find("stall") == std::string::npos;
    chosen.push_back(may_serve(event) && (event.counts_nanoseconds || is_cycles));
  }
  if (std::count(chosen.begin(), chosen.end(), true) != 0) return chosen;
  auto found = std::ranges::find_if(
      events, [&](const Profile::Event& event) { return may_serve(event) && event.name.starts_with("instructions"); });
  if (found == events.end()) found = std::ranges::find_if(events, may_serve);
  if (found != events.end()) chosen[found - events.begin()] = true;
  return chosen;
}

class Encoder {
 public:
  explicit Encoder(const Profile& profile)
      : profile_(profile), columns_(profile.events.size()), is_cpu_event_(cpu_events(profile.events)) {
    add_sample_types();
    for (const Profile::Thread& thread : profile.threads) thread_labels_.push_back(labels_of(thread));
    cpu_key_ = strings_.index_of("cpu");
    add_remarks();
    append_code(tables_, profile, strings_);
    tables_ += strings_.encoded();
  }

  /// All but the samples. Joined messages are one message.
  const std::string& tables() const { return tables_; }

  void append_samples(std::string& out, std::span<const Profile::Entry> entries) const {
    Builder<Top> top(out);
    std::vector<std::uint64_t> values(column_count_);
    std::string ids;
    for (const Profile::Entry& entry : entries) {
      Builder<Sample> sample(top, Top::sample);
      // A packed field is its varints, and they are written much faster where there is known to be room.
      const std::span<const Profile::Index> sites = profile_.sites_of(profile_.stacks[entry.stack]);
      ids.resize(std::max(ids.size(), sites.size() * protozero::max_varint_length));
      std::size_t size = 0;
      char* const room = ids.data();
      for (const Profile::Index site : sites) size += protozero::add_varint_to_buffer(room + size, id_of(site));
      sample.add_bytes(Sample::location_id, room, size);

      const std::size_t column = columns_[entry.event];
      values[column] = entry.samples;
      values[column + 1] = entry.period;
      if (has_cpu_samples_) values.back() = is_cpu_event_[entry.event] ? entry.samples : 0;
      sample.add_packed_uint64(Sample::value, values.begin(), values.end());
      values[column] = values[column + 1] = 0;

      for (const std::string& label : thread_labels_[entry.thread]) sample.add_message(Sample::label, label);
      if (entry.cpu != Profile::kNone) sample.add_message(Sample::label, number_label(cpu_key_, entry.cpu));
    }
  }

 private:
  void add_sample_types() {
    Builder<Top> top(tables_);
    const auto add = [&](const std::string& name, std::string_view unit) {
      Builder<ValueType> type(top, Top::sample_type);
      type.add_uint64(ValueType::type, strings_.index_of(name));
      type.add_uint64(ValueType::unit, strings_.index_of(unit));
    };
    std::set<std::string> names;  // pprof tells sample types apart by them.
    for (std::size_t index = 0; index < profile_.events.size(); ++index) {
      const Profile::Event& event = profile_.events[index];
      if (event.samples == 0 && !profile_.entries.empty()) continue;
      std::string name = event.name;
      while (names.contains(name) || names.contains(name + "_samples")) name += "#" + std::to_string(index);
      names.insert({name, name + "_samples"});
      add(name + "_samples", "count");
      add(name, event.counts_nanoseconds ? "nanoseconds" : "count");
      if (column_count_ == 0) top.add_uint64(Top::default_sample_type, strings_.index_of(name));
      columns_[index] = column_count_;
      column_count_ += 2;
    }
    // `go build -pgo` looks for this name and unit.
    has_cpu_samples_ = std::count(is_cpu_event_.begin(), is_cpu_event_.end(), true) != 0 && !names.contains("samples");
    if (!has_cpu_samples_) return;
    add("samples", "count");
    ++column_count_;
  }

  void add_remarks() {
    Builder<Top> top(tables_);
    const TimeRange& time = profile_.time;
    if (time.first && time.last) top.add_uint64(Top::duration_nanos, *time.last - *time.first);
    if (const std::uint64_t lost = profile_.statistics.loss.total; lost != 0) {
      top.add_uint64(Top::comment, strings_.index_of("Records lost while recording: " + std::to_string(lost)));
    }
    if (!profile_.statistics.is_complete) {
      top.add_uint64(Top::comment, strings_.index_of("The recording is unfinished or damaged"));
    }
  }

  std::vector<std::string> labels_of(const Profile::Thread& thread) {
    std::vector<std::string> labels;
    const auto add_text = [&](std::string_view key, const std::string& text) {
      if (text.empty()) return;
      Builder<Label> label(labels.emplace_back());
      label.add_uint64(Label::key, strings_.index_of(key));
      label.add_uint64(Label::str, strings_.index_of(text));
    };
    add_text("thread", analysis::shown_name(thread));
    add_text("process", thread.process_name);
    add_text("host", thread.host);
    if (thread.pid >= 0) labels.push_back(number_label(strings_.index_of("pid"), thread.pid));
    if (thread.tid >= 0) labels.push_back(number_label(strings_.index_of("tid"), thread.tid));
    return labels;
  }

  /// pprof drops a label of 0 unless it has a unit. It takes the key for the unit where there is none.
  static std::string number_label(std::uint64_t key, std::int64_t number) {
    std::string bytes;
    Builder<Label> label(bytes);
    label.add_uint64(Label::key, key);
    number != 0 ? label.add_int64(Label::num, number) : label.add_uint64(Label::num_unit, key);
    return bytes;
  }

  const Profile& profile_;
  StringTable strings_;
  std::string tables_;
  std::vector<std::size_t> columns_;  ///< Of each event's first value.
  std::vector<bool> is_cpu_event_;
  bool has_cpu_samples_ = false;  ///< As the last column.
  std::size_t column_count_ = 0;
  std::vector<std::vector<std::string>> thread_labels_;
  std::uint64_t cpu_key_ = 0;
};

}  // namespace
}  // namespace exporting::pprof

void write_pprof(const Profile& profile, const PprofOptions& options, const Output& output) {
  constexpr std::size_t kEntriesInPiece = 8192;
  struct Piece {
    std::string plain;
    io::GzipPiece gzip;
  };
  const exporting::pprof::Encoder encoder(profile);
  const auto make = [&](std::size_t index, Piece& piece) {
    if (index == 0) {
      piece.gzip.pack(encoder.tables());
      return;
    }
    const auto rest = std::span(profile.entries).subspan((index - 1) * kEntriesInPiece);
    piece.plain.clear();
    encoder.append_samples(piece.plain, rest.first(std::min(kEntriesInPiece, rest.size())));
    piece.gzip.pack(piece.plain);
  };
  io::GzipFrame frame;
  const auto take = [&](const Piece& piece) {
    frame.count(piece.gzip);
    output(piece.gzip.packed);
  };
  output(io::GzipFrame::header());
  const std::size_t pieces = 1 + (profile.entries.size() + kEntriesInPiece - 1) / kEntriesInPiece;
  stream::make_pieces<Piece>(pieces, options.threads, make, take);
  output(frame.trailer());
}

}  // namespace perfmill
