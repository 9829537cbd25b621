#include "export/ctf/names.hpp"

namespace perfmill::ctf {
namespace {

constexpr std::size_t kMostBytesAhead = std::size_t{32} << 20;

/// babeltrace2 2.0 shows an earlier event's text in place of an empty one.
constexpr std::string_view kUnknown = "[unknown]";

/// What Namer::put_place() writes.
void declare_place(const std::string& prefix, FieldList& fields) {
  fields.add(kStringType, prefix + "function");
  fields.add(integer_type(8, Notation::hex), prefix + "offset");
  fields.add(kStringType, prefix + "binary");
  fields.add(integer_type(8, Notation::hex), prefix + "file_offset");
}

std::uint64_t file_offset_of(const Location& location) {
  const Binary* const binary = location.mapping.binary.get();
  const bool is_file = binary != nullptr && (binary->kind == BinaryKind::file || binary->kind == BinaryKind::vdso);
  return is_file ? location.mapping.to_file_offset(location.address) : 0;
}

void move_to(std::string& out, EventBuffer& buffer) {
  out += detail::as_text(buffer.slice(0, buffer.size()));
  buffer.truncate(0);
}

auto appender_to(EventBuffer& events) {
  return [&events](std::string_view bytes) { events.append(std::as_bytes(std::span(bytes))); };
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

Namer::Namer(Naming& naming, bool swapped) : naming_(naming), resolver_(naming.symbolizer), scratch_(swapped) {
  ++naming.workers;
}

void Namer::follow(const Batch& batch) {
  naming_.tracker.follow(batch, threads_);
  first_record_ = batch.records().data();
}

std::size_t Namer::most_bytes_ahead() const { return kMostBytesAhead / naming_.workers; }

void Namer::append(const Record& record, EventBuffer& events) {
  const Sample sample(record);
  const ThreadState& thread = threads_[static_cast<std::size_t>(&record - first_record_)];
  const Flags<SampleField> format = sample.format();
  if (format.has(SampleField::tid)) events.append_text(thread.name ? std::string_view(*thread.name) : kUnknown);
  if (format.has(SampleField::ip)) append_leaf(resolver_.leaf(sample, thread), events);
  if (format.has(SampleField::callchain)) append_stack(resolver_.stack(sample, thread), events);
}

void Namer::append_leaf(const Location& location, EventBuffer& events) {
  const auto make = [this](const Location& leaf, std::string& out) {
    put_place(leaf, leaf.frames.back().function);
    move_to(out, scratch_);
  };
  leaves_.for_each(location, make, appender_to(events));
}

void Namer::append_stack(const Stack& stack, EventBuffer& events) {
  std::size_t frame_count = 0;
  for (const Location* const location : stack.locations) frame_count += location->frames.size();
  events.append_number(static_cast<std::uint32_t>(frame_count));

  const auto make = [this](const Location& location, std::string& out) {
    for (const Frame& frame : location.frames) {
      scratch_.append_number(location.address);
      put_place(location, frame.function);
      scratch_.append_number(static_cast<std::uint8_t>(frame.is_inlined));
    }
    move_to(out, scratch_);
  };
  frames_.for_each(stack, make, appender_to(events));
  events.append_text(name_of(stack.end));
}

void Namer::put_place(const Location& location, std::string_view function) {
  const std::shared_ptr<const Binary>& binary = location.mapping.binary;
  if (binary) naming_.binaries.add(binary);
  scratch_.append_text(function.empty() ? kUnknown : function);
  scratch_.append_number(location.symbol_offset);
  scratch_.append_text(binary ? std::string_view(binary->name) : kUnknown);
  scratch_.append_number(file_offset_of(location));
}

}  // namespace perfmill::ctf
