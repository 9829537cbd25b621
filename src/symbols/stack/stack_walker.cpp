#include "symbols/stack/stack_walker.hpp"

#include <optional>

#include "symbols/stack/branch_callchain.hpp"
#include "symbols/stack/callchain.hpp"
#include "symbols/stack/unwinder.hpp"

namespace perfmill::symbols {

class StackWalker::State {
 public:
  State(ImageCache& images, DumpGauge& dumps)
      : images_(images), dumps_(dumps), limit_(images.environment().options.max_stack) {}

  StackEnd walk(const Sample& sample, const ThreadState& thread, std::vector<StackAddress>& addresses) {
    const Flags<SampleField> format = sample.format();
    if (!format.has(SampleField::callchain)) {
      addresses.clear();
      return StackEnd::not_recorded;
    }
    const auto [end, user_start] = list_callchain(sample, thread, limit_, addresses);
    if (user_start >= addresses.size()) {
      if (!format.has(SampleField::stack_user)) return end;
      // As in perf, the unwound frames have a limit of their own.
      const StackEnd user_end = unwinder().unwind(sample, thread.user, limit_, addresses, dumps_);
      return user_end == StackEnd::complete ? end : user_end;
    }
    if (format.has(SampleField::branch_stack) && has_branch_callchain(sample)) {
      return list_branch_callchain(sample, capacity_of(sample.event()), user_start, limit_, addresses);
    }
    if (format.has(SampleField::regs_user)) add_leaf_caller(sample, thread, user_start, addresses);
    if (addresses.size() <= limit_) return end;
    addresses.pop_back();
    return StackEnd::depth_limit;
  }

 private:
  /// The chain of frame records skips the caller of a function that has not made a record.
  void add_leaf_caller(const Sample& sample, const ThreadState& thread, std::size_t leaf,
                       std::vector<StackAddress>& addresses) {
    const auto registers = sample.user_registers();
    if (!registers || leaf + 1 == addresses.size()) return;
    const auto caller = unwinder().link_register_caller(*registers, thread.user, addresses[leaf].address);
    if (!caller) return;
    addresses.insert(addresses.begin() + static_cast<std::ptrdiff_t>(leaf + 1), {*caller - 1, CpuMode::user});
  }

  std::size_t capacity_of(const Event& event) {
    if (event.index() >= branch_capacities_.size()) branch_capacities_.resize(event.index() + 1);
    std::optional<std::size_t>& capacity = branch_capacities_[event.index()];
    if (!capacity) capacity = branch_capacity(event, images_.environment().metadata);
    return *capacity;
  }

  Unwinder& unwinder() { return unwinder_ ? *unwinder_ : unwinder_.emplace(images_); }

  ImageCache& images_;
  DumpGauge& dumps_;
  std::size_t limit_;
  std::optional<Unwinder> unwinder_;
  std::vector<std::optional<std::size_t>> branch_capacities_;  ///< By event.
};

StackWalker::StackWalker(ImageCache& images, DumpGauge& dumps) : state_(std::make_unique<State>(images, dumps)) {}
StackWalker::~StackWalker() = default;

StackEnd StackWalker::walk(const Sample& sample, const ThreadState& thread, std::vector<StackAddress>& addresses) {
  return state_->walk(sample, thread, addresses);
}

}  // namespace perfmill::symbols
