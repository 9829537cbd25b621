#include <fmt/format.h>

#include <algorithm>

#include "analysis/report/short_names.hpp"
#include "base/escape.hpp"
#include "base/path.hpp"
#include "export/annotate/forms.hpp"
#include "export/report/readable.hpp"

namespace perfmill {
namespace exporting::annotate {
namespace {

/// Functions of one event that are not shown for one cause.
struct LeftOut {
  Profile::Index event = 0;
  std::string binary;
  std::string reason;  ///< Empty, as is the binary, for those beyond the style's limits.
  std::uint64_t functions = 0;
  std::uint64_t samples = 0;
  std::uint64_t period = 0;
};

std::vector<LeftOut> show_each(Annotator& annotator, const AnnotationStyle& style,
                               const std::function<void(const Annotation&, const Profile::Event&)>& show) {
  std::vector<LeftOut> left_out;
  const auto leave_out = [&left_out](const SampledFunction& function, const std::string& binary,
                                     const std::string& reason) {
    auto found = std::ranges::find_if(left_out, [&](const LeftOut& known) {
      return known.event == function.event && known.binary == binary && known.reason == reason;
    });
    if (found == left_out.end()) found = left_out.insert(found, {function.event, binary, reason});
    found->functions += function.name.empty() ? 0 : 1;
    found->samples += function.samples;
    found->period += function.period;
  };
  std::vector<std::size_t> shown(annotator.profile().events.size());
  for (std::size_t index = 0; index < annotator.functions().size(); ++index) {
    const SampledFunction& function = annotator.functions()[index];
    const Profile::Event& event = annotator.profile().events[function.event];
    if ((style.limit != 0 && shown[function.event] == style.limit) ||
        report::share(function.period, event.period) < style.least_share) {
      leave_out(function, "", "");
    } else if (const Annotation annotation = annotator.annotate(index);
               style.skips_missing && annotation.code.empty() && annotation.lines.empty()) {
      leave_out(function, function.binary, annotation.remarks.empty() ? "it has no code" : annotation.remarks.front());
    } else {
      ++shown[function.event];
      show(annotation, event);
    }
  }
  return left_out;
}

void write_json(Annotator& annotator, const AnnotationStyle& style, const Output& output) {
  std::string out;
  JsonSink sink(out);
  sink.begin_object("");
  sink.begin_list("functions");
  const std::vector<LeftOut> left_out =
      show_each(annotator, style, [&](const Annotation& annotation, const Profile::Event& event) {
        sink.begin_object("");
        describe(sink, annotation, event);
        sink.end_object();
        report::drain(out, output);
      });
  sink.end_list();
  put_objects(sink, "left_out", left_out, [&](const LeftOut& each) {
    sink.text("event", annotator.profile().events[each.event].name);
    text_or_unknown(sink, "dso", each.binary);
    text_or_unknown(sink, "reason", each.reason);
    sink.number("functions", each.functions);
    sink.number("samples", each.samples);
    sink.number("period", each.period);
  });
  sink.end_object();
  output(out);
}

void write_readable(Annotator& annotator, const AnnotationStyle& style, const Output& output) {
  if (annotator.functions().empty()) return output("No samples.\n");
  std::string out;
  const char* gap = "";
  std::vector<std::string_view> long_names;
  for (const SampledFunction& function : annotator.functions()) {
    if (!style.full_names) long_names.push_back(function.name);
  }
  const analysis::ShortNames shown(long_names);
  const std::vector<LeftOut> left_out =
      show_each(annotator, style, [&](const Annotation& annotation, const Profile::Event& event) {
        out += std::exchange(gap, "\n");
        append_readable(annotation, shown(annotation.function.name), event, style, out);
        report::drain(out, output);
      });
  if (!left_out.empty()) out += gap;
  for (const LeftOut& each : left_out) {
    const Profile::Event& event = annotator.profile().events[each.event];
    const std::string weight = fmt::format("{} of {}", report::percent(each.period, event.period), event.name);
    const std::string what = each.functions != 0
                                 ? base::counted(each.functions, each.reason.empty() ? "colder function" : "function")
                                 : "code";
    const std::string_view binary = each.binary.empty() ? "[unknown]" : base::file_name(each.binary);
    base::append_printable(
        out, each.reason.empty() ? fmt::format("Left out {} with {}; {}", what, weight,
                                               style.least_share != 0 ? "see --percent-limit and --limit"
                                                                      : "name a function, or give --limit")
                                 : fmt::format("Passed over {} of {} with {}: {}", what, binary, weight, each.reason));
    out += '\n';
  }
  output(out);
}

}  // namespace
}  // namespace exporting::annotate

void write_annotations(Annotator& annotator, const AnnotationStyle& style, const Output& output) {
  if (style.format == TextFormat::json) return exporting::annotate::write_json(annotator, style, output);
  exporting::annotate::write_readable(annotator, style, output);
}

}  // namespace perfmill
