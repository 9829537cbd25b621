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
    const Depths& depths = depths_of(sample.event());
    const auto [end, user_start] = list_callchain(sample, thread, limit_, depths.callchain, addresses);
    if (user_start >= addresses.size()) {
      if (!format.has(SampleField::stack_user)) return end;
      // As in perf, the unwound frames have a limit of their own.
      const StackEnd user_end = unwinder().unwind(sample, thread.user, limit_, addresses, dumps_);
      return user_end == StackEnd::complete ? end : user_end;
    }
    if (format.has(SampleField::branch_stack) && has_branch_callchain(sample)) {
      return list_branch_callchain(sample, depths.branches, user_start, limit_, addresses);
    }
    if (format.has(SampleField::regs_user)) add_leaf_caller(sample, thread, user_start, addresses);
    if (addresses.size() <= limit_) return end;
    addresses.pop_back();
    return StackEnd::depth_limit;
  }

 private:
  /// How much an event can record.
  struct Depths {
    std::size_t callchain = 0;
    std::size_t branches = 0;
  };

  /// The chain of frame records skips the caller of a function that has not made a record.
  void add_leaf_caller(const Sample& sample, const ThreadState& thread, std::size_t leaf,
                       std::vector<StackAddress>& addresses) {
    const auto registers = sample.user_registers();
    if (!registers || leaf + 1 == addresses.size()) return;
    const auto caller = unwinder().link_register_caller(*registers, thread.user, addresses[leaf].address);
    if (!caller) return;
    addresses.insert(addresses.begin() + static_cast<std::ptrdiff_t>(leaf + 1), {*caller - 1, CpuMode::user});
  }

  const Depths& depths_of(const Event& event) {
    constexpr std::uint16_t kDefaultKernelLimit = 127;
    if (event.index() >= depths_.size()) depths_.resize(event.index() + 1);
    std::optional<Depths>& depths = depths_[event.index()];
    if (!depths) {
      depths = {event.attr().max_stack().value_or(kDefaultKernelLimit),
                branch_capacity(event, images_.environment().metadata)};
    }
    return *depths;
  }

  Unwinder& unwinder() { return unwinder_ ? *unwinder_ : unwinder_.emplace(images_); }

  ImageCache& images_;
  DumpGauge& dumps_;
  std::size_t limit_;
  std::optional<Unwinder> unwinder_;
  std::vector<std::optional<Depths>> depths_;  ///< By event.
};

StackWalker::StackWalker(ImageCache& images, DumpGauge& dumps) : state_(std::make_unique<State>(images, dumps)) {}
StackWalker::~StackWalker() = default;

StackEnd StackWalker::walk(const Sample& sample, const ThreadState& thread, std::vector<StackAddress>& addresses) {
  return state_->walk(sample, thread, addresses);
}

}  // namespace perfmill::symbols
