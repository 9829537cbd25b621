#include "symbols/stack/stack_walker.hpp"

#include "symbols/stack/callchain.hpp"

namespace perfmill::symbols {

class StackWalker::State {
 public:
  explicit State(ImageCache& images) : max_stack_(images.environment().options.max_stack) {}

  StackEnd walk(const Sample& sample, const ThreadState& thread, std::vector<StackAddress>& addresses) const {
    if (!sample.format().has(SampleField::callchain)) {
      addresses.clear();
      return StackEnd::not_recorded;
    }
    return list_callchain(sample, thread, max_stack_, addresses).end;
  }

 private:
  std::size_t max_stack_;
};

StackWalker::StackWalker(ImageCache& images) : state_(std::make_unique<State>(images)) {}
StackWalker::~StackWalker() = default;

StackEnd StackWalker::walk(const Sample& sample, const ThreadState& thread, std::vector<StackAddress>& addresses) {
  return state_->walk(sample, thread, addresses);
}

}  // namespace perfmill::symbols
