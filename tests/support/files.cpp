#include "support/files.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

namespace perfmill::test {

namespace fs = std::filesystem;

std::string recording_path(std::string_view name) { return PERFMILL_RECORDINGS "/" + std::string(name); }

std::vector<std::string> all_recordings() {
  std::vector<std::string> names = list_directory(PERFMILL_RECORDINGS);
  std::erase_if(names, [](const std::string& name) { return name.find(".data") == std::string::npos; });
  return names;
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category(), path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

void write_file(const std::string& path, std::string_view contents) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << contents << std::flush)) throw std::system_error(errno, std::generic_category(), path);
}

std::vector<std::string> list_directory(const std::string& path) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

TempDir::TempDir() : path_(fs::temp_directory_path() / "perfmill-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), path_);
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempDir::write(std::string_view name, std::string_view contents) const {
  std::string path = *this / name;
  write_file(path, contents);
  return path;
}

}  // namespace perfmill::test
