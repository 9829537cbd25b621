#include "io/file_cache.hpp"

#include <sys/resource.h>

#include <algorithm>

namespace perfmill::io {
namespace {

/// A quarter of the allowance leaves room for a second cache and for the program around us.
std::size_t descriptor_share() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return 16;
  return std::clamp<std::size_t>(limit.rlim_cur / 4, 1, 1024);
}

}  // namespace

FileCache::FileCache(int flags) : flags_(flags), capacity_(descriptor_share()) {}

std::size_t FileCache::add(std::string path) {
  entries_.push_back({std::move(path), File()});
  return entries_.size() - 1;
}

const File& FileCache::get(std::size_t number) {
  Entry& entry = entries_[number];
  if (entry.file.is_open()) return entry.file;
  if (open_.size() < capacity_) {
    open_.push_back(number);
  } else {
    entries_[open_[next_victim_]].file.close();
    open_[next_victim_] = number;
    next_victim_ = (next_victim_ + 1) % capacity_;
  }
  entry.file = File::open(entry.path, flags_);
  return entry.file;
}

void FileCache::close_all() {
  for (const std::size_t number : open_) entries_[number].file.close();
  open_.clear();
  next_victim_ = 0;
}

}  // namespace perfmill::io
