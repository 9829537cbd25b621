#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "export/script/fields.hpp"
#include "perfmill/metadata.hpp"
#include "perfmill/script.hpp"
#include "printfmt/printer.hpp"

namespace perfmill::script {

/// How the lines of one event look.
struct Plan {
  Event event;
  Fields fields;      ///< Empty if its samples are hidden.
  std::string label;  ///< The event column.
  std::size_t comm_width = 0;
  bool has_no_period = false;  ///< perf then shows 0, although each sample counts.
  bool has_trailers = false;
  bool has_wall_clock = false;
  bool names_addr = false;       ///< The data address gets a symbol too.
  bool is_branch_trace = false;  ///< Each sample is a branch from `ip` to `addr`.
  bool is_unprintable = false;   ///< It is to show a print format that is missing or did not compile.
  std::optional<printfmt::Printer> printer;
};

/// Works out each event's plan once. Plans live as long as it does, and never change.
class Planner {
 public:
  /// Throws Error (unsupported) for a field that is demanded but not recorded.
  Planner(const Recording& recording, const ScriptOptions& options);

  /// It asks the recording about an event that it has not seen.
  const Plan& of(const Event& event) {
    const Plan* const known = event.index() < by_index_.size() ? by_index_[event.index()] : nullptr;
    return known != nullptr && known->event.name().data() == event.name().data() ? *known : add(event);
  }
  /// For the records whose event cannot be told. Null if there is no event at all.
  const Plan* first() { return recording_.events().empty() ? nullptr : &of(recording_.events().front()); }

  /// Whether the choice for any class has one of these fields.
  bool may_show(Fields fields) const;
  bool may_show_stacks() const;

 private:
  const Plan& add(const Event& event);
  Fields fields_of_class(const Event& event);
  Fields with_stack_fields(const Choice& choice, EventClass type) const;
  void compile_print_format(Plan& plan);

  const Recording& recording_;
  const ScriptOptions& options_;
  Choices choices_;
  std::array<std::optional<Fields>, kEventClasses> settled_;
  std::size_t name_width_ = 0;
  /// A stream may replace the recording's own while workers print.
  std::unique_ptr<const TracingData> tracing_;
  std::deque<Plan> plans_;
  std::vector<const Plan*> by_index_;
};

}  // namespace perfmill::script
