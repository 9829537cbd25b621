#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace perfmill::script {

/// By perf's names for them.
enum class Field : std::uint8_t {
  comm,
  pid,
  tid,
  cpu,
  misc,
  tod,
  time,
  period,
  event,
  flags,
  trace,
  addr,
  data_src,
  weight,
  ins_lat,
  retire_lat,
  cgroup,
  ip,
  sym,
  symoff,
  dso,
  dsoff,
  srcline,
  srccode,
  iregs,
  uregs,
  brstack,
  brstacksym,
  brstackoff,
  bpf_output,
  phys_addr,
  data_page_size,
  code_page_size,
  // Only samples that are decoded from a hardware trace have anything to show for these.
  callindent,
  ipc,
  synth,
  machine_pid,
  vcpu,
};

std::string_view name_of(Field field);
std::span<const std::string_view> field_names();

class Fields {
 public:
  constexpr Fields() = default;
  constexpr Fields(std::initializer_list<Field> fields) {
    for (const Field field : fields) bits_ |= bit(field);
  }

  constexpr bool has(Field field) const { return (bits_ & bit(field)) != 0; }
  constexpr bool has_any(Fields others) const { return (bits_ & others.bits_) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr Fields operator+(Fields others) const { return of(bits_ | others.bits_); }
  constexpr Fields operator-(Fields others) const { return of(bits_ & ~others.bits_); }
  constexpr Fields operator&(Fields others) const { return of(bits_ & others.bits_); }
  constexpr bool operator==(const Fields&) const = default;

 private:
  static constexpr std::uint64_t bit(Field field) { return std::uint64_t{1} << static_cast<unsigned>(field); }
  static constexpr Fields of(std::uint64_t bits) {
    Fields fields;
    fields.bits_ = bits;
    return fields;
  }

  std::uint64_t bits_ = 0;
};

/// perf chooses fields for a class of events, not for each one.
enum class EventClass : std::uint8_t { hardware, software, tracepoint, cache, raw, breakpoint, synthesized, other };
inline constexpr std::size_t kEventClasses = 8;

/// What the user's `-F` arguments leave of a class's defaults.
struct Choice {
  Fields fields;
  Fields demanded;  ///< Named for all classes. It is an error if they are not recorded.
  Fields refused;
  bool is_default = true;
};

using Choices = std::array<Choice, kEventClasses>;

/// Throws Error (invalid_argument).
Choices choose_fields(std::span<const std::string> arguments);

}  // namespace perfmill::script
