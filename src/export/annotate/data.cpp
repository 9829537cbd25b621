#include <fmt/format.h>

#include "analysis/report/short_names.hpp"
#include "export/annotate/forms.hpp"
#include "export/report/data.hpp"

namespace perfmill::exporting::annotate {
namespace {

void describe_hits(FieldSink& sink, const auto& row, std::uint64_t whole) {
  sink.number("samples", row.samples);
  sink.number("period", row.period);
  sink.real("share", report::share(row.period, whole));
}

void describe_place(FieldSink& sink, const Annotation& annotation, Profile::Index line) {
  if (line == Profile::kNone) {
    sink.unknown("file");
    sink.unknown("line");
  } else {
    sink.text("file", annotation.files[annotation.lines[line].file].path);
    sink.number("line", annotation.lines[line].line);
  }
}

void describe_instruction(FieldSink& sink, const Annotation& annotation, const Annotation::Instruction& instruction) {
  sink.hex("address", instruction.address);
  text_or_unknown(sink, "text", text_of(instruction, annotation, false));
  describe_hits(sink, instruction, annotation.function.period);
  if (instruction.target) sink.hex("target", instruction.target->address);
  if (instruction.origin == Profile::kNone) return describe_place(sink, annotation, Profile::kNone);
  const Annotation::Origin* origin = &annotation.origins[instruction.origin];
  describe_place(sink, annotation, origin->line);
  if (origin->inlined_function.empty()) return;
  sink.begin_list("inlined");
  while (origin != nullptr && !origin->inlined_function.empty()) {
    sink.begin_object("");
    sink.text("function", origin->inlined_function);
    origin = origin->caller != Profile::kNone ? &annotation.origins[origin->caller] : nullptr;
    describe_place(sink, annotation, origin != nullptr ? origin->line : Profile::kNone);
    sink.end_object();
  }
  sink.end_list();
}

}  // namespace

std::string text_of(const Annotation::Instruction& instruction, const Annotation& annotation, bool shortens) {
  if (!instruction.target) return instruction.text;
  const auto& [address, name, offset] = *instruction.target;
  if (address - annotation.start < annotation.code.size()) return fmt::format("{} <+{:#x}>", instruction.text, offset);
  if (name.empty()) return instruction.text;
  return fmt::format("{} <{}{}>", instruction.text, shortens ? analysis::short_name(name) : name,
                     offset != 0 ? fmt::format("+{:#x}", offset) : "");
}

void describe(FieldSink& sink, const Annotation& annotation, const Profile::Event& event) {
  const SampledFunction& function = annotation.function;
  text_or_unknown(sink, "function", function.name);
  text_or_unknown(sink, "dso", function.binary);
  sink.text("event", event.name);
  describe_hits(sink, function, event.period);
  sink.begin_list("remarks");
  for (const std::string& remark : annotation.remarks) sink.text("", remark);
  sink.end_list();
  put_objects(sink, "files", annotation.files, [&](const Annotation::File& file) {
    sink.text("file", file.path);
    text_or_unknown(sink, "read_from", file.read_from);
    sink.text("status", file.read_from.empty() ? "missing" : file.is_newer ? "newer" : "ok");
  });
  put_objects(sink, "lines", annotation.lines, [&](const Annotation::Line& line) {
    sink.text("file", annotation.files[line.file].path);
    sink.number("line", line.line);
    line.text ? sink.text("text", *line.text) : sink.unknown("text");
    describe_hits(sink, line, function.period);
    sink.number("total_samples", line.total_samples);
    sink.number("total_period", line.total_period);
  });
  put_objects(sink, "instructions", annotation.instructions,
              [&](const Annotation::Instruction& instruction) { describe_instruction(sink, annotation, instruction); });
}

}  // namespace perfmill::exporting::annotate
