#pragma once

#include "export/ctf/encoding.hpp"
#include "export/ctf/tsdl.hpp"
#include "export/ctf/used_binaries.hpp"
#include "export/location_cache.hpp"

namespace perfmill::ctf {

/// Declares the fields that Namer::append() writes for samples of this format.
void declare_names(Flags<SampleField> format, FieldList& fields);

/// What the workers of a conversion with CtfOptions::symbols share. The prepare step has the tracker.
struct Naming {
  Naming(const Recording& recording, const SymbolOptions& options)
      : symbolizer(recording, options), tracker(recording) {}

  Symbolizer symbolizer;
  ProcessTracker tracker;
  UsedBinaries binaries;
  std::size_t workers = 0;
};

/// Ends the events of one worker's samples with their names.
class Namer {
 public:
  Namer(Naming& naming, bool swapped);

  /// For the prepare step.
  void follow(const Batch& batch);
  /// `record` is a sample of that batch, and its other fields are the last in `events`.
  void append(const Record& record, EventBuffer& events);
  /// Stacks grow tenfold and more by name. So a worker encodes only this much ahead of its turn to write.
  std::size_t most_bytes_ahead() const;

 private:
  void append_leaf(const Location& location, EventBuffer& events);
  void append_stack(const Stack& stack, EventBuffer& events);
  void put_place(const Location& location, std::string_view function);

  Naming& naming_;
  StackResolver resolver_;
  ThreadStates threads_;
  const Record* first_record_ = nullptr;
  exporting::LocationCache leaves_;
  exporting::LocationCache frames_;
  EventBuffer scratch_;
};

}  // namespace perfmill::ctf
