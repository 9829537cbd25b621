#include "export/flamegraph/code.hpp"

#include "export/annotate/forms.hpp"
#include "export/fields/json_sink.hpp"

namespace perfmill::exporting::flame {

std::string describe_code(std::span<const Annotation> code, const Profile& profile, const FunctionTable& functions) {
  std::string text;
  JsonSink sink(text);
  sink.begin_object("");
  sink.begin_list("functions");
  for (const Annotation& annotation : code) {
    const std::optional<Index> index = functions.find(annotation.function.name, annotation.function.binary);
    if (!index || annotation.function.event >= profile.events.size()) continue;
    sink.begin_object("");
    sink.number("index", *index);
    annotate::describe(sink, annotation, profile.events[annotation.function.event]);
    sink.end_object();
  }
  sink.end_list();
  sink.end_object();
  return text;
}

}  // namespace perfmill::exporting::flame
