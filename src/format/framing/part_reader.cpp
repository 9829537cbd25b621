#include "format/framing/part_reader.hpp"

#include <algorithm>
#include <utility>

#include "format/framing/file_header.hpp"
#include "format/limits.hpp"
#include "format/salvage/salvage.hpp"
#include "io/cancel.hpp"
#include "perfmill/tool_records.hpp"

namespace perfmill::format {
namespace {

using Status = Inspection::Status;

/// Garbage can parse as several records of unknown types before framing fails.
constexpr int kMostImplausible = 16;

/// Whether damage inside the record matters enough to hold it back until the next record confirms its end.
bool can_be_torn(const Record& record) { return is_kernel_type(record.type()) || is_compressed(record.type()); }

bool is_unchecked(const Record& record) {
  return !is_kernel_type(record.type()) && !is_compressed(record.type()) && !Catalog::is_declaration(record.type());
}

}  // namespace

Framed Progress::frame(Bytes bytes, Origin origin, std::vector<Record>& records) {
  Framed all;
  do {
    // Consecutive declarations are published together.
    Catalog& catalog = *input_.catalog;
    const Bytes rest = bytes.subspan(all.size);
    if (catalog.has_unpublished_layouts() && rest.size() >= kHeaderSize &&
        !Catalog::is_declaration(RecordType{detail::load<std::uint32_t>(rest.data(), catalog.swapped())})) {
      catalog.publish();
    }
    const Origin here{origin.file, origin.offset + (origin.is_packed ? 0 : all.size), origin.is_packed};
    const Framed framed = frame_records(rest, catalog, here, position_, records);
    all = {all.size + framed.size, framed.status, framed.needed, all.has_wrappers || framed.has_wrappers};
    if (framed.has_trace && !input_.trace) input_.trace = AuxtraceKind::unknown;
    if (framed.status == Status::whole) declare(records.back());
  } while (all.status == Status::whole);
  return all;
}

void Progress::declare(const Record& declaration) {
  if (declarations_seen_++ < input_.declarations_applied) return;
  input_.declarations_applied = declarations_seen_;
  if (declaration.type() == RecordType::header_attr && input_.container != Container::pipe) return;
  const bool follows_other_records = position_.sequence > declarations_seen_;
  learned_late_ |= follows_other_records && Catalog::bears_on_layouts(declaration);
  try {
    input_.catalog->apply(declaration);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::damaged) throw;
    input_.damage.add({DamageKind::feature, declaration.file(), declaration.offset(), declaration.bytes().size(),
                       "a " + to_string(declaration.type()) + " record is damaged: " + error.what()});
  }
}

PartReader::PartReader(Progress& progress, std::uint16_t file)
    : progress_(progress),
      input_(progress.input()),
      file_(file),
      window_(*input_.parts[file].source, input_.buffers, input_.parts[file].begin, input_.parts[file].end) {}

bool PartReader::next(Chunk& chunk) {
  chunk.records.clear();
  while (chunk.records.empty()) {
    io::throw_if_cancelled(input_.options.cancel);
    chunk.follows_loss = lost_records_;
    chunk.owner = window_.owner();
    const std::uint64_t time_before = progress_.position().time;
    const Framed framed = progress_.frame(window_.bytes(), {file_, window_.offset()}, chunk.records);
    has_wrappers_ = framed.has_wrappers;

    if (framed.needed > kRecordSizeLimit.most) refuse_if_real(framed);
    const bool is_clean_end = framed.size == window_.bytes().size() && window_.at_last_bytes();
    const bool can_go_on = framed.status == Status::partial && !window_.at_last_bytes() &&
                           window_.may_have(framed.size + framed.needed) && framed.needed <= kRecordSizeLimit.most;
    if (is_next_recording(window_.bytes().subspan(framed.size))) {
      window_.consume(framed.size);
      skip_next_recording();
    } else if (is_clean_end) {
      window_.consume(framed.size);
      if (window_.ended_early()) report({DamageKind::truncated, file_, window_.offset()}, true);
      if (chunk.records.empty()) return false;
    } else if (can_go_on) {
      std::size_t held = take_back_implausible(chunk, time_before);
      if (!chunk.records.empty() && can_be_torn(chunk.records.back())) held += take_back(chunk, time_before);
      window_.consume(framed.size - held);
      tears_.learn(chunk.records);
      if (chunk.records.empty()) window_.fill(held + framed.needed);
    } else {
      lost_records_ = lost_records_ && chunk.records.empty();
      get_past_damage(chunk, time_before, framed);
      if (!chunk.records.empty()) return true;
    }
  }
  lost_records_ = false;
  return true;
}

