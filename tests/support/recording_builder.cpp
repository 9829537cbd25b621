#include "support/recording_builder.hpp"

#include <zstd.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace perfmill::test {
namespace {

constexpr std::uint64_t kMagic = 0x32454c4946524550;  // "PERFILE2"
constexpr std::size_t kFileHeaderSize = 104;

constexpr std::uint32_t kAttrRecord = 64;
constexpr std::uint32_t kTracingDataRecord = 66;
constexpr std::uint32_t kFinishedRoundRecord = 68;
constexpr std::uint32_t kIdIndexRecord = 69;
constexpr std::uint32_t kFeatureRecord = 80;

constexpr unsigned kTracingDataFeature = 1;
constexpr unsigned kEventDescFeature = 12;
constexpr unsigned kCompressedFeature = 27;

constexpr std::string_view kHeaderPage =
    "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
    "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
    "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
    "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n";

/// As perf does: one stream, which is flushed after each piece and never ended.
std::string compress_piece(ZSTD_CCtx* stream, std::string_view piece) {
  std::string packed(ZSTD_compressBound(piece.size()) + 64, '\0');
  ZSTD_inBuffer in{piece.data(), piece.size(), 0};
  ZSTD_outBuffer out{packed.data(), packed.size(), 0};
  if (ZSTD_compressStream2(stream, &out, &in, ZSTD_e_flush) != 0) throw std::runtime_error("zstd failed");
  return packed.substr(0, out.pos);
}

}  // namespace

RecordingBuilder& RecordingBuilder::event(const EventSpec& event) {
  events_.push_back(event);
  return *this;
}

RecordingBuilder& RecordingBuilder::feature(unsigned id, const Encoder& body) {
  features_[id] = body.data();
  return *this;
}

RecordingBuilder& RecordingBuilder::tracing_data(const std::vector<TracepointSpec>& tracepoints) {
  std::map<std::string, std::vector<std::string>> systems;
  for (const TracepointSpec& tracepoint : tracepoints) systems[tracepoint.system].push_back(tracepoint.format);

  Encoder out = encoder();
  out.bytes("\x17\x08\x44tracing").cstr("0.6").u8(options_.order == std::endian::big ? 1 : 0).u8(8).u32(4096);
  out.cstr("header_page").u64(kHeaderPage.size()).bytes(kHeaderPage).cstr("header_event").u64(0);
  out.u32(0).u32(systems.size());  // No formats of ftrace itself.
  for (const auto& [system, formats] : systems) {
    out.cstr(system).u32(formats.size());
    for (const std::string& format : formats) out.u64(format.size()).bytes(format);
  }
  return feature(kTracingDataFeature, out.u32(0).u32(0).u64(0));  // No kallsyms, printk formats or command lines.
}

RecordingBuilder& RecordingBuilder::sample(std::size_t event, const SampleSpec& sample) {
  return append(true,
                framed(PERF_RECORD_SAMPLE, encode_sample(options_.order, events_.at(event), sample), sample.misc));
}

RecordingBuilder& RecordingBuilder::kernel_record(std::uint32_t type, Encoder body, const TrailerSpec& trailer,
                                                  std::uint16_t misc) {
  body.align().bytes(encode_trailer(options_.order, events_.at(trailer.event), trailer));
  return append(true, framed(type, body.data(), misc));
}

RecordingBuilder& RecordingBuilder::raw_record(std::uint32_t type, const Encoder& body, std::uint16_t misc) {
  return raw_bytes(framed(type, body.data(), misc));
}

RecordingBuilder& RecordingBuilder::raw_bytes(std::string_view bytes) { return append(false, bytes); }

RecordingBuilder& RecordingBuilder::finished_round() { return raw_record(kFinishedRoundRecord, encoder()); }

RecordingBuilder& RecordingBuilder::late_event(const EventSpec& event) { return raw_bytes(framed_attr(event)); }

RecordingBuilder& RecordingBuilder::id_index(const std::vector<IdIndexSpec>& entries) {
  Encoder out = encoder().u64(entries.size());
  for (const IdIndexSpec& entry : entries) out.u64(entry.id).u64(entry.buffer).u64(entry.cpu).u64(entry.tid);
  return raw_record(kIdIndexRecord, out);
}

std::string RecordingBuilder::build() const { return options_.pipe ? build_pipe() : build_file(); }

