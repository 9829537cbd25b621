#include "perfmill/writer.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "format/framing/file_header.hpp"
#include "format/writer/byte_builder.hpp"
#include "format/writer/record_sink.hpp"
#include "io/atomic_file.hpp"

namespace perfmill {
namespace {

using format::Body;
using format::ByteBuilder;

constexpr std::uint64_t kMagic = 0x32454c4946524550;  // PERFILE2, if stored little-endian.
constexpr std::size_t kPlaceSize = 16;
constexpr std::uint32_t kFeatureBits = 256;

struct Place {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  std::uint64_t end() const { return offset + size; }
};

bool is_same(const EventEntry& one, const EventEntry& other) {
  return one.ids == other.ids && std::ranges::equal(one.attr.bytes(), other.attr.bytes());
}

}  // namespace

/// The file is: header, ids, table of events, records, table of features, features.
class Writer::State {
 public:
  State(const std::string& path, std::endian order, const WriteOptions& options)
      : order_(order),
        cancel_(options.cancel),
        file_(path, options.replace, options.temp_directory),
        records_(file_.draft(), order, options) {}

  void set_events(std::vector<EventEntry> events) {
    if (std::ranges::any_of(events, [&](const EventEntry& event) { return event.attr.byte_order() != order_; })) {
      throw Error(ErrorCode::invalid_argument, "an attr is not in the byte order of the file");
    }
    if (!std::ranges::equal(events, events_, is_same)) event_table_.reset();
    events_ = std::move(events);
  }

  void set_feature(Feature feature, Bytes body) {
    if (static_cast<std::uint32_t>(feature) >= kFeatureBits) {
      throw Error(ErrorCode::invalid_argument, "a file has no room for the feature " + to_string(feature));
    }
    features_[feature].assign(body.begin(), body.end());
  }

  void add_record(Bytes record) {
    if (data_.offset == 0) {
      event_table_ = write_events(format::kFileHeaderSize);
      data_.offset = event_table_->end();
      records_.start_at(data_.offset);
    }
    records_.add(record);
  }

  std::uint64_t finish() {
    // perf takes a file without any record for an unfinished one.
    if (data_.offset == 0) add_record(format::encode_record_header(RecordType::finished_round, 0, order_));
    data_.size = records_.finish() - data_.offset;
    set_own_features();
    std::uint64_t size = write_features();
    if (!event_table_) {
      event_table_ = write_events(size);
      size = event_table_->end();
    }
    write_header(*event_table_);
    file_.publish(cancel_);
    return size;
  }

 private:
  Place write_events(std::uint64_t offset) const {
    const std::size_t attr_size = format::common_attr_size(events_);
    ByteBuilder ids(order_);
    ByteBuilder table(order_);
    for (const EventEntry& event : events_) {
      table.bytes(format::resized(event.attr, attr_size).bytes()).u64(offset + ids.size()).u64(8 * event.ids.size());
      for (const std::uint64_t id : event.ids) ids.u64(id);
    }
    const Place place{offset + ids.size(), table.size()};
    file_.draft().write_at(offset, ids.bytes(table.take()).take());
    return place;
  }

  void set_own_features() {
    features_.erase(Feature::dir_format);
    features_.erase(Feature::compressed);
    if (const auto compression = records_.compression()) {
      features_[Feature::compressed] = format::encode_compression(*compression, order_);
    }
    if (features_.contains(Feature::auxtrace) || !records_.auxtrace_index().empty()) {
      Body& index = features_[Feature::auxtrace];
      const bool is_simpleperfs = !index.empty() && index.size() % kPlaceSize == 0;
      index = format::encode_auxtrace_index(records_.auxtrace_index(), !is_simpleperfs, order_);
    }
    // A little-endian perf finds out by this bit how to read the bitmap, so there is a nameless host if need be.
    if (order_ == std::endian::big) features_.try_emplace(Feature::hostname, ByteBuilder(order_).string("").take());
  }

  std::uint64_t write_features() const {
    std::uint64_t offset = data_.end() + kPlaceSize * features_.size();
    ByteBuilder table(order_);
    for (const auto& [feature, body] : features_) {
      table.u64(offset).u64(body.size());
      file_.draft().write_at(offset, body);
      offset += body.size();
    }
    file_.draft().write_at(data_.end(), table.take());
    return offset;
  }

  void write_header(Place event_table) const {
    std::array<std::uint64_t, kFeatureBits / 64> bitmap{};
    for (const auto& section : features_) {
      const auto bit = static_cast<std::uint32_t>(section.first);
      bitmap[bit / 64] |= std::uint64_t{1} << (bit % 64);
    }
    ByteBuilder header(order_);
    header.u64(kMagic).u64(format::kFileHeaderSize).u64(format::common_attr_size(events_) + kPlaceSize);
    for (const Place place : {event_table, data_, Place{}}) header.u64(place.offset).u64(place.size);
    for (const std::uint64_t word : bitmap) header.u64(word);
    file_.draft().write_at(0, header.take());
  }

  std::endian order_;
  const std::atomic<bool>* cancel_;
  io::AtomicFile file_;
  format::RecordSink records_;
  std::vector<EventEntry> events_;
  std::map<Feature, Body> features_;
  std::optional<Place> event_table_;  ///< Empty while the file does not have the present events.
  Place data_;
};

Writer::Writer(const std::string& path, std::endian byte_order, const WriteOptions& options)
    : state_(std::make_unique<State>(path, byte_order, options)) {}
Writer::Writer(Writer&&) noexcept = default;
Writer& Writer::operator=(Writer&&) noexcept = default;
Writer::~Writer() = default;

/// A step that throws takes the state with it, so that a file with a hole can never be finished.
template <class Step>
void Writer::advance(Step step) {
  if (!state_) throw Error(ErrorCode::invalid_argument, "the writer has finished, or has failed");
  std::unique_ptr<State> state = std::move(state_);
  step(*state);
  state_ = std::move(state);
}

void Writer::set_events(std::vector<EventEntry> events) {
  advance([&](State& state) { state.set_events(std::move(events)); });
}

void Writer::set_feature(Feature feature, Bytes body) {
  advance([&](State& state) { state.set_feature(feature, body); });
}

void Writer::add_record(Bytes record) {
  advance([&](State& state) { state.add_record(record); });
}

std::uint64_t Writer::finish() {
  std::uint64_t size = 0;
  advance([&](State& state) { size = state.finish(); });
  state_.reset();
  return size;
}

}  // namespace perfmill
