#include "export/json/plan.hpp"

#include <algorithm>
#include <map>

#include "base/escape.hpp"
#include "perfmill/metadata.hpp"

namespace perfmill::json {
namespace {

std::string json_string(std::string_view text) {
  std::string result;
  base::append_json_string(result, text);
  return result;
}

/// Most readers keep only the last of two equal keys, so a repeated one is numbered as in CTF.
class Keys {
 public:
  Keys() {
    for (const char* own : {"timestamp", "pid", "tid", "cpu", "comm", "event", "period", "callchain", "stack-end"}) {
      repeats_.try_emplace(json_string(own));
    }
  }

  std::string distinct(const std::string& name) {
    std::string key = json_string(name);
    const auto [first, is_new] = repeats_.try_emplace(key);
    if (is_new) return key;
    do {
      key = json_string(name + "_dupl_" + std::to_string(++first->second));
    } while (!repeats_.try_emplace(key).second);
    return key;
  }

 private:
  std::map<std::string, unsigned> repeats_;
};

}  // namespace

bool Planner::any_event_has_cpu(const Recording& recording) {
  return std::ranges::any_of(recording.events(),
                             [](const Event& event) { return event.attr().sample_format().has(SampleField::cpu); });
}

const Plan& Planner::add(const detail::Layout& layout) {
  auto plan = std::make_unique<Plan>();
  plan->has_cpu_key = has_cpus_ || layout.sample_format.has(SampleField::cpu);
  plan->event = ",\"event\":" + json_string(layout.event->name());
  if (layout.tracepoint != nullptr && layout.sample_format.has(SampleField::raw)) add_fields(*layout.tracepoint, *plan);
  plans_.resize(std::max<std::size_t>(plans_.size(), layout.serial + 1));
  return *(plans_[layout.serial] = std::move(plan));
}

void Planner::add_fields(const TracepointFormat& format, Plan& plan) {
  if (!tracing_) tracing_ = recording_.metadata().tracing_data.value_or(TracingData());
  plan.printer.emplace(format, *tracing_, recording_.byte_order() != std::endian::native);
  Keys keys;
  for (const TracepointField& field : format.fields()) {
    if (!field.is_common) plan.fields.push_back({&field, "," + keys.distinct(field.name) + ":"});
  }
}

}  // namespace perfmill::json
