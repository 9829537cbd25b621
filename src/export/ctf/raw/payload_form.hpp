#pragma once

#include <optional>
#include <vector>

#include "export/ctf/encoding.hpp"
#include "export/ctf/raw/members.hpp"
#include "perfmill/tracepoint.hpp"

namespace perfmill::ctf::raw {

/// A tracepoint's payload as CTF can describe it: fixed fields that do not overlap, and then what its dynamic fields
/// point to, in their order.
class PayloadForm {
 public:
  /// Empty if the format is not like that.
  static std::optional<PayloadForm> of(const TracepointFormat& format);

  void declare(Members& members) const;
  /// Writes what declare() hoists. False if the payload does not fit.
  bool measure(Bytes payload, bool swapped, Encoder& out) const {
    if (payload.size() < fixed_size_) return false;
    if (!pieces_.empty()) return measure_pieces(payload, swapped, out);
    out.put(static_cast<std::uint16_t>(payload.size() - fixed_size_));
    return true;
  }

 private:
  bool measure_pieces(Bytes payload, bool swapped, Encoder& out) const;

  std::vector<TracepointField> fixed_;   ///< By offset, with the words that locate the pieces.
  std::vector<TracepointField> pieces_;  ///< The dynamic fields, with one for each string of an array.
  std::uint64_t fixed_size_ = 0;
};

}  // namespace perfmill::ctf::raw
