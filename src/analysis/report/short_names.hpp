#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

namespace perfmill::analysis {

/// A long C++ or Rust name, shortened until it fits a table. It loses its return type, its parameters and the
/// namespaces of its template arguments, then those arguments from the innermost on, and then its outer namespaces.
/// Other names stay whole.
std::string short_name(std::string_view name);

/// Whether a user who typed this means the function: by its whole name, as ShortNames shows it, or without any
/// template arguments and parameters.
bool is_called(std::string_view full_name, std::string_view typed);

/// Short names that stay distinct: those that would be equal get a tag, such as ` #3fa2`, made from the whole name.
class ShortNames {
 public:
  ShortNames() = default;
  /// The names may repeat, and must outlive this.
  explicit ShortNames(std::span<const std::string_view> names);

  std::string_view operator()(std::string_view name) const;

 private:
  std::unordered_map<std::string_view, std::string> shortened_;
};

}  // namespace perfmill::analysis
