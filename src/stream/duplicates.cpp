#include "stream/duplicates.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

namespace perfmill::stream {
namespace {

/// Empty at the end.
std::string next_block(std::ifstream& file) {
  std::string block(64 << 10, '\0');
  block.resize(static_cast<std::size_t>(file.read(block.data(), std::ssize(block)).gcount()));
  return block;
}

std::size_t hash_of_files(std::span<const std::string> paths) {
  std::size_t hash = 0;
  for (const std::string& path : paths) {
    for (std::ifstream file(path, std::ios::binary); file;)
      hash = hash * 31 + std::hash<std::string>()(next_block(file));
  }
  return hash;
}

bool have_same_bytes(const std::string& one_path, const std::string& other_path) {
  std::ifstream one(one_path, std::ios::binary);
  std::ifstream other(other_path, std::ios::binary);
  while (one && other) {
    if (next_block(one) != next_block(other)) return false;
  }
  return one.eof() && other.eof();
}

}  // namespace

std::optional<std::string> Duplicates::by_identity(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  const auto [known, is_new] = by_inode_.try_emplace({status.st_dev, status.st_ino}, path);
  return is_new ? std::nullopt : std::optional(known->second);
}

std::optional<std::string> Duplicates::by_content(const std::string& path, std::span<const std::string> files,
                                                  const std::string& kind) {
  std::vector<std::uintmax_t> sizes;
  for (std::error_code absent; const std::string& file : files)
    sizes.push_back(std::filesystem::file_size(file, absent));
  Known fresh{path, {files.begin(), files.end()}};
  const auto [entry, is_first] = by_sizes_and_kind_.try_emplace({std::move(sizes), kind});
  Alike& alike = entry->second;
  if (is_first) {
    alike.unread = std::move(fresh);
    return std::nullopt;
  }
  if (const auto first = std::exchange(alike.unread, std::nullopt))
    alike.by_hash.emplace(hash_of_files(first->files), *first);
  const std::size_t hash = hash_of_files(files);
  for (auto [known, end] = alike.by_hash.equal_range(hash); known != end; ++known) {
    if (std::ranges::equal(known->second.files, files, have_same_bytes)) return known->second.path;
  }
  alike.by_hash.emplace(hash, std::move(fresh));
  return std::nullopt;
}

}  // namespace perfmill::stream
