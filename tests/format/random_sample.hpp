#pragma once

#include "support/abi.hpp"
#include "support/random.hpp"

namespace perfmill::test {

/// Any sample format that the kernel accepts, with any settings for reads, branches, registers and the stack.
EventSpec random_event(Random& random);
/// Has a value for every field, whether or not the event records it.
SampleSpec random_sample(Random& random, const EventSpec& event);

}  // namespace perfmill::test
