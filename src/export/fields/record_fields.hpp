#pragma once

#include "export/fields/field_sink.hpp"

namespace perfmill {
class Counters;
class Record;
class Sample;
}  // namespace perfmill

// The one description of each record, in the keys of `dump --json`. Each function adds members to the object that the
// caller has open, and only those that the record holds.
namespace perfmill::exporting {

/// Everything: its type, its place and describe_contents().
void describe_record(const Record& record, FieldSink& sink);
/// Its header, its event, and its sample fields or else its body and trailer.
void describe_contents(const Record& record, FieldSink& sink);

/// What is between header and trailer, for any record but a Sample; as `bytes` if its type is unknown. For the kernel's
/// records, the names have static storage.
void describe_body(const Record& record, FieldSink& sink);
void describe_sample(const Sample& sample, FieldSink& sink);

// The parts of the above. The first two return false, and add nothing, for a type that they do not know.
bool describe_kernel_body(const Record& record, FieldSink& sink);
bool describe_tool_body(const Record& record, FieldSink& sink);
void describe_counters(const Counters& counters, FieldSink& sink);

}  // namespace perfmill::exporting
