#include "rewrite/pack/code_packer.hpp"

namespace perfmill::rewrite {

std::uint64_t CodePacker::add(std::span<const samples::SiteTable::Row* const> sites, std::uint64_t address) {
  const samples::SiteTable::Row& first = *sites.front();
  const symbols::FunctionCode code = first.image()->code_around(first, address);
  symbols::packed::Function function{
      code.start, code.site_address - first.offset, code.bytes, code.instruction_set, code.remark, code.built_at};
  std::map<std::uint64_t, analysis::Hits> hits;
  for (const samples::SiteTable::Row* const site : sites) hits[site->offset + function.bias] = {1, 1};

  // The answers are noted as a listing asks for them, so that a later listing finds just what it needs.
  symbols::FunctionCode watched = code;
  std::map<std::uint64_t, symbols::packed::TargetRow> targets;
  watched.symbol = [&](std::uint64_t target) {
    const std::optional<symbols::SymbolHit> hit = code.symbol ? code.symbol(target) : std::nullopt;
    if (hit) targets[target] = {target, frames_.text(hit->name), hit->offset};
    return hit;
  };
  watched.source = [&](std::uint64_t instruction, std::vector<Frame>& frames) {
    if (code.source) code.source(instruction, frames);
    const std::uint64_t frame = frames_.stack(frames, first.symbol);
    if (function.origins.empty() || function.origins.back().frame != frame)
      function.origins.push_back({instruction, frame});
  };
  Annotation annotation = analysis::list_function({}, std::move(watched), hits, false);
  for (const auto& [target, row] : targets) function.targets.push_back(row);
  sources_.quote(code, annotation);
  keep_sources(annotation);
  code_.functions.push_back(std::move(function));
  return code_.functions.size();
}

void CodePacker::keep_sources(const Annotation& annotation) {
  for (const Annotation::Line& line : annotation.lines) {
    const Annotation::File& file = annotation.files[line.file];
    if (file.read_from.empty()) {
      if (line.total_samples != 0) missing_sources_.insert(file.path);
      continue;
    }
    symbols::SourceText& source = code_.sources[file.path];
    source.is_newer = file.is_newer;
    if (line.text) source.lines[line.line] = *line.text;
  }
}

}  // namespace perfmill::rewrite
