#pragma once

#include "export/perfetto/sequence.hpp"
#include "export/perfetto/tracks.hpp"
#include "perfmill/sample.hpp"

namespace perfmill::perfetto {

/// Encodes one batch's tracepoints as instants with their fields. Each batch interns its names anew, so that workers
/// share nothing.
class Instants {
 public:
  void clear();
  void add(const Sample& sample, const TracepointFormat& format, const Owner& owner);
  std::string_view view() const { return wire_.view(); }

 private:
  struct Names {
    const TracepointFormat* of = nullptr;  ///< Changes when a stream describes the event anew.
    Iid category = 0;
    Iid event = 0;
    Iid cpu = 0;
    Iid period = 0;
    Iid tid = 0;
    std::vector<std::pair<const TracepointField*, Iid>> fields;
  };

  const Names& names_of(const Event& event, const TracepointFormat& format);
  void write_number(Iid name, std::uint64_t value);
  void write_value(const TracepointValue& value);
  void write_element(const TracepointValue& value, std::size_t index);

  Wire wire_;
  std::optional<Sequence> sequence_;
  std::vector<Names> names_;  ///< By event.
};

}  // namespace perfmill::perfetto
