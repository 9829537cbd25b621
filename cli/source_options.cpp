#include "source_options.hpp"

#include <filesystem>

#include "words.hpp"

namespace perfmill::cli {

void SourceFlags::declare(Options& options) {
  using Text = const std::string&;
  options.value(
      "--source-dir", "DIR", [this](Text path) { directories_.push_back(path); },
      "Also look here for source files, by the ends of their paths; may be repeated");
  options.value(
      "--source-map", "OLD=NEW", [this](Text text) { add_prefix(text); },
      "Source files that were under OLD are now under NEW; may be repeated");
}

void SourceFlags::declare_prefix(Options& options) {
  options.text("--prefix", "DIR", root_, "Put this before the absolute paths of source files");
  options.value(
      "--prefix-strip", "N",
      [this](const std::string& text) { stripped_folders_ = parse_number<std::size_t>(text, "a number of folders"); },
      "Take so many folders off those paths first");
}

void SourceFlags::check(const Options& options) const {
  if (options.was_given("--prefix-strip") && !root_) throw UsageError("--prefix-strip needs --prefix");
}

void SourceFlags::add_prefix(const std::string& text) {
  const std::size_t sign = text.find('=');
  if (sign == 0 || sign == std::string::npos) throw UsageError("'" + text + "' is not OLD=NEW");
  std::string old = std::filesystem::path(text.substr(0, sign)).lexically_normal();
  if (old.ends_with('/')) old.pop_back();
  prefixes_.emplace_back(old + '/', sign + 1 < text.size() ? text.substr(sign + 1) + '/' : "");
  if (prefixes_.back().second.ends_with("//")) prefixes_.back().second.pop_back();
}

std::string SourceFlags::moved(const std::string& path) const {
  // A build outside its sources records paths such as `build/../src/main.c`.
  const std::string normal = std::filesystem::path(path).lexically_normal();
  for (const auto& [old, now] : prefixes_) {
    if (normal.starts_with(old)) return now + normal.substr(old.size());
    if (path.starts_with(old)) return now + path.substr(old.size());
  }
  if (!root_ || !path.starts_with('/')) return path;
  std::size_t kept = 0;
  for (std::size_t count = 0; count < stripped_folders_ && kept != path.rfind('/'); ++count)
    kept = path.find('/', kept + 1);
  return *root_ + path.substr(kept);
}

}  // namespace perfmill::cli
