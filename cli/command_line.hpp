#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace perfmill::cli {

class Session;

/// The user asked for something that makes no sense: status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Declares a command's options. `names` is like `-i,--input`. It keeps CLI11, which is slow to compile, in one file.
class Options {
 public:
  explicit Options(CLI::App& app) : app_(app) {}

  void flag(const std::string& names, bool& target, const std::string& help);
  void text(const std::string& names, const std::string& what, std::optional<std::string>& target,
            const std::string& help);
  /// `take` is called for each use, in order, and throws Error or UsageError if the value is wrong.
  void value(const std::string& names, const std::string& what, const std::function<void(const std::string&)>& take,
             const std::string& help);
  /// Options of perf's that have no counterpart, with spaces between them. The help omits them; using one says `why`.
  void refuse(const std::string& names, const std::string& why);

  /// Once the command line is parsed.
  bool was_given(const std::string& name) const;

 private:
  CLI::App& app_;
};

class Command {
 public:
  struct About {
    std::string name;
    std::string summary;
    std::string example;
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

/// The command that was chosen, with its options and the session's filled in; null if help was asked for and given.
Command* parse_command_line(int argc, const char* const* argv, const Commands& commands, Session& session);

}  // namespace perfmill::cli
