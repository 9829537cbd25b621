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

/// Writes the record's type and position, then calls describe_contents().
void describe_record(const Record& record, FieldSink& sink);
/// Writes the record's header and event, then its sample fields, or its body and trailer.
void describe_contents(const Record& record, FieldSink& sink);

/// Writes the fields between header and trailer of any record but a sample; an unknown type gives `bytes`. The field
/// names of kernel records have static storage.
void describe_body(const Record& record, FieldSink& sink);
void describe_sample(const Sample& sample, FieldSink& sink);

// The two halves of describe_body() return false, and write nothing, for a type that they do not know.
bool describe_kernel_body(const Record& record, FieldSink& sink);
bool describe_tool_body(const Record& record, FieldSink& sink);
void describe_counters(const Counters& counters, FieldSink& sink);

}  // namespace perfmill::exporting
