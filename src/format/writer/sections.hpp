#pragma once

#include <span>
#include <string>
#include <vector>

#include "perfmill/metadata.hpp"
#include "perfmill/sample.hpp"
#include "perfmill/writer.hpp"

// Makes the bodies of feature sections, and the other parts of a file that describe its records.
namespace perfmill::format {

using Body = std::vector<std::byte>;

/// Cut or padded with zeros, and with its size member set.
Attr resized(const Attr& attr, std::size_t size);
Attr without(const Attr& attr, AttrFlag flag);
Attr without(const Attr& attr, SampleField field);
/// A file has one size for all attrs.
std::size_t common_attr_size(std::span<const EventEntry> events);

/// `names` has one for each event.
Body encode_event_descriptions(std::span<const EventEntry> events, std::span<const std::string> names,
                               std::endian order);
Body encode_compression(const Compression& compression, std::endian order);
Body encode_auxtrace_index(std::span<const AuxtraceIndexEntry> index, bool with_count, std::endian order);
Body encode_provenance(const Provenance& provenance, std::endian order);
Body encode_tracing_data(const TracingData& data, std::endian order);
/// A record that is only a header, such as FINISHED_ROUND, or the header of one with `body_size` more bytes.
Body encode_record_header(RecordType type, std::size_t body_size, std::endian order);
/// With zeros up to a multiple of 8 bytes, if its header can count them.
Body padded_record(Bytes record, std::endian order);

// What has to be stored anew when samples are cut from a recording.
Body encode_build_ids(std::span<const BuildIdEntry> entries, std::endian order);
Body encode_sample_times(const SampleTimes& times, std::endian order);

/// Replaces `bytes` with the sample, which gets one of `values` for each of its counters.
void rewrite_counters(const Sample& sample, std::span<const std::uint64_t> values, Body& bytes);

}  // namespace perfmill::format
