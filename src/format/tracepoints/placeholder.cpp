#include "format/tracepoints/placeholder.hpp"

bool perfmill::TracepointFormat::is_placeholder() const {
  return system_ + ":" + name_ == format::placeholder_name(id_);
}

namespace perfmill::format {

TracepointFormat placeholder_format(std::uint64_t id) {
  const std::string number = std::to_string(id);
  const std::string text = "name: tracepoint_" + number + "\nID: " + number +
                           "\nformat:\n"
                           "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
                           "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
                           "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
                           "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n"
                           "\n\nprint fmt: \"[format unknown]\"\n";
  return TracepointFormat::parse("unknown", text, 8);
}

std::string placeholder_name(std::uint64_t id) { return "unknown:tracepoint_" + std::to_string(id); }

bool lacks_format(const Event& event) {
  return event.attr().tracepoint_id() && (event.tracepoint() == nullptr || event.tracepoint()->is_placeholder());
}

}  // namespace perfmill::format
