#pragma once

#include <cstdint>
#include <vector>

#include "export/ctf/encoding.hpp"
#include "export/ctf/event_classes.hpp"
#include "perfmill/sample.hpp"

namespace perfmill::ctf {

/// How the samples of one layout become events of one class. It is worked out once, by compile_plan().
struct SamplePlan {
  struct Step {
    enum class Action : std::uint8_t { copy_record, copy_payload, payload_text, callchain, mode, call };
    /// Takes and returns the encoder by value, which lets encode() keep it in a register.
    using Function = Encoder (*)(Encoder, const Sample&, const Step&);

    Action action = Action::call;
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
    Function function = nullptr;
    const TracepointField* field = nullptr;
  };

  /// What the payload of a tracepoint or BPF program must be like for the steps.
  struct PayloadNeeds {
    bool any = false;
    std::uint64_t least_size = 0;
    std::uint64_t size_multiple = 1;
    std::uint64_t fixed_bytes = 0;  ///< The sum of the fields' sizes, which may overlap.
    std::vector<const TracepointField*> dynamic_fields;
  };

  std::uint32_t class_id = 0;
  std::vector<Step> steps;
  PayloadNeeds payload;

  /// If not, the sample needs the variant kRawPayload.
  bool fits(const Sample& sample) const { return !payload.any || fits_payload(sample); }
  /// Appends the event of a sample that fits.
  void encode(const Sample& sample, std::uint64_t stamp, EventBuffer& buffer) const;

 private:
  bool fits_payload(const Sample& sample) const;
};

/// `variant` is a set of Variant bits.
SamplePlan compile_plan(const detail::Layout& layout, unsigned variant, EventClasses& classes);

/// Declares the class that the event's samples will have, so that it has one even without any.
void declare_class(const Event& event, unsigned variant, EventClasses& classes);

}  // namespace perfmill::ctf
