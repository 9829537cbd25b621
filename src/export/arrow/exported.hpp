#pragma once

#include <utility>
#include <vector>

#include "export/arrow/buffer.hpp"
#include "export/arrow/field.hpp"
#include "perfmill/arrow_abi.hpp"

// Hands memory over to the structures of the C data interface.
namespace perfmill::arrow {

/// Releases a schema or an array, unless its consumer has moved it out.
template <class T>
struct Owned {
  Owned() = default;
  Owned(Owned&& other) noexcept : value(std::exchange(other.value, T{})) {}
  Owned& operator=(Owned&&) = delete;
  ~Owned() {
    if (value.release != nullptr) value.release(&value);
  }

  T value{};
};

struct ArrayParts {
  explicit ArrayParts(std::size_t child_count) : children(child_count) {}

  std::vector<Buffer> buffers;  ///< The first is for validity, and is empty if there are no nulls.
  std::vector<Owned<ArrowArray>> children;
  Owned<ArrowArray> dictionary;
};

void export_array(ArrayParts parts, std::size_t size, std::size_t null_count, ArrowArray& out);
void export_schema(const Field& field, ArrowSchema& out);

}  // namespace perfmill::arrow
