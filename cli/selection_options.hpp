#pragma once

#include "options.hpp"
#include "perfmill/selection.hpp"

namespace perfmill::cli {

/// Declares `--time`, `--pid`, `--tid`, `--comm`, `--cpu` and `--event`, for a command that reads samples.
void declare_selection(Options& options, Selection& selection);

/// Appends the items of a list with commas. Those between a pair of `bracket`s are part of their item.
void add_names(const std::string& list, std::vector<std::string>& names, char bracket = '\0');
/// The same for functions: a comma within their parameters or template arguments parts nothing.
void add_function_names(const std::string& list, std::vector<std::string>& names);

}  // namespace perfmill::cli
