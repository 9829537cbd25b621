#pragma once

#include <string>

#include "export/json/plan.hpp"
#include "export/text/spliced_text.hpp"

namespace perfmill::json {

using exporting::SplicedText;

/// Makes the objects of one worker's samples.
class SampleWriter {
 public:
  SampleWriter(const Symbolizer& symbolizer, SplicedText& out) : resolver_(symbolizer), out_(out) {}

  void write(const Sample& sample, const ThreadState& thread, const Plan& plan);

 private:
  void add_comm(const Sample& sample, const ThreadState& thread);
  void add_callchain(const Stack& stack);
  void add_fields(const Sample& sample, const Plan& plan);
  void add_string(std::string_view text);

  StackResolver resolver_;
  SplicedText& out_;
  exporting::LocationCache entries_;
  std::string value_;
  std::string quoted_;
};

}  // namespace perfmill::json
