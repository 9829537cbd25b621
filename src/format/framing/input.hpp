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

namespace perfmill {
enum class AuxtraceKind : std::uint32_t;
}

namespace perfmill::format {

namespace spe {
struct Setup;
}

/// The records of one file.
struct Part {
  io::Source source;
  std::uint64_t begin = 0;
  std::optional<std::uint64_t> end;  ///< Empty for a source that cannot seek.
};

/// An opened recording: its files, and the state that all passes over it share.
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

  std::optional<AuxtraceKind> trace;      ///< Set once a hardware trace has been found.
  std::shared_ptr<const spe::Setup> spe;  ///< Null unless the trace is decoded.

  // The furthest that any pass has come.
  std::uint64_t declarations_applied = 0;
  std::uint64_t records_read = 0;

  bool can_seek() const { return parts.front().end.has_value(); }
};

/// Both read the header. The sources point to `input`, so it must not be moved afterwards.
void open_path(Input& input, const std::string& path);
void open_source(Input& input, io::Source source, const std::string& path);
/// Reports missing `data.N` files as damage. Call it after read_preamble(), which tells how many to expect.
void check_buffer_files(Input& input);

}  // namespace perfmill::format
