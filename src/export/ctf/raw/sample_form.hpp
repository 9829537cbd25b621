#pragma once

#include <array>
#include <optional>

#include "export/ctf/event_classes.hpp"
#include "export/ctf/raw/payload_form.hpp"
#include "perfmill/sample.hpp"

namespace perfmill::ctf::raw {

/// The event classes that describe the samples of one layout. Each is declared when a sample first needs it.
class SampleForm {
 public:
  SampleForm(const detail::Layout& layout, std::endian byte_order, EventClasses& classes);

  /// Writes the sample's hoisted lengths, and gives its class.
  std::uint32_t measure(const Record& sample, Encoder& out);

 private:
  enum Oddity : std::uint8_t { kOpaquePayload = 1 << 0, kHasRest = 1 << 1, kOddityCount = 1 << 2 };

  bool measure_payload(Bytes payload, bool swapped, Encoder& out) const;
  std::string declare(unsigned oddities) const;
  void declare_slot(detail::Slot slot, unsigned oddities, Members& members) const;
  void declare_payload(unsigned oddities, Members& members) const;
  void declare_counters(Members& members) const;
  void declare_branches(Members& members) const;

  const detail::Layout& layout_;
  std::endian byte_order_;
  EventClasses& classes_;
  std::optional<PayloadForm> payload_;
  bool is_bpf_output_;
  std::array<std::optional<std::uint32_t>, kOddityCount> class_ids_;
};

}  // namespace perfmill::ctf::raw
