#include "analysis/annotate/source_files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "perfmill/error.hpp"
#include "symbols/text_file.hpp"

namespace perfmill::analysis {
namespace {

constexpr std::size_t kMostSourceBytes = std::size_t{32} << 20;

/// Empty unless it is a file that can be quoted.
std::optional<std::int64_t> source_modified_at(const std::string& path) {
  struct stat status {};
  const bool is_usable = ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
                         static_cast<std::uint64_t>(status.st_size) <= kMostSourceBytes &&
                         ::access(path.c_str(), R_OK) == 0;
  return is_usable ? std::optional<std::int64_t>(status.st_mtime) : std::nullopt;
}

}  // namespace

SourceFiles::SourceFiles(const AnnotateOptions& options) : options_(options) {
  for (const std::string& directory : options.source_directories) {
    if (std::error_code ignored; std::filesystem::is_directory(directory, ignored)) continue;
    throw Error(ErrorCode::io, "cannot look for source files in " + directory + ": it is not a directory");
  }
}

void SourceFiles::quote(const symbols::FunctionCode& code, Annotation& annotation) {
  std::vector<const symbols::SourceText*> packed;
  for (Annotation::File& file : annotation.files) {
    if (packed.emplace_back(code.source_text ? code.source_text(file.path) : nullptr) != nullptr) {
      file = {file.path, file.path, packed.back()->is_newer};
    } else {
      locate(code.built_at, file);
    }
  }
  for (Annotation::Line& line : annotation.lines) {
    if (const symbols::SourceText* const text = packed[line.file]) {
      if (const auto found = text->lines.find(line.line); found != text->lines.end()) line.text = found->second;
      continue;
    }
    Annotation::File& file = annotation.files[line.file];
    const std::vector<std::string>* const texts = file.read_from.empty() ? nullptr : lines_of(file.read_from);
    if (texts == nullptr) file = {file.path};
    if (texts != nullptr && line.line <= texts->size()) line.text = (*texts)[line.line - 1];
  }
}

void SourceFiles::locate(std::optional<std::int64_t> built_at, Annotation::File& file) const {
  const auto take = [&](const std::string& path) {
    const std::optional<std::int64_t> modified_at = source_modified_at(path);
    if (modified_at) file = {file.path, path, built_at && *modified_at > *built_at};
    return modified_at.has_value();
  };
  if (options_.map_source_path) {
    if (const std::string mapped = options_.map_source_path(file.path); mapped != file.path && take(mapped)) return;
  }
  // A file that is in its place and unchanged beats a namesake, such as a project's own string.h.
  const std::string& symfs = options_.symbols.symfs;
  if (((!symfs.empty() && take(symfs + '/' + file.path)) || take(std::string(file.path))) && !file.is_newer) return;

  const std::string path = '/' + std::filesystem::path(file.path).lexically_normal().relative_path().string();
  for (std::size_t slash = 0; slash != std::string::npos; slash = path.find('/', slash + 1)) {
    if (path.substr(slash).starts_with("/../")) continue;
    for (const std::string& directory : options_.source_directories) {
      if (take(directory + path.substr(slash))) return;
    }
  }
}

const std::vector<std::string>* SourceFiles::lines_of(const std::string& path) {
  if (const auto known = texts_.find(path); known != texts_.end()) return &known->second;
  const std::optional<std::string> text = symbols::read_whole_file(path);
  if (!text) return nullptr;
  if (bytes_kept_ > kMostSourceBytes) {
    texts_.clear();
    bytes_kept_ = 0;
  }
  std::vector<std::string>& lines = texts_[path];
  for (std::size_t start = 0; start < text->size();) {
    std::string& line = lines.emplace_back(*text, start, text->find('\n', start) - start);
    start += line.size() + 1;
    if (line.ends_with('\r')) line.pop_back();
  }
  bytes_kept_ += text->size() + lines.size() * sizeof(std::string);
  return &lines;
}

}  // namespace perfmill::analysis
