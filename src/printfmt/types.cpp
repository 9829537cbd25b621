#include "printfmt/types.hpp"

#include <algorithm>
#include <string_view>

#include "base/parse.hpp"
#include "printfmt/tokens.hpp"

namespace perfmill::printfmt {
namespace {

/// For `u8`, `__s32`, `__be16`, `uint64_t` and their like.
std::optional<Type> sized_typedef(std::string_view word) {
  base::take_prefix(word, "__");
  if (word.ends_with("_t")) word.remove_suffix(2);
  const std::size_t digits = std::min(word.find_first_of("1368"), word.size());
  const std::string_view prefix = word.substr(0, digits);
  if (!base::is_one_of(prefix, {"u", "s", "be", "le", "int", "uint"})) return std::nullopt;
  const unsigned bits = base::to_number<unsigned>(word.substr(digits)).value_or(0);
  if (bits != 8 && bits != 16 && bits != 32 && bits != 64) return std::nullopt;
  return Type{bits / 8, base::is_one_of(prefix, {"s", "int"})};
}

std::optional<Type> named_type(std::string_view word, unsigned long_size) {
  if (word == "char") return Type{1, true};
  if (base::is_one_of(word, {"bool", "_Bool"})) return Type{1, false};
  if (word == "short") return Type{2, true};
  if (base::is_one_of(word, {"int", "pid_t"})) return kInt;
  if (base::is_one_of(word, {"uint", "gfp_t", "dev_t"})) return Type{4, false};
  if (base::is_one_of(word, {"long", "ssize_t"})) return Type{long_size, true};
  if (base::is_one_of(word, {"ulong", "size_t", "uintptr_t"})) return Type{long_size, false};
  if (base::is_one_of(word, {"loff_t", "ktime_t"})) return Type{8, true};
  return sized_typedef(word);
}

}  // namespace

Type common_type(Type left, Type right) {
  left = promoted(left);
  right = promoted(right);
  if (left.size != right.size) return left.size > right.size ? left : right;
  return {left.size, left.is_signed && right.is_signed};
}

TypeName take_type_name(Tokens& tokens, unsigned long_size) {
  TypeName type;
  std::string_view name = "int";
  std::string_view sign;
  unsigned words = 0;
  unsigned longs = 0;
  for (; tokens.at(Token::Kind::name); ++words) {
    const std::string_view word = tokens.take().text;
    if (word == "long") ++longs;
    if (base::is_one_of(word, {"signed", "unsigned"})) {
      sign = word;
    } else if (!base::is_one_of(word, {"const", "volatile", "int"})) {
      name = word;
    }
  }
  while (tokens.accept("*")) ++type.stars;
  type.base = named_type(name, long_size);
  if (type.base && longs > 1) type.base->size = 8;
  if (type.base && !sign.empty()) type.base->is_signed = sign == "signed";
  type.is_bool = type.stars == 0 && base::is_one_of(name, {"bool", "_Bool"});
  type.is_certain = type.base || words > 1 || type.stars > 0 || name.ends_with("_t");
  return type;
}

}  // namespace perfmill::printfmt
