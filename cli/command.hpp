#pragma once

#include <memory>
#include <string>
#include <vector>

#include "options.hpp"

namespace perfmill::cli {

class Session;

class Command {
 public:
  struct About {
    std::string name;
    std::string summary;
    std::string example;
    std::string operands = "[FILE]";
  };

  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  virtual About about() const = 0;
  /// Those beside the session's.
  virtual void declare(Options& options) = 0;
  /// Throws UsageError if those that were given do not go together.
  virtual void check(const Options& /*options*/) const {}
  virtual void run(Session& session) = 0;
};

using Commands = std::vector<std::unique_ptr<Command>>;

}  // namespace perfmill::cli
