#pragma once

#include <memory>
#include <string>

#include "../session.hpp"
#include "../symbol_options.hpp"
#include "perfmill/selection.hpp"

namespace perfmill::cli {

/// The options that several formats share.
struct ConvertFlags {
  Selection selection;
  SymbolFlags symbols;
  bool all_records = false;
  bool time_of_day = false;
  bool replace = false;
};

/// One format of `convert`.
class Conversion {
 public:
  struct About {
    std::string flag;    ///< Such as `--to-ctf`.
    std::string target;  ///< `DIR` or `FILE`.
    std::string help;
    std::string takes;  ///< The options that it heeds among those that not every format does, such as `--all --tod`.
  };

  Conversion() = default;
  Conversion(const Conversion&) = delete;
  Conversion& operator=(const Conversion&) = delete;
  virtual ~Conversion() = default;

  virtual About about() const = 0;
  /// The options that are its alone.
  virtual void declare(Options& /*options*/) {}
  virtual void run(Session& session, const ConvertFlags& flags, const std::string& target) = 0;
};

std::unique_ptr<Conversion> ctf_conversion();
std::unique_ptr<Conversion> json_conversion();
std::unique_ptr<Conversion> folded_conversion();
std::unique_ptr<Conversion> pprof_conversion();
std::unique_ptr<Conversion> perfetto_conversion();
std::unique_ptr<Conversion> firefox_conversion();
std::unique_ptr<Conversion> llvm_profgen_conversion();
std::unique_ptr<Conversion> bolt_conversion();
std::unique_ptr<Conversion> autofdo_conversion();

}  // namespace perfmill::cli
