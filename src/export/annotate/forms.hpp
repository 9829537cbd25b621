#pragma once

#include "export/fields/field_sink.hpp"
#include "perfmill/annotate.hpp"

namespace perfmill::exporting::annotate {

/// With the name of its target, if that has one. `shortens` is for the name.
std::string text_of(const Annotation::Instruction& instruction, const Annotation& annotation, bool shortens);

void describe(FieldSink& sink, const Annotation& annotation, const Profile::Event& event);
/// `name` is the function's, as it is to be shown.
void append_readable(const Annotation& annotation, std::string_view name, const Profile::Event& event,
                     const AnnotationStyle& style, std::string& out);

}  // namespace perfmill::exporting::annotate
