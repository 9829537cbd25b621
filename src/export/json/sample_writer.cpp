#include "export/json/sample_writer.hpp"

#include "base/escape.hpp"
#include "base/path.hpp"
#include "printfmt/pairs.hpp"

namespace perfmill::json {
namespace {

/// The objects of a callchain, each with a comma after it.
class CallchainEntries final : public exporting::SiteTexts {
 public:
  CallchainEntries() : SiteTexts(false) {}

 private:
  void write_address(std::uint64_t address, exporting::Text& out) override {
    out.add(R"({"ip":"0x)");
    out.add_hex(address);
  }

  void write_part(const Site& site, std::size_t /*part*/, exporting::Text& out) override {
    std::string text = "\"";
    if (const std::string_view function = site.frames.back().function; !function.empty()) {
      base::append_json_string(text += R"(,"symbol":)", function);
      base::append_json_string(text += R"(,"dso":)", base::file_name(site.binary->name));
    }
    if (site.frames.size() > 1) {
      text += R"(,"inlined":[)";
      for (const Frame& frame : site.frames.first(site.frames.size() - 1)) {
        base::append_json_string(text, frame.function);
        text += ',';
      }
      text.back() = ']';
    }
    out.add(text += "},");
  }
};

}  // namespace

SampleWriter::SampleWriter(SplicedText& out) : out_(out), entries_(out.add_site_texts<CallchainEntries>()) {}

/// perf's schema has -1 for a number that was not recorded.
void SampleWriter::write(const NamedSample& sample, const Plan& plan) {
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
  add_comm(sample, sample.thread());
  out_.add(plan.event);
  out_.add(R"(,"period":)");
  out_.add_decimal(sample.period());
  add_callchain(sample.sites());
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

void SampleWriter::add_callchain(const SiteStack& stack) {
  out_.add(R"(,"callchain":[)");
  out_.splice(entries_, stack.addresses);
  if (!stack.addresses.empty()) out_.drop_last_letter();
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
  base::append_json_string(quoted_, text);
  out_.add(quoted_);
}

}  // namespace perfmill::json
