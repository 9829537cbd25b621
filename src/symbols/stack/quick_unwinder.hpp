#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "symbols/recent_mappings.hpp"
#include "symbols/stack/frame_cursor.hpp"

namespace perfmill::symbols {

/// Unwinds the stacks in which every frame is found by the stack pointer or the frame pointer, as nearly all that
/// compilers make are. It follows only those two registers, and keeps a site's rules in eight bytes for all processes.
/// It gives what FrameCursor gives, and leaves any other stack to that.
class QuickUnwinder {
 public:
  explicit QuickUnwinder(ImageCache& images) : images_(images) {}

  /// Appends at most `limit` addresses, and says why the stack ends. Empty if it cannot; some may then be appended.
  std::optional<StackEnd> unwind(const AddressSpace& space, const Architecture& architecture, std::uint64_t address,
                                 const RegisterFile& registers, StackDump stack, std::size_t limit,
                                 std::vector<StackAddress>& addresses);

 private:
  struct Step {
    enum class Kind : std::uint8_t { other, outermost, from_stack_pointer, from_frame_pointer };

    std::int32_t frame_address : 24 = 0;
    Kind kind : 8 = Kind::other;
    // These two are offsets from the frame address; 0 for a value still in its register.
    std::int16_t return_address = 0;
    std::int16_t frame_pointer = 0;
  };
  struct Slot {
    std::uint64_t key = 0;
    Step step;
  };

  Step step_at(const KeyedRange& range, std::uint64_t address, bool is_caller, const AddressSpace& space);
  static Step compile(const CodeSite& site, bool is_caller);
  KeyedRange range_of(const AddressSpace& space, const Architecture& architecture, std::uint64_t address);

  ImageCache& images_;
  RecentMappings recent_;
  std::vector<const Image*> codes_{nullptr};  ///< By KeyedRange::code, of which 0 is for what cannot be unwound here.
  std::unordered_map<const Image*, std::uint32_t> code_numbers_;
  /// Each new mapping of a process makes its ranges stale, and ImageCache::get() may ask the file system.
  std::unordered_map<std::shared_ptr<const Binary>, const Image*> binary_images_;
  std::vector<Slot> slots_ = std::vector<Slot>(1 << 10);
  std::size_t used_slots_ = 0;
};

}  // namespace perfmill::symbols
