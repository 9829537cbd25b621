#include "symbols/jit/load_jit.hpp"

namespace perfmill::symbols {
namespace {

/// A memfd or another file into which a runtime wrote code. What the runtime does not list keeps the file's problem.
class JitFileImage final : public Image {
 public:
  JitFileImage(const Image& jit, Shortfall unlisted) : jit_(jit), unlisted_(std::move(unlisted)) {}

  std::optional<SymbolHit> symbol(const Mapping& mapping, std::uint64_t address, std::uint64_t time) const override {
    return jit_.symbol(mapping, address, time);
  }
  void source(const Mapping& mapping, std::uint64_t address, std::uint64_t time,
              std::vector<Frame>& frames) const override {
    jit_.source(mapping, address, time, frames);
  }
  const Shortfall* shortfall(const Site& site) const override { return site.symbol.empty() ? &unlisted_ : nullptr; }
  std::optional<GeneratedEhFrame> generated_eh_frame(std::uint64_t address, std::uint64_t time) const override {
    return jit_.generated_eh_frame(address, time);
  }
  FunctionCode code_around(const Site& site, std::uint64_t address) const override {
    return jit_.code_around(site, address);
  }
  bool is_generated(std::uint64_t address) const override { return jit_.is_generated(address); }
  bool depends_on_time() const override { return jit_.depends_on_time(); }

 private:
  const Image& jit_;
  Shortfall unlisted_;
};

}  // namespace

LoadedImage load_jit_file(const LoadedImage& file, const LoadedImage& jit) {
  if (!jit.image) {
    const BinaryStatus status = jit.status == BinaryStatus::unreadable ? jit.status : file.status;
    return {nullptr, status, file.reason + "; if it held JIT code: " + jit.reason};
  }
  Shortfall unlisted{file.status, file.reason + ", and no map file or jitdump names the sampled code"};
  return {std::make_unique<JitFileImage>(*jit.image, std::move(unlisted)), jit.status, jit.reason};
}

}  // namespace perfmill::symbols
