#pragma once

#include "format/framing/input.hpp"
#include "perfmill/borrowing.hpp"

namespace perfmill::format {

/// Fills in the catalog's missing names and formats from OpenOptions::like and OpenOptions::tracefs. Makes passes over
/// the input; records framed earlier do not see the change. Throws Error (invalid_argument) on a mismatch.
Borrowing borrow(Input& input);

}  // namespace perfmill::format
