#pragma once

#include <string>

#include "export/json/plan.hpp"
#include "export/text/spliced_text.hpp"
#include "perfmill/named_samples.hpp"

namespace perfmill::json {

using exporting::SplicedText;

/// Makes the objects of one worker's samples.
class SampleWriter {
 public:
  explicit SampleWriter(SplicedText& out);

  void write(const NamedSample& sample, const Plan& plan);

 private:
  void add_comm(const Sample& sample, const ThreadState& thread);
  void add_callchain(const SiteStack& stack);
  void add_fields(const Sample& sample, const Plan& plan);
  void add_string(std::string_view text);

  SplicedText& out_;
  exporting::SiteTexts& entries_;
  std::string value_;
  std::string quoted_;
};

}  // namespace perfmill::json
