#include "export/arrow/exported.hpp"

#include <array>
#include <bit>
#include <memory>

namespace perfmill::arrow {
namespace {

using Kind = Field::Kind;

struct ArrayData {
  ArrayParts parts;
  std::vector<const void*> buffers;
  std::vector<ArrowArray*> children;
};

struct SchemaData {
  std::string name;
  std::vector<Owned<ArrowSchema>> owned_children;
  std::vector<ArrowSchema*> children;
  Owned<ArrowSchema> dictionary;
};

template <class Data, class Exported>
void release(Exported* exported) {
  delete static_cast<Data*>(exported->private_data);
  exported->release = nullptr;
}

template <class T>
T* unless_empty(Owned<T>& owned) {
  return owned.value.release != nullptr ? &owned.value : nullptr;
}

const char* format_of(const Field& field) {
  constexpr std::array kSigned{"c", "s", "i", "l"};
  constexpr std::array kUnsigned{"C", "S", "I", "L"};
  switch (field.kind) {
    case Kind::integer:
      return (field.is_signed ? kSigned : kUnsigned).at(std::countr_zero(field.width));
    case Kind::boolean:
      return "b";
    case Kind::name:
      return "i";
    case Kind::text:
      return "u";
    case Kind::binary:
      return "z";
    case Kind::list:
      return "+l";
    case Kind::structure:
      break;
  }
  return "+s";
}

}  // namespace

void export_array(ArrayParts parts, std::size_t size, std::size_t null_count, ArrowArray& out) {
  // Not every consumer takes a null pointer for an empty buffer.
  static constexpr std::uint64_t kNothing = 0;
  auto data = std::make_unique<ArrayData>(ArrayData{std::move(parts)});
  for (const Buffer& buffer : data->parts.buffers) {
    data->buffers.push_back(buffer.size() != 0 ? static_cast<const void*>(buffer.bytes().data()) : &kNothing);
  }
  if (null_count == 0) data->buffers.front() = nullptr;
  for (Owned<ArrowArray>& child : data->parts.children) data->children.push_back(&child.value);
  out = {.length = static_cast<std::int64_t>(size),
         .null_count = static_cast<std::int64_t>(null_count),
         .n_buffers = std::ssize(data->buffers),
         .n_children = std::ssize(data->children),
         .buffers = data->buffers.data(),
         .children = data->children.data(),
         .dictionary = unless_empty(data->parts.dictionary),
         .release = release<ArrayData>};
  out.private_data = data.release();
}

void export_schema(const Field& field, ArrowSchema& out) {
  auto data = std::make_unique<SchemaData>();
  data->name = field.name;
  data->owned_children.reserve(field.children.size());
  for (const Field& child : field.children) {
    data->children.push_back(&data->owned_children.emplace_back().value);
    export_schema(child, *data->children.back());
  }
  if (field.kind == Kind::name) export_schema({.kind = Kind::text}, data->dictionary.value);
  out = {.format = format_of(field),
         .name = data->name.c_str(),
         .flags = ARROW_FLAG_NULLABLE,
         .n_children = std::ssize(data->children),
         .children = data->children.data(),
         .dictionary = unless_empty(data->dictionary),
         .release = release<SchemaData>};
  out.private_data = data.release();
}

}  // namespace perfmill::arrow
