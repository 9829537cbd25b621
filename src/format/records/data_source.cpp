#include "perfmill/data_source.hpp"

#include <algorithm>

namespace perfmill {
namespace {

/// The names of the bits from `first` to `last` that are set.
template <class Bit>
std::string names_of(Flags<Bit> flags, Bit first, Bit last) {
  std::string names;
  for (auto bit = static_cast<unsigned>(first); bit <= static_cast<unsigned>(last); bit *= 2) {
    if (flags.has(static_cast<Bit>(bit)))
      names.append(names.empty() ? "" : " or ").append(name_of(static_cast<Bit>(bit)));
  }
  return names;
}

}  // namespace

std::string DataSource::operation_name() const {
  return names_of(operation(), MemoryOperation::load, MemoryOperation::execute);
}

std::string DataSource::level_name() const {
  const MemoryLevelNumber number = level_number();
  std::string name = number != MemoryLevelNumber::unset && number != MemoryLevelNumber::not_available
                         ? (is_remote() ? "remote " : "") + std::string(name_of(number))
                         : names_of(level(), MemoryLevel::l1, MemoryLevel::uncached);
  const std::string outcome = names_of(level(), MemoryLevel::hit, MemoryLevel::miss);
  if (!name.empty() && !outcome.empty()) name += ' ';
  std::ranges::replace(name, '_', ' ');
  return name + outcome;
}

}  // namespace perfmill
