#include "export/ctf/output_files.hpp"

#include <fcntl.h>

#include <algorithm>
#include <utility>

#include "perfmill/error.hpp"

namespace perfmill::ctf {
namespace {

constexpr std::size_t kWorthAWrite = std::size_t{16} << 10;
constexpr std::size_t kMostGathered = std::size_t{8} << 20;

}  // namespace

OutputFiles::OutputFiles(std::string directory) : directory_(std::move(directory)), files_(O_RDWR | O_CREAT) {}

std::size_t OutputFiles::create(const std::string& name) {
  tails_.emplace_back();
  return files_.add(directory_ + "/" + name);
}

std::uint64_t OutputFiles::total_size() const {
  std::uint64_t total = 0;
  for (std::size_t file = 0; file < tails_.size(); ++file) total += size(file);
  return total;
}

void OutputFiles::append(std::size_t file, Bytes bytes) {
  if (bytes.size() >= kWorthAWrite) {
    flush(file);
    write(file, bytes);
    return;
  }
  std::vector<std::byte>& tail = tails_[file].bytes;
  tail.insert(tail.end(), bytes.begin(), bytes.end());
  gathered_ += bytes.size();
  if (tail.size() >= 4 * kWorthAWrite) flush(file);
  if (gathered_ >= kMostGathered) flush_all();
}

void OutputFiles::patch(std::size_t file, std::uint64_t offset, Bytes bytes) {
  Tail& tail = tails_[file];
  if (offset >= tail.offset) {
    std::ranges::copy(bytes, &tail.bytes[offset - tail.offset]);
  } else {
    files_.get(file).write_at(offset, bytes);
  }
}

std::vector<std::byte> OutputFiles::take_back(std::size_t file, std::uint64_t offset) {
  Tail& tail = tails_[file];
  std::vector<std::byte> bytes(size(file) - offset);
  if (offset >= tail.offset) {
    std::ranges::copy(Bytes(tail.bytes).last(bytes.size()), bytes.begin());
    tail.bytes.resize(offset - tail.offset);
    gathered_ -= bytes.size();
    return bytes;
  }
  flush(file);
  const io::File& written = files_.get(file);
  if (written.read_at(offset, bytes) != bytes.size()) {
    throw Error(ErrorCode::io, written.name() + " shrank while it was being written");
  }
  tail.offset = offset;
  return bytes;
}

void OutputFiles::close() {
  flush_all();
  files_.close_all();
}

void OutputFiles::write(std::size_t file, Bytes bytes) {
  files_.get(file).write_at(tails_[file].offset, bytes);
  tails_[file].offset += bytes.size();
}

void OutputFiles::flush(std::size_t file) {
  if (tails_[file].bytes.empty()) return;
  const std::vector<std::byte> bytes = std::exchange(tails_[file].bytes, {});
  gathered_ -= bytes.size();
  write(file, bytes);
}

void OutputFiles::flush_all() {
  for (std::size_t file = 0; file < tails_.size(); ++file) flush(file);
}

}  // namespace perfmill::ctf