/// An oversized record is real only if it is AUXTRACE and the file holds all of it. Any other is damage.
void PartReader::refuse_if_real(const Framed& framed) const {
  const RecordType type{detail::load<std::uint32_t>(&window_.bytes()[framed.size], input_.catalog->swapped())};
  if (type == RecordType::auxtrace && input_.parts[file_].end && window_.may_have(framed.size + framed.needed)) {
    kRecordSizeLimit.check(framed.needed);
  }
}

Inspection PartReader::inspect_again(const Record& record) const {
  return inspect(record.bytes(), *input_.catalog, {file_, record.offset()});
}

/// Removes the chunk's last record, and gives its size.
std::size_t PartReader::take_back(Chunk& chunk, std::uint64_t time_before) {
  const RecordFrame last = frame_of(chunk.records.back());
  chunk.records.pop_back();
  progress_.position() = Position::before(last);
  progress_.position().time = chunk.records.empty() ? time_before : frame_of(chunk.records.back()).time;
  return last.size;
}

std::size_t PartReader::take_back_implausible(Chunk& chunk, std::uint64_t time_before) {
  std::size_t size = 0;
  for (int count = 0; count < kMostImplausible && !chunk.records.empty(); ++count) {
    const std::size_t last = chunk.records.size() - 1;
    const std::uint64_t recent = last > 0 ? frame_of(chunk.records[last - 1]).time : time_before;
    if (Catalog::is_declaration(chunk.records[last].type())) break;
    if (is_plausible(inspect_again(chunk.records[last]), *input_.catalog, recent)) break;
    size += take_back(chunk, time_before);
  }
  return size;
}

/// Where a header tells the end of the records, a magic among them is damage like any other.
bool PartReader::is_next_recording(Bytes bytes) const {
  const auto leaves_end_open = [](const Damage& damage) { return damage.kind == DamageKind::unfinished; };
  return starts_with_magic(bytes) &&
         (input_.container == Container::pipe || std::ranges::any_of(input_.damage.entries(), leaves_end_open));
}

void PartReader::skip_next_recording() {
  const std::uint64_t start = window_.offset();
  do {
    io::throw_if_cancelled(input_.options.cancel);
    window_.consume(window_.bytes().size());
  } while (window_.fill(1));
  report({DamageKind::garbage, file_, start, window_.offset() - start, kAnotherRecording}, true);
}

void PartReader::get_past_damage(Chunk& chunk, std::uint64_t time_before, const Framed& framed) {
  input_.catalog->publish();  // The search for the next record needs the layouts declared so far.
  const std::size_t rest = window_.bytes().size() - framed.size;
  const bool is_cut =
      framed.status == Status::partial && window_.at_last_bytes() &&
      (rest < kHeaderSize || starts_like_a_record(window_.bytes().last(rest), input_.catalog->swapped()));
  const std::size_t implausible = is_cut ? 0 : take_back_implausible(chunk, time_before);
  // Garbage can also parse as one of perf's own records, which have little to check, and hide real records.
  const Record* const last = chunk.records.empty() ? nullptr : &chunk.records.back();
  const std::size_t doubtful = last != nullptr && is_unchecked(*last) ? last->bytes().size() : 0;
  window_.consume(framed.size - implausible - doubtful);
  if (doubtful != 0 && records_start_within(doubtful, window_, *input_.catalog, progress_.position().time)) {
    take_back(chunk, time_before);
  } else {
    window_.consume(doubtful);
  }

  Gap gap = skip_gap(window_, *input_.catalog, progress_.position().time);
  bool is_harmless = gap.is_only_text;
  if (!chunk.records.empty()) tears_.learn(std::span(chunk.records).first(chunk.records.size() - 1));
  if (!chunk.records.empty() && tears_.is_torn(chunk.records.back(), gap)) {
    const std::size_t size = take_back(chunk, time_before);
    gap.offset -= size;
    gap.size += size;
    is_harmless = false;
  }
  progress_.position().marks = 0;
  lost_records_ = lost_records_ || !is_harmless;
  report({gap.kind, file_, gap.offset, gap.size, explain(gap)}, gap.reaches_end);
}

void PartReader::report(Damage damage, bool reaches_end) {
  if (reaches_end && window_.ended_early()) {
    damage.kind = DamageKind::truncated;
    damage.message = "the file shrank while it was being read";
  }
  if (damage.kind == DamageKind::truncated) {
    input_.damage.add_cut(std::move(damage));
  } else {
    input_.damage.add_gap(std::move(damage));
  }
}

}  // namespace perfmill::format
