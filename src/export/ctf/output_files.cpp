#include "export/ctf/output_files.hpp"

#include <fcntl.h>

#include <algorithm>
#include <utility>

#include "perfmill/error.hpp"

namespace perfmill::ctf {
namespace {

constexpr std::size_t kWorthAWrite = std::size_t{16} << 10;
/// Large writes end at a multiple of this, which lets the kernel cache the file in large folios.
constexpr std::size_t kAlignment = std::size_t{64} << 10;
constexpr std::size_t kMostGathered = std::size_t{8} << 20;
constexpr std::uint64_t kWorthReserving = std::uint64_t{1} << 20;
constexpr std::uint64_t kMostReserved = std::uint64_t{8} << 20;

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
  if (const std::size_t rest = (size(file) + bytes.size()) % kAlignment;
      bytes.size() >= kWorthAWrite && rest < bytes.size()) {
    flush(file, bytes.first(bytes.size() - rest));
    bytes = bytes.last(rest);
  }
  std::vector<std::byte>& tail = tails_[file].bytes;
  tail.insert(tail.end(), bytes.begin(), bytes.end());
  gathered_ += bytes.size();
  if (tail.size() >= kAlignment) flush(file);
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
  for (std::size_t file = 0; file < tails_.size(); ++file) {
    if (tails_[file].reserved_end > size(file)) files_.get(file).truncate(size(file));
  }
  files_.close_all();
}

void OutputFiles::flush(std::size_t file, Bytes more) {
  Tail& tail = tails_[file];
  if (tail.bytes.empty() && more.empty()) return;
  const std::vector<std::byte> bytes = std::exchange(tail.bytes, {});
  gathered_ -= bytes.size();
  const std::uint64_t end = tail.offset + bytes.size() + more.size();
  if (end > std::max(tail.reserved_end, kWorthReserving)) {
    tail.reserved_end = end + std::min(end / 4, kMostReserved);
    files_.get(file).reserve(tail.offset, tail.reserved_end - tail.offset);
  }
  files_.get(file).write_at(tail.offset, bytes, more);
  tail.offset = end;
}

void OutputFiles::flush_all() {
  for (std::size_t file = 0; file < tails_.size(); ++file) flush(file);
}

}  // namespace perfmill::ctf
