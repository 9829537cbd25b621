#include "export/json/sample_writer.hpp"

#include "base/escape.hpp"
#include "base/path.hpp"
#include "printfmt/pairs.hpp"

namespace perfmill::json {
namespace {

using base::append_json_string;

/// With a comma after it.
void make_entry(const Location& location, std::string& out) {
  base::append_hex(out += R"({"ip":")", location.address);
  out += '"';
  if (const std::string_view function = location.frames.back().function; !function.empty()) {
    const std::string_view binary = location.mapping.binary->name;
    append_json_string(out += R"(,"symbol":)", function);
    append_json_string(out += R"(,"dso":)", base::file_name(binary));
  }
  if (location.frames.size() > 1) {
    out += R"(,"inlined":[)";
    for (const Frame& frame : std::span(location.frames).first(location.frames.size() - 1)) {
      append_json_string(out, frame.function);
      out += ',';
    }
    out.back() = ']';
  }
  out += "},";
}

}  // namespace

/// perf's schema has -1 for a number that was not recorded.
void SampleWriter::write(const Sample& sample, const ThreadState& thread, const Plan& plan) {
  out_.add(R"({"timestamp":)");
  out_.add_signed(static_cast<std::int64_t>(sample.time().value_or(-1)));
  out_.add(R"(,"pid":)");
  out_.add_signed(sample.pid().value_or(-1));
  out_.add(R"(,"tid":)");
  out_.add_signed(sample.tid().value_or(-1));
  if (plan.has_cpu_key) {
    out_.add(R"(,"cpu":)");
    out_.add_signed(static_cast<std::int32_t>(sample.cpu().value_or(-1)));
  }
  add_comm(sample, thread);
  out_.add(plan.event);
  out_.add(R"(,"period":)");
  out_.add_decimal(sample.period());
  add_callchain(resolver_.stack(sample, thread));
  add_fields(sample, plan);
  out_.add('}');
}

void SampleWriter::add_comm(const Sample& sample, const ThreadState& thread) {
  out_.add(R"(,"comm":)");
  if (thread.name) return add_string(*thread.name);
  out_.add("\":");
  out_.add_signed(sample.tid().value_or(-1));
  out_.add('"');
}

void SampleWriter::add_callchain(const Stack& stack) {
  out_.add(R"(,"callchain":[)");
  out_.splice(entries_, stack, make_entry);
  if (!stack.locations.empty()) out_.drop_last_letter();
  out_.add(']');
  if (stack.end == StackEnd::complete || stack.end == StackEnd::not_recorded) return;
  out_.add(R"(,"stack-end":)");
  add_string(name_of(stack.end));
}

void SampleWriter::add_fields(const Sample& sample, const Plan& plan) {
  const std::size_t limit = out_.size() + printfmt::kMaxText;
  for (const auto& [field, key] : plan.fields) {
    out_.add(key);
    value_.clear();
    if (out_.size() < limit && plan.printer->print_field(*field, sample.raw(), value_)) {
      add_string(value_);
    } else {
      out_.add("null");
    }
  }
}

void SampleWriter::add_string(std::string_view text) {
  quoted_.clear();
  append_json_string(quoted_, text);
  out_.add(quoted_);
}

}  // namespace perfmill::json
