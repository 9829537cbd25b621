#pragma once

#include "handle.hpp"
#include "values.hpp"

namespace perfmill::python {

/// What is held in memory and shown in any form: reports, diffs, annotations, findings and flame graphs.
void define_reports(nb::module_& module);
/// What is written to a path.
void define_outputs(nb::module_& module);

}  // namespace perfmill::python
