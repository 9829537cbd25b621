#pragma once

#include "format/framing/input.hpp"
#include "perfmill/borrowing.hpp"

namespace perfmill::format {

/// Gives the catalog what it lacks from OpenOptions::like and OpenOptions::tracefs. It makes passes over the input, and
/// records that were framed before it do not see the change. Throws Error (invalid_argument) for what does not fit.
Borrowing borrow(Input& input);

}  // namespace perfmill::format
