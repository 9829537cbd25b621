#pragma once

#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace perfmill::cli {

/// The user asked for something that makes no sense: status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One option or operand. The parser, the help, the man page and the completions are all made from these.
struct Option {
  /// Such as `-i,--input`. A name after `!` turns a flag off, and an operand's has no dash.
  std::string declared;
  std::string what;     ///< Such as `FILE`; empty for a flag.
  std::string help;     ///< Empty if it is only there to be refused.
  std::string heading;  ///< Empty for the command's own.
  std::vector<std::string> choices;
  bool* flag = nullptr;
  std::function<void(const std::string&)> take;
  bool is_repeatable = false;
  bool is_signed_list = false;
  bool was_given = false;
  /// For an option whose value may be left out: whether the next argument is one.
  std::function<bool(std::string_view)> is_value{};

  /// As they are typed.
  std::vector<std::string> names() const;
  bool is_operand() const { return !declared.starts_with('-'); }
  bool is_refused() const { return help.empty(); }
};

/// The options of one command.
class Options {
 public:
  /// While it lives, what is declared stands under a heading that several commands share.
  class Heading {
   public:
    Heading(Options& options, const std::string& text) : options_(options) { options_.heading_ = text; }
    Heading(const Heading&) = delete;
    Heading& operator=(const Heading&) = delete;
    ~Heading() { options_.heading_.clear(); }

   private:
    Options& options_;
  };

  void flag(const std::string& names, bool& target, const std::string& help);
  void text(const std::string& names, const std::string& what, std::optional<std::string>& target,
            const std::string& help);
  /// `take` is called for each use, in order, and throws Error or UsageError if the value is wrong. Shells offer the
  /// `choices`.
  void value(const std::string& names, const std::string& what, const std::function<void(const std::string&)>& take,
             const std::string& help, const std::vector<std::string>& choices = {});
  /// Like value(), for a list with commas. A choice may follow + or -, and the list a class such as `trace:`.
  void signed_list(const std::string& names, const std::string& what,
                   const std::function<void(const std::string&)>& take, const std::string& help,
                   const std::vector<std::string>& choices);
  /// Like value(), but the value may be left out. `take` then gets the first choice.
  void optional_value(const std::string& names, const std::string& what,
                      const std::function<void(const std::string&)>& take, const std::string& help,
                      const std::vector<std::string>& choices, const std::function<bool(std::string_view)>& is_value);
  /// Options of perf's that have no counterpart, with spaces between them. The help omits them; using one says `why`.
  void refuse(const std::string& names, const std::string& why);

  std::span<Option> all() { return all_; }
  std::span<const Option> all() const { return all_; }
  /// Null if none has that name.
  const Option* find(const std::string& name) const;
  /// Once the command line is parsed.
  bool was_given(const std::string& name) const;

 private:
  std::vector<Option> all_;
  std::string heading_;
};

}  // namespace perfmill::cli
