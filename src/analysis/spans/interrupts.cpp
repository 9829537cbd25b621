#include <array>

#include "analysis/spans/nesting_pairer.hpp"

namespace perfmill::analysis {
namespace {

std::string name_of_softirq(std::uint32_t number) {
  constexpr std::array kNames{"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                              "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};
  return number < kNames.size() ? kNames[number] : "softirq_" + std::to_string(number);
}

/// Pairs by CPU: devices' handlers, x86's own vectors such as the timer's, and softirqs.
class IrqPairer final : public NestingPairer {
 public:
  explicit IrqPairer(SpanLog& log) : NestingPairer(log, SpanKind::irq) {}

  bool needs_stack(const Event& /*event*/) const override { return false; }

  std::optional<Role> claim(const Event& event, std::span<const Event> /*all*/) override {
    const TracepointFormat* const format = event.tracepoint();
    if (format == nullptr) return std::nullopt;
    const std::string_view name = format->name();
    const bool begins = name.ends_with("_entry");
    if (!begins && !name.ends_with("_exit")) return std::nullopt;
    const std::string_view stem = name.substr(0, name.rfind('_'));
    if (format->system() == "irq_vectors") {
      sources_.push_back({Source::vector, begins, format->find("vector"), nullptr, stem});
    } else if (format->system() == "irq" && stem == "irq_handler") {
      sources_.push_back({Source::handler, begins, format->find("irq"), format->find("name")});
    } else if (format->system() == "irq" && stem == "softirq") {
      sources_.push_back({Source::soft, begins, format->find("vec")});
    } else {
      return std::nullopt;
    }
    return static_cast<Role>(sources_.size() - 1);
  }

  void take(Role role, const Hit& hit) override {
    const Source& source = sources_[role];
    const std::optional<std::int64_t> field = integer_of(hit.sample(), source.number);
    if (!field) return log().drop(SpanKind::irq, hit, source.begins ? SpanGap::no_end : SpanGap::no_begin);
    const auto number = static_cast<std::uint32_t>(*field);
    const std::uint64_t id = (std::uint64_t{source.sort} << 32) | number;
    const std::optional<std::uint32_t> cpu = hit.cpu;
    Nest& nest = nest_of(cpu ? key_of_cpu(*cpu) : key_of_thread(hit));
    const Open* const open = innermost_of(nest, id);
    if (!source.begins) {
      const std::string_view name = open != nullptr ? open->name : std::string_view();
      return close(nest, open, {.name = name, .detail = source.sort == Source::soft ? "soft" : "hard"}, hit);
    }
    // No handler interrupts itself.
    drop_from(nest, open, SpanGap::no_end);
    std::string& name = push(nest, id, hit).name;
    name = source.sort == Source::handler ? text_of(hit.sample(), source.handler_name) : source.stem;
    if (name.empty()) name = source.sort == Source::soft ? name_of_softirq(number) : "irq_" + std::to_string(number);
  }

 private:
  struct Source {
    enum Sort : std::uint8_t { handler, vector, soft } sort;
    bool begins = false;
    const TracepointField* number = nullptr;
    const TracepointField* handler_name = nullptr;
    std::string_view stem{};
  };

  std::vector<Source> sources_;  ///< By role.
};

}  // namespace

std::unique_ptr<Pairer> irq_pairer(SpanLog& log) { return std::make_unique<IrqPairer>(log); }

}  // namespace perfmill::analysis
