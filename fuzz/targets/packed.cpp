// The tables of a packed recording. A checksum guards the section, so mutation would not reach them through a file.

#include "io/encoder.hpp"
#include "perfmill/output.hpp"
#include "support.hpp"
#include "symbols/packed/encoding.hpp"
#include "symbols/packed/packed_names.hpp"

namespace perfmill::fuzz {
namespace {

using namespace symbols;

void ask_about(const Image& image, std::uint64_t offset) {
  std::vector<Frame> frames;
  image.symbol({}, offset, 1);
  image.link_time_address({}, offset);
  for (const bool is_return_address : {false, true}) {
    const std::optional<KeptSite> kept = image.kept_site(offset, is_return_address, offset);
    if (!kept) continue;
    require(is_return_address || !kept->has_after_call, "only a caller has a site after its call");
    image.kept_source(kept->number, frames);
    const Site site{.offset = offset, .symbol = kept->symbol.name, .symbol_offset = kept->symbol.offset};
    const FunctionCode code = image.code_around(site, offset);
    if (code.source) code.source(code.site_address, frames);
    if (code.symbol) code.symbol(code.start);
  }
  for (const Frame& frame : frames) printable(frame.function);
}

void load(const packed::Entry& entry, const Environment& environment) {
  static const LoadedImage missing;
  const std::optional<LoadedImage> loaded =
      load_packed(entry, environment, []() -> const LoadedImage& { return missing; });
  require(loaded.has_value(), "what was packed beats a missing file");
  if (!loaded->image) return;
  // The seeds' programs have their code there.
  for (const std::uint64_t page : {0x0, 0x1000}) {
    for (std::uint64_t offset = page; offset < page + 0x800; ++offset) ask_about(*loaded->image, offset);
  }
}

}  // namespace

void test_one(Bytes input) {
  Choices choices(input);
  Environment environment{{.inline_frames = choices.flag(), .source_lines = choices.flag()}};
  environment.packed =
      std::make_shared<PackedNames>(std::string_view(reinterpret_cast<const char*>(input.data()), input.size()));
  for (const packed::Entry& entry : environment.packed->contents().entries) load(entry, environment);

  // Mutation gets nowhere in compressed tables, so the input is also taken for both of them, unpacked.
  io::ZstdEncoder encoder(1);
  const Bytes compressed = encoder.encode(input);
  const std::string table(reinterpret_cast<const char*>(compressed.data()), compressed.size());
  packed::Entry entry{.sites = table, .code = table};
  load(entry, environment);
  packed::Sites sites;
  for (std::uint64_t function = 1; function <= 8; ++function)
    sites.rows.push_back({.offset = function, .function = function});
  entry.sites = packed::encode(sites);
  load(entry, environment);
}

}  // namespace perfmill::fuzz
