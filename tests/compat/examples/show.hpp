// Prints values on one line, for the frozen programs.
#pragma once

#include <iostream>
#include <optional>
#include <string_view>
#include <type_traits>

template <class T>
void put(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    std::cout << ' ' << name_of(value);
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    std::cout << " \"" << value << '"';
  } else {
    std::cout << ' ' << value;
  }
}

template <class T>
void put(const std::optional<T>& value) {
  value ? put(*value) : void(std::cout << " -");
}

void show(std::string_view title, const auto&... values) {
  std::cout << title;
  (put(values), ...);
  std::cout << '\n';
}

/// For what must keep compiling, though its value may change or the recordings do not have it.
void use(const auto&... /*values*/) {}
