#pragma once

#include "export/ctf/encoding.hpp"
#include "export/ctf/tsdl.hpp"
#include "export/ctf/used_binaries.hpp"
#include "export/text/site_texts.hpp"
#include "perfmill/sample_pass.hpp"

namespace perfmill::ctf {

/// Declares the fields that Namer::append() writes for samples of this format.
void declare_names(Flags<SampleField> format, FieldList& fields);

/// What the workers of a conversion with CtfOptions::symbols share.
struct Naming {
  UsedBinaries binaries;
  std::size_t workers = 0;
};

/// The encoded fields of a sample's own site, or of the frames of a site in a stack.
class SiteFields final : public exporting::SiteTexts {
 public:
  SiteFields(Naming& naming, bool swapped, bool is_in_stack)
      : SiteTexts(false), naming_(naming), scratch_(swapped), is_in_stack_(is_in_stack) {}

 private:
  std::size_t count_parts(const Site& site) const override { return is_in_stack_ ? site.frames.size() : 1; }
  void write_address(std::uint64_t address, exporting::Text& out) override;
  void write_part(const Site& site, std::size_t part, exporting::Text& out) override;
  void move_scratch_to(exporting::Text& out);

  Naming& naming_;
  EventBuffer scratch_;
  bool is_in_stack_;
};

/// Ends the events of one worker's samples with their names.
class Namer {
 public:
  Namer(Naming& naming, bool swapped);

  void start(const SampleBatch& batch) { batch_ = &batch; }
  /// `record` is a sample of that batch, and its other fields are the last in `events`.
  void append(const Record& record, EventBuffer& events);
  void forget_sites();

  /// Stacks grow tenfold and more by name. So a worker encodes only this much ahead of its turn to write.
  std::size_t most_bytes_ahead() const;

 private:
  void append(SiteFields& fields, std::span<const SiteAddress> addresses, EventBuffer& events);

  Naming& naming_;
  const SampleBatch* batch_ = nullptr;
  SiteFields leaves_;
  SiteFields frames_;
  exporting::Text encoded_{false};
};

}  // namespace perfmill::ctf
