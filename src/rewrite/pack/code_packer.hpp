#pragma once

#include <set>

#include "analysis/annotate/listing.hpp"
#include "analysis/annotate/source_files.hpp"
#include "rewrite/pack/frame_table.hpp"
#include "samples/site_table.hpp"

namespace perfmill::rewrite {

/// Keeps all that `annotate` asks of one binary's sampled functions.
class CodePacker {
 public:
  /// `missing_sources` gets the files of sampled lines that are not found.
  CodePacker(analysis::SourceFiles& sources, std::set<std::string>& missing_sources)
      : sources_(sources), missing_sources_(missing_sources) {}

  /// Takes the sampled sites of one function, and an address that the first had. Gives the function's number.
  std::uint64_t add(std::span<const samples::SiteTable::Row* const> sites, std::uint64_t address);
  const symbols::packed::Code& code() const { return code_; }

 private:
  void keep_sources(const Annotation& annotation);

  analysis::SourceFiles& sources_;
  std::set<std::string>& missing_sources_;
  symbols::packed::Code code_;
  FrameTable frames_{code_.frames};
};

}  // namespace perfmill::rewrite
