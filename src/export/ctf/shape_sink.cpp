#include "export/ctf/shape_sink.hpp"

#include <bit>

#include "perfmill/error.hpp"

namespace perfmill::ctf {
namespace {

// A shape has a code and a NUL-terminated name for each value. An object's members follow it, or a list's first
// item, and then kEnd.
constexpr char kBoolean = 'b';
constexpr char kNumber32 = 'u';
constexpr char kSigned32 = 's';
constexpr char kNumber = 'U';
constexpr char kSigned = 'S';
constexpr char kHex = 'X';
constexpr char kReal = 'R';
constexpr char kText = 'T';
constexpr char kBytes = 'B';
constexpr char kObject = '{';
constexpr char kList = '[';
constexpr char kEnd = '.';

struct Member {
  std::string_view name;
  std::string type;
  bool is_sequence = false;
};

[[noreturn]] void refuse_list() { throw Error(ErrorCode::unsupported, "a record has a list that CTF cannot hold"); }

FieldList take_members(std::string_view& shape);

std::string scalar_type(char code) {
  switch (code) {
    case kBoolean:
      return integer_type(1);
    case kNumber32:
      return integer_type(4);
    case kSigned32:
      return integer_type(4, Notation::signed_decimal);
    case kSigned:
      return integer_type(8, Notation::signed_decimal);
    case kHex:
      return integer_type(8, Notation::hex);
    case kReal:
      return "floating_point { exp_dig = 11; mant_dig = 53; align = 8; }";
    case kText:
      return std::string(kStringType);
    default:
      return integer_type(8);
  }
}

Member take_member(std::string_view& shape) {
  const char code = shape.front();
  Member member{shape.substr(1, shape.find('\0') - 1)};
  shape.remove_prefix(member.name.size() + 2);
  if (code == kBytes) return {member.name, integer_type(1, Notation::hex), true};
  if (code != kObject && code != kList) return {member.name, scalar_type(code)};

  if (code == kObject) {
    member.type = take_members(shape).struct_type();
  } else {
    member.type = shape.front() == kEnd ? integer_type(8) : take_member(shape).type;
    member.is_sequence = true;
  }
  shape.remove_prefix(1);
  return member;
}

FieldList take_members(std::string_view& shape) {
  FieldList fields;
  while (!shape.empty() && shape.front() != kEnd) {
    const Member member = take_member(shape);
    if (member.is_sequence) {
      fields.add_sequence(member.type, member.name);
    } else {
      fields.add(member.type, member.name);
    }
  }
  return fields;
}

}  // namespace

FieldList ShapeSink::declare(std::string_view shape) { return take_members(shape); }

template <class T>
void ShapeSink::put(T value) {
  Encoder out = buffer_.room(sizeof value);
  out.put(value);
  buffer_.keep(out);
}

template <class T>
void ShapeSink::scalar(char code, std::string_view name, T value) {
  begin_value(code, name);
  put(value);
  end_value();
}

void ShapeSink::number32(std::string_view name, std::uint32_t value) { scalar(kNumber32, name, value); }
void ShapeSink::signed_number32(std::string_view name, std::int32_t value) { scalar(kSigned32, name, value); }
void ShapeSink::number(std::string_view name, std::uint64_t value) { scalar(kNumber, name, value); }
void ShapeSink::signed_number(std::string_view name, std::int64_t value) { scalar(kSigned, name, value); }
void ShapeSink::hex(std::string_view name, std::uint64_t value) { scalar(kHex, name, value); }
void ShapeSink::real(std::string_view name, double value) { scalar(kReal, name, std::bit_cast<std::uint64_t>(value)); }
void ShapeSink::boolean(std::string_view name, bool value) { scalar<std::uint8_t>(kBoolean, name, value ? 1 : 0); }

void ShapeSink::text(std::string_view name, std::string_view value) {
  begin_value(kText, name);
  Encoder out = buffer_.room(Encoder::kTextGrowth * value.size() + 1);
  out.text(value);
  buffer_.keep(out);
  end_value();
}

void ShapeSink::bytes(std::string_view name, Bytes value) {
  begin_value(kBytes, name);
  put(static_cast<std::uint32_t>(value.size()));
  buffer_.append(value);
  end_value();
}

void ShapeSink::begin_object(std::string_view name) {
  begin_value(kObject, name);
  nests_.emplace_back();
}

void ShapeSink::end_object() {
  nests_.pop_back();
  shape_ += kEnd;
  end_value();
}

void ShapeSink::begin_list(std::string_view name) {
  begin_value(kList, name);
  nests_.push_back({.is_list = true, .length_at = buffer_.size(), .item_begin = shape_.size()});
  put<std::uint32_t>(0);
}

void ShapeSink::end_list() {
  detail::store(buffer_.data() + nests_.back().length_at, nests_.back().length, swapped_);
  end_object();
}

void ShapeSink::begin_value(char code, std::string_view name) {
  if ((code == kList || code == kBytes) && !nests_.empty() && nests_.back().is_list) refuse_list();
  shape_.append(1, code).append(name).append(1, '\0');
}

void ShapeSink::end_value() {
  if (nests_.empty() || !nests_.back().is_list) return;
  Nest& list = nests_.back();
  if (++list.length == 1) {
    list.item_end = shape_.size();
    return;
  }
  const std::string_view shape = shape_;
  if (shape.substr(list.item_end) != shape.substr(list.item_begin, list.item_end - list.item_begin)) refuse_list();
  shape_.resize(list.item_end);
}

}  // namespace perfmill::ctf
