#pragma once

#include <string>

#include "export/json/plan.hpp"
#include "export/location_cache.hpp"
#include "export/script/text.hpp"

namespace perfmill::json {

using script::Text;

/// Makes the objects of one worker's samples.
class SampleWriter {
 public:
  SampleWriter(const Symbolizer& symbolizer, Text& out) : resolver_(symbolizer), out_(out) {}

  void write(const Sample& sample, const ThreadState& thread, const Plan& plan);

 private:
  void add_comm(const Sample& sample, const ThreadState& thread);
  void add_callchain(const Stack& stack);
  void add_fields(const Sample& sample, const Plan& plan);
  void add_string(std::string_view text);

  StackResolver resolver_;
  Text& out_;
  exporting::LocationCache entries_;
  std::string value_;
  std::string quoted_;
};

}  // namespace perfmill::json
