#include "io/sources.hpp"

#include <unistd.h>

#include <algorithm>

#include "io/pipe.hpp"
#include "perfmill/error.hpp"

namespace perfmill::io {
namespace {

class UnpackedSource : public ByteSource {
 public:
  UnpackedSource(Source packed, std::unique_ptr<Decoder> decoder, BreakHandler on_break)
      : packed_(std::move(packed)), decoder_(std::move(decoder)), on_break_(std::move(on_break)) {}

  std::size_t read(std::uint64_t offset, std::span<std::byte> into) override {
    while (!ended_) {
      if (const std::size_t written = decoder_->decode(input_, into); written != 0) return written;
      const bool failed = !decoder_->failure().empty();
      ended_ = failed || !refill();
      if (ended_ && (failed || !decoder_->between_streams())) on_break_(offset, decoder_->failure());
    }
    return 0;
  }

 private:
  bool refill() {
    input_ = Bytes(block_).first(packed_->read(packed_offset_, block_));
    packed_offset_ += input_.size();
    return !input_.empty();
  }

  Source packed_;
  std::unique_ptr<Decoder> decoder_;
  BreakHandler on_break_;
  std::vector<std::byte> block_ = std::vector<std::byte>(1 << 17);
  Bytes input_;
  std::uint64_t packed_offset_ = 0;
  bool ended_ = false;
};

std::size_t copy_from(Bytes all, std::uint64_t offset, std::span<std::byte> into) {
  if (offset >= all.size()) return 0;
  const std::size_t size = std::min<std::size_t>(into.size(), all.size() - offset);
  std::memcpy(into.data(), &all[offset], size);
  return size;
}

class RegularFile : public ByteSource {
 public:
  RegularFile(File file, std::uint64_t begin, std::uint64_t end)
      : file_(std::move(file)), begin_(begin), size_(end - std::min(begin, end)) {}

  std::size_t read(std::uint64_t offset, std::span<std::byte> into) override {
    return file_.read_at(begin_ + offset, into);
  }
  std::optional<std::uint64_t> size() const override { return size_; }

 private:
  File file_;
  std::uint64_t begin_;
  std::uint64_t size_;
};

class MemorySource : public ByteSource {
 public:
  explicit MemorySource(Bytes bytes) : bytes_(bytes) {}

  std::size_t read(std::uint64_t offset, std::span<std::byte> into) override { return copy_from(bytes_, offset, into); }
  std::optional<std::uint64_t> size() const override { return bytes_.size(); }

 private:
  Bytes bytes_;
};

class CachedFile : public ByteSource {
 public:
  CachedFile(std::shared_ptr<FileCache> cache, const std::string& path)
      : cache_(std::move(cache)), number_(cache_->add(path)), size_(cache_->get(number_).size()) {
    if (!size_) throw Error(ErrorCode::not_a_recording, path + " is not a regular file");
  }

  std::size_t read(std::uint64_t offset, std::span<std::byte> into) override {
    return cache_->get(number_).read_at(offset, into);
  }
  std::optional<std::uint64_t> size() const override { return size_; }

 private:
  std::shared_ptr<FileCache> cache_;
  std::size_t number_;
  std::optional<std::uint64_t> size_;
};

/// The bytes that were peeked at, then the rest; null `rest` if they were all.
class Replay : public ByteSource {
 public:
  Replay(std::vector<std::byte> start, Source rest) : start_(std::move(start)), rest_(std::move(rest)) {}

  std::size_t read(std::uint64_t offset, std::span<std::byte> into) override {
    return offset < start_.size() || !rest_ ? copy_from(start_, offset, into) : rest_->read(offset, into);
  }

 private:
  std::vector<std::byte> start_;
  Source rest_;
};

}  // namespace

Source from_file(File file, const std::atomic<bool>* cancel) {
  const std::optional<std::uint64_t> size = file.size();
  if (!size) return std::make_unique<Pipe>(std::move(file), cancel);
  const off_t position = ::lseek(file.descriptor(), 0, SEEK_CUR);
  if (position < 0) throw_errno("read", file.name());
  return std::make_unique<RegularFile>(std::move(file), position, *size);
}

Source from_memory(Bytes memory) { return std::make_unique<MemorySource>(memory); }

Source from_cache(std::shared_ptr<FileCache> cache, const std::string& path) {
  return std::make_unique<CachedFile>(std::move(cache), path);
}

bool allows_parallel_reads(const ByteSource& source) {
  return dynamic_cast<const RegularFile*>(&source) != nullptr || dynamic_cast<const MemorySource*>(&source) != nullptr;
}

std::size_t read_fully(ByteSource& source, std::uint64_t offset, std::span<std::byte> into) {
  std::size_t done = 0;
  while (done < into.size()) {
    const std::size_t got = source.read(offset + done, into.subspan(done));
    if (got == 0) break;
    done += got;
  }
  return done;
}

std::vector<std::byte> peek(Source& source, std::size_t size) {
  std::vector<std::byte> start(size);
  start.resize(read_fully(*source, 0, start));
  if (!source->size()) source = std::make_unique<Replay>(start, start.size() == size ? std::move(source) : nullptr);
  return start;
}

Source spool(ByteSource& source, const std::string& temp_directory,
             const std::function<void(std::size_t)>& after_block) {
  File copy = File::temporary(temp_directory);
  std::vector<std::byte> block(1 << 18);
  std::uint64_t size = 0;
  for (std::size_t got = block.size(); got == block.size(); size += got) {
    got = read_fully(source, size, block);
    copy.write(Bytes(block).first(got));
    after_block(got);
  }
  return std::make_unique<RegularFile>(std::move(copy), 0, size);
}

Source unpack(Source packed, std::unique_ptr<Decoder> decoder, BreakHandler on_break) {
  return std::make_unique<UnpackedSource>(std::move(packed), std::move(decoder), std::move(on_break));
}

}  // namespace perfmill::io
