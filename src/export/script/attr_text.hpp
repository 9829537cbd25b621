#pragma once

#include <string>

#include "perfmill/event.hpp"

namespace perfmill::script {

/// The event's name, ids and attr, as in perf's header.
std::string describe_event(const Event& event);

}  // namespace perfmill::script
