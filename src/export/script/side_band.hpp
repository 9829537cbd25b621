#pragma once

#include "export/script/columns.hpp"
#include "perfmill/sample_pass.hpp"

// The lines of `--show-*-events`.
namespace perfmill::script {

bool is_shown(RecordType type, const ScriptRecords& shown);

/// The trailer's; for an event without trailers, what the body tells.
Origin side_band_origin(const Record& record, const Plan& plan);

/// What follows the columns, up to the end of the line.
void add_side_band(const SampleBatch& batch, std::size_t index, Text& out);

}  // namespace perfmill::script
