#include "export/script/source_code.hpp"

#include <filesystem>

#include "symbols/text_file.hpp"

namespace perfmill::script {
namespace {

constexpr std::size_t kMostBytes = std::size_t{32} << 20;
constexpr std::size_t kMostThreads = 1 << 16;

}  // namespace

void SourceCode::add(std::int32_t tid, const Frame& frame, Text& out) {
  if (frame.line == 0) return;
  if (last_lines_.size() >= kMostThreads) last_lines_.clear();
  const std::pair place(std::string(frame.file), frame.line);
  if (std::exchange(last_lines_[tid], place) == place) return;
  const Lines& lines = lines_of(frame.file);
  if (frame.line > lines.size()) return;

  out.add('|');
  const std::size_t start = out.size();
  out.add_decimal(frame.line);
  out.pad_right(start, 8);
  out.add(' ');
  // Tabs are the source's layout, and harmless.
  std::string_view line = lines[frame.line - 1];
  for (std::size_t tab = line.find('\t'); tab != std::string_view::npos; tab = line.find('\t')) {
    out.add_foreign(line.substr(0, tab));
    out.add('\t');
    line.remove_prefix(tab + 1);
  }
  out.add_foreign(line);
  out.add('\n');
}

const SourceCode::Lines& SourceCode::lines_of(std::string_view path) {
  if (const auto known = files_.find(path); known != files_.end()) return known->second;
  if (bytes_kept_ > kMostBytes) {
    files_.clear();
    bytes_kept_ = 0;
  }
  Lines& lines = files_[std::string(path)];
  std::error_code failure;
  if (std::filesystem::file_size(path, failure) > kMostBytes) return lines;
  const std::string text = symbols::read_whole_file(std::string(path)).value_or("");
  for (std::size_t start = 0; start < text.size(); start += lines.back().size() + 1) {
    lines.push_back(text.substr(start, text.find('\n', start) - start));
  }
  bytes_kept_ += text.size() + lines.size() * sizeof(std::string);
  return lines;
}

}  // namespace perfmill::script
