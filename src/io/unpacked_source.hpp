#pragma once

#include <functional>
#include <memory>
#include <string>

#include "io/decoder.hpp"
#include "io/sources.hpp"

namespace perfmill::io {

/// Told at which unpacked offset the data broke off, and why; the reason is empty if it was merely cut short.
using BreakHandler = std::function<void(std::uint64_t offset, const std::string& reason)>;

/// The contents of a compressed file. Where that is cut or corrupt, they end there.
Source unpack(Source packed, std::unique_ptr<Decoder> decoder, BreakHandler on_break);

}  // namespace perfmill::io
