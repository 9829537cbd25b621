#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "io/decoder.hpp"
#include "io/file.hpp"
#include "io/file_cache.hpp"
#include "perfmill/source.hpp"

namespace perfmill::io {

class Pipe;

using Source = std::unique_ptr<ByteSource>;

/// From the descriptor's position. A regular file keeps the size that it has now, even if it grows.
Source from_file(File file, const std::atomic<bool>* cancel);
Source from_memory(Bytes memory);
/// A regular file that is open only while the cache has room for it.
Source from_cache(std::shared_ptr<FileCache> cache, const std::string& path);

/// Whether several threads may read the source at once, which ByteSource does not promise.
bool allows_parallel_reads(const ByteSource& source);

/// Falls short only at the end.
std::size_t read_fully(ByteSource& source, std::uint64_t offset, std::span<std::byte> into);

/// Up to `size` first bytes. A source that cannot seek is replaced by one that gives them again.
std::vector<std::byte> peek(Source& source, std::size_t size);

/// Copies all of a source to a temporary file, which can seek. `after_block` gets the size of each, and throws to stop.
Source spool(ByteSource& source, const std::string& temp_directory,
             const std::function<void(std::size_t)>& after_block);

/// Told at which unpacked offset the data broke off, and why; the reason is empty if it was merely cut short.
using BreakHandler = std::function<void(std::uint64_t offset, const std::string& reason)>;

/// The contents of a compressed file. Where that is cut or corrupt, they end there.
Source unpack(Source packed, std::unique_ptr<Decoder> decoder, BreakHandler on_break);

}  // namespace perfmill::io
