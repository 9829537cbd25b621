#include "export/script/fields.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "perfmill/error.hpp"

namespace perfmill::script {
namespace {

using enum Field;

constexpr auto kNames = std::to_array<std::string_view>({"comm",
                                                         "pid",
                                                         "tid",
                                                         "cpu",
                                                         "misc",
                                                         "tod",
                                                         "time",
                                                         "period",
                                                         "event",
                                                         "flags",
                                                         "trace",
                                                         "addr",
                                                         "data_src",
                                                         "weight",
                                                         "ins_lat",
                                                         "retire_lat",
                                                         "cgroup",
                                                         "ip",
                                                         "sym",
                                                         "symoff",
                                                         "dso",
                                                         "dsoff",
                                                         "srcline",
                                                         "srccode",
                                                         "iregs",
                                                         "uregs",
                                                         "brstack",
                                                         "brstacksym",
                                                         "brstackoff",
                                                         "bpf-output",
                                                         "phys_addr",
                                                         "data_page_size",
                                                         "code_page_size",
                                                         "callindent",
                                                         "ipc",
                                                         "synth",
                                                         "machine_pid",
                                                         "vcpu"});
static_assert(kNames.size() == static_cast<std::size_t>(vcpu) + 1);

constexpr auto kDisassembled = std::to_array<std::string_view>(
    {"insn", "insnlen", "disasm", "brstackinsn", "brstackinsnlen", "brstackdisasm", "brcntr"});

/// By EventClass. Two classes cannot be named.
constexpr std::array<std::string_view, kEventClasses> kPrefixes{"hw:",  "sw:",    "trace:", "",
                                                                "raw:", "break:", "synth:", ""};

[[noreturn]] void refuse(const std::string& why) { throw Error(ErrorCode::invalid_argument, why); }

Fields defaults_of(EventClass type) {
  constexpr Fields kUsual{comm, tid, cpu, time, period, event, ip, sym, symoff, dso};
  switch (type) {
    case EventClass::software:
      return kUsual + Fields{bpf_output};
    case EventClass::tracepoint:
      return {comm, tid, cpu, time, event, trace};
    case EventClass::raw:
      return kUsual + Fields{addr, data_src, weight, ins_lat, retire_lat, phys_addr, data_page_size, code_page_size};
    default:
      return kUsual;
  }
}

bool fits(Field field, EventClass type) {
  if (type == EventClass::tracepoint) return true;
  return field != trace && (field != bpf_output || type == EventClass::software);
}

Field field_named(std::string_view name) {
  const auto* const found = std::ranges::find(kNames, name);
  if (found != kNames.end()) return static_cast<Field>(found - kNames.begin());
  const std::string quoted = "'" + std::string(name) + "'";
  if (name == "metric") refuse("perf's field 'metric' is not supported: it needs perf's tables of metrics");
  if (std::ranges::find(kDisassembled, name) != kDisassembled.end()) {
    refuse("perf's field " + quoted + " is not supported: it needs a disassembler");
  }
  std::string known;
  for (const std::string_view other : kNames) known.append(known.empty() ? "" : ", ").append(other);
  refuse(quoted + " is no field; there are " + known);
}

/// Takes a prefix such as `sw:` off the list.
std::optional<EventClass> take_class(std::string_view& list) {
  const std::size_t colon = list.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::string_view prefix = list.substr(0, colon + 1);
  const auto* const found = std::ranges::find(kPrefixes, prefix);
  if (found == kPrefixes.end()) {
    refuse("'" + std::string(prefix) + "' is none of hw:, sw:, trace:, raw:, break: and synth:");
  }
  list.remove_prefix(prefix.size());
  return static_cast<EventClass>(found - kPrefixes.begin());
}

struct Edit {
  Fields added;
  Fields removed;
};

Edit parse_list(std::string_view list, std::optional<EventClass> only) {
  Edit edit;
  std::optional<bool> has_signs;
  while (!list.empty()) {
    std::string_view item = list.substr(0, list.find(','));
    list.remove_prefix(std::min(list.size(), item.size() + 1));
    if (item.empty()) continue;
    const char sign = item.front();
    const bool has_sign = sign == '+' || sign == '-';
    if (std::exchange(has_signs, has_sign) == !has_sign) refuse("fields with and without + or - cannot be mixed");
    const Field field = field_named(item.substr(has_sign ? 1 : 0));
    if (only && !fits(field, *only)) refuse("events of that class have no field '" + std::string(name_of(field)) + "'");
    const Fields one{field};
    edit = sign == '-' ? Edit{edit.added - one, edit.removed + one} : Edit{edit.added + one, edit.removed - one};
  }
  return edit;
}

void apply_list(std::string_view list, Choices& choices) {
  const std::optional<EventClass> only = take_class(list);
  if (!only && list.empty()) refuse("the list of fields is empty");
  const Edit edit = parse_list(list, only);
  // As in perf, even the hyphen of `bpf-output` keeps the fields that were there.
  const bool replaces = list.find_first_of("+-") == std::string_view::npos;
  for (std::size_t index = 0; index < choices.size(); ++index) {
    const auto type = static_cast<EventClass>(index);
    if (only && type != *only) continue;
    Fields added = edit.added;
    for (const Field field : {trace, bpf_output}) {
      if (!fits(field, type)) added = added - Fields{field};
    }
    Choice& choice = choices[index];
    choice.fields = (replaces ? Fields() : choice.fields) + added - edit.removed;
    choice.demanded = choice.demanded + (only ? Fields() : added) - edit.removed;
    choice.refused = choice.refused + edit.removed - added;
    choice.is_default = false;
  }
}

}  // namespace

std::string_view name_of(Field field) { return kNames[static_cast<std::size_t>(field)]; }

std::span<const std::string_view> field_names() { return kNames; }

Choices choose_fields(std::span<const std::string> arguments) {
  Choices choices;
  for (std::size_t index = 0; index < choices.size(); ++index) {
    choices[index].fields = defaults_of(static_cast<EventClass>(index));
  }
  for (const std::string& argument : arguments) apply_list(argument, choices);
  for (Choice& choice : choices) {
    if (choice.fields.has(dsoff)) choice.fields = choice.fields + Fields{dso};
  }
  return choices;
}

}  // namespace perfmill::script