std::string RecordingBuilder::build_records() const {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> stream(ZSTD_createCCtx(), ZSTD_freeCCtx);
  std::string records;
  for (const Stretch& stretch : stretches_) {
    if (!stretch.is_compressed) {
      records += stretch.bytes;
      continue;
    }
    for (std::size_t at = 0; at < stretch.bytes.size(); at += options_.zstd_piece) {
      records += framed_zstd(compress_piece(stream.get(), stretch.bytes.substr(at, options_.zstd_piece)));
    }
  }
  return records;
}

RecordingBuilder& RecordingBuilder::append(bool from_kernel, std::string_view bytes) {
  const bool is_compressed = from_kernel && options_.zstd != Zstd::none;
  if (stretches_.empty() || stretches_.back().is_compressed != is_compressed) stretches_.push_back({is_compressed, {}});
  stretches_.back().bytes += bytes;
  return *this;
}

std::string RecordingBuilder::framed(std::uint32_t type, std::string_view body, std::uint16_t misc) const {
  const std::size_t size = sizeof(perf_event_header) + body.size();
  if (size > UINT16_MAX) throw std::length_error("a record cannot be that long");
  return encoder().u32(type).u16(misc).u16(size).bytes(body).data();
}

std::string RecordingBuilder::framed_zstd(std::string_view packed) const {
  const auto type = static_cast<std::uint32_t>(options_.zstd);
  if (options_.zstd == Zstd::compressed) return framed(type, packed);
  return framed(type, encoder().u64(packed.size()).bytes(packed).align().data());
}

std::string RecordingBuilder::framed_attr(const EventSpec& event) const {
  const std::string attr = encode_attr(options_.order, event, options_.attr_size);
  return framed(kAttrRecord, encoder().bytes(attr).words(event.ids).data());
}

std::map<unsigned, std::string> RecordingBuilder::all_features() const {
  std::map<unsigned, std::string> features = features_;
  if (std::any_of(events_.begin(), events_.end(), [](const EventSpec& event) { return !event.name.empty(); })) {
    Encoder out = encoder().u32(events_.size()).u32(options_.attr_size);
    for (const EventSpec& event : events_) {
      out.bytes(encode_attr(options_.order, event, options_.attr_size));
      out.u32(event.ids.size()).str(event.name).words(event.ids);
    }
    features.emplace(kEventDescFeature, out.data());
  }
  if (options_.zstd != Zstd::none) {
    features.emplace(kCompressedFeature, encoder().u32(0).u32(1).u32(1).u32(1).u32(528384).data());
  }
  return features;
}

std::string RecordingBuilder::build_file() const {
  Encoder ids = encoder();
  Encoder attrs = encoder();
  for (const EventSpec& event : events_) {
    attrs.bytes(encode_attr(options_.order, event, options_.attr_size));
    attrs.u64(kFileHeaderSize + ids.size()).u64(8 * event.ids.size());
    ids.words(event.ids);
  }
  const std::string records = build_records();
  const std::map<unsigned, std::string> features = all_features();
  const std::size_t attrs_at = kFileHeaderSize + ids.size();
  const std::size_t records_at = attrs_at + attrs.size();
  const std::size_t bodies_at = records_at + records.size() + 16 * features.size();

  std::vector<std::uint64_t> bitmap(4);
  Encoder table = encoder();
  std::string bodies;
  for (const auto& [id, body] : features) {
    bitmap.at(id / 64) |= std::uint64_t{1} << id % 64;
    table.u64(bodies_at + bodies.size()).u64(body.size());
    bodies += body;
  }

  Encoder out = encoder().u64(kMagic).u64(kFileHeaderSize).u64(options_.attr_size + 16);
  out.u64(attrs_at).u64(attrs.size()).u64(records_at).u64(records.size()).zeros(16).words(bitmap);
  return out.bytes(ids.data()).bytes(attrs.data()).bytes(records).bytes(table.data()).bytes(bodies).data();
}

std::string RecordingBuilder::build_pipe() const {
  std::string out = encoder().u64(kMagic).u64(16).data();
  for (const EventSpec& event : events_) out += framed_attr(event);
  for (const auto& [id, body] : all_features()) {
    if (id != kTracingDataFeature) out += framed(kFeatureRecord, encoder().u64(id).bytes(body).data());
  }
  if (features_.contains(kTracingDataFeature)) {
    const std::string blob = encoder().bytes(features_.at(kTracingDataFeature)).align().data();
    out += framed(kTracingDataRecord, encoder().u32(blob.size()).u32(0).data()) + blob;
  }
  return out + build_records();
}

}  // namespace perfmill::test
