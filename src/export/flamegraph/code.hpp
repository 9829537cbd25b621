#pragma once

#include "export/flamegraph/frames.hpp"
#include "perfmill/annotate.hpp"

namespace perfmill::exporting::flame {

/// JSON as that of `annotate`, in which each function also has its `index` in the table.
std::string describe_code(std::span<const Annotation> code, const Profile& profile, const FunctionTable& functions);

}  // namespace perfmill::exporting::flame
