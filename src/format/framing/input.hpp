#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "format/events/catalog.hpp"
#include "format/salvage/damage_log.hpp"
#include "io/buffer_pool.hpp"
#include "io/sources.hpp"
#include "perfmill/error.hpp"
#include "perfmill/opening.hpp"
#include "perfmill/record.hpp"

namespace perfmill::format {

/// The records of one file.
struct Part {
  io::Source source;
  std::uint64_t begin = 0;
  std::optional<std::uint64_t> end;  ///< Empty for a source that cannot seek.
};

/// An opened recording: where its records are, and all that passes over them share.
struct Input {
  OpenOptions options;
  Container container = Container::file;
  Packing packing = Packing::none;
  std::vector<std::string> paths;
  std::vector<Part> parts;
  io::Pipe* live = nullptr;          ///< The source, if records are framed straight from a pipe.
  std::shared_ptr<Catalog> catalog;  ///< Batches share it, as their records point into it.
  DamageLog damage;
  io::BufferPool buffers;

  // How far any pass has come.
  std::uint64_t declarations_applied = 0;
  std::uint64_t records_read = 0;

  bool can_seek() const { return parts.front().end.has_value(); }
};

/// These read the header. Sources refer back to `input`, so it must stay where it is.
void open_path(Input& input, const std::string& path);
void open_source(Input& input, io::Source source, const std::string& path);
/// Reports files that a directory lacks. The preamble tells how many there should be.
void check_buffer_files(Input& input);

}  // namespace perfmill::format
