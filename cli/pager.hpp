#pragma once

#include <string>

// The user's pager. Commands need only page_output() and print(), of console.hpp.
namespace perfmill::cli {

/// From now on page_output() does nothing, and an earlier call is taken back unless output has begun.
void forbid_paging();

/// Where results go: to the pager, which the first call starts, or else to standard output.
int results_descriptor();

/// Keeps a line for standard error until the pager ends, which would draw over it. False if there is no need.
bool hold_back(const std::string& line);

/// Waits until the user leaves the pager, and then writes the lines that were held back.
void finish_paging();

}  // namespace perfmill::cli
