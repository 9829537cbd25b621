#include "export/ctf/names.hpp"

#include <array>

namespace perfmill::ctf {
namespace {

constexpr std::size_t kMostBytesAhead = std::size_t{32} << 20;

/// babeltrace2 2.0 shows an earlier event's text in place of an empty one.
constexpr std::string_view kUnknown = "[unknown]";

/// What SiteFields::write_part() writes.
void declare_place(const std::string& prefix, FieldList& fields) {
  fields.add(kStringType, prefix + "function");
  fields.add(integer_type(8, Notation::hex), prefix + "offset");
  fields.add(kStringType, prefix + "binary");
  fields.add(integer_type(8, Notation::hex), prefix + "file_offset");
}

}  // namespace

void declare_names(Flags<SampleField> format, FieldList& fields) {
  if (format.has(SampleField::tid)) fields.add(kStringType, "perf_comm");
  if (format.has(SampleField::ip)) declare_place("perf_", fields);
  if (!format.has(SampleField::callchain)) return;
  FieldList frame;
  frame.add(integer_type(8, Notation::hex), "address");
  declare_place("", frame);
  frame.add(integer_type(1), "inlined");
  fields.add_sequence(frame.struct_type(), "perf_stack");
  fields.add(kStringType, "perf_stack_end");
}

void SiteFields::write_address(std::uint64_t address, exporting::Text& out) {
  if (is_in_stack_) scratch_.append_number(address);
  move_scratch_to(out);
}

void SiteFields::write_part(const Site& site, std::size_t part, exporting::Text& out) {
  const Frame& frame = is_in_stack_ ? site.frames[part] : site.frames.back();
  const bool is_file = site.binary && (site.binary->kind == BinaryKind::file || site.binary->kind == BinaryKind::vdso);
  if (site.binary) naming_.binaries.add(*site.binary);
  scratch_.append_text(frame.function.empty() ? kUnknown : frame.function);
  scratch_.append_number(site.symbol_offset);
  scratch_.append_text(site.binary ? std::string_view(site.binary->name) : kUnknown);
  scratch_.append_number(is_file ? site.offset : 0);
  if (is_in_stack_) scratch_.append_number(static_cast<std::uint8_t>(frame.is_inlined));
  move_scratch_to(out);
}

void SiteFields::move_scratch_to(exporting::Text& out) {
  out.add(detail::as_text(scratch_.slice(0, scratch_.size())));
  scratch_.truncate(0);
}

Namer::Namer(Naming& naming, bool swapped)
    : naming_(naming), leaves_(naming, swapped, false), frames_(naming, swapped, true) {
  ++naming.workers;
}

std::size_t Namer::most_bytes_ahead() const { return kMostBytesAhead / naming_.workers; }

void Namer::append(const Record& record, EventBuffer& events) {
  const NamedSample sample = batch_->sample(static_cast<std::size_t>(&record - batch_->records().data()));
  const std::optional<std::string>& comm = sample.thread().name;
  if (sample.format().has(SampleField::tid)) events.append_text(comm ? std::string_view(*comm) : kUnknown);
  if (sample.format().has(SampleField::ip)) append(leaves_, std::array{sample.site()}, events);
  if (!sample.format().has(SampleField::callchain)) return;
  const SiteStack stack = sample.sites();
  std::size_t frame_count = 0;
  for (const SiteAddress& where : stack.addresses) frame_count += where.site->frames.size();
  events.append_number(static_cast<std::uint32_t>(frame_count));
  append(frames_, stack.addresses, events);
  events.append_text(name_of(stack.end));
}

void Namer::append(SiteFields& fields, std::span<const SiteAddress> addresses, EventBuffer& events) {
  fields.release();
  encoded_.clear();
  for (const SiteAddress& where : addresses) fields.copy(where, encoded_);
  events.append(std::as_bytes(std::span(encoded_.view())));
}

void Namer::forget_sites() {
  leaves_.clear();
  frames_.clear();
}

}  // namespace perfmill::ctf
