#include "analysis/report/short_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <unordered_set>
#include <vector>

namespace perfmill::analysis {
namespace {

constexpr std::size_t kWidestName = 72;
constexpr std::string_view kAnonymous = "(anonymous namespace)";
constexpr std::size_t kShortTagDigits = 4;
constexpr std::size_t kLongTagDigits = 16;

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}
bool is_bracket(char c) { return c == '<' || c == '>' || c == '(' || c == ')'; }

/// The length of the text at `at` that only looks like brackets, as that of `operator<<` does; 0 for a true bracket.
std::size_t false_bracket_size(std::string_view name, std::size_t at) {
  constexpr std::array<std::string_view, 10> kOperators{"<=>", "<<=", ">>=", "<<", ">>", "<=", ">=", "()", "<", ">"};
  const std::string_view rest = name.substr(at);
  const char before = at != 0 ? name[at - 1] : ' ';
  if (before == 'r' && name.substr(0, at).ends_with("operator")) {
    const auto* const found = std::ranges::find_if(kOperators, [rest](auto sign) { return rest.starts_with(sign); });
    if (found != kOperators.end()) return found->size();
  }
  if (rest.front() == '(') return rest.starts_with(kAnonymous) ? kAnonymous.size() : 0;
  if (rest.front() == ')') return 0;
  // A comparison in an expression, as in `(2)>(1)` or `{parm#1}<(3)`.
  const std::size_t size = std::min(rest.find_first_not_of("<>="), rest.size());
  if ((before == ')' || before == '}') && rest.substr(size).starts_with('(')) return size;
  return before == '-' ? 1 : 0;
}

/// A word, `::`, or one other character.
std::size_t piece_size(std::string_view rest) {
  if (rest.starts_with("::")) return 2;
  return std::max<std::size_t>(std::ranges::find_if_not(rest, is_word_character) - rest.begin(), 1);
}

/// Makes one form of a name in a single walk over it.
class NameCutter {
 public:
  /// Template arguments up to `kept_depth` stay. `gap` stands for deeper ones.
  NameCutter(std::size_t kept_depth, std::string_view gap) : kept_depth_(kept_depth), gap_(gap) {}

  /// Empty if the brackets do not match.
  std::optional<std::string> cut(std::string_view name) {
    name = name.substr(0, name.find(" [clone ."));
    // Only a template's name starts with its return type.
    may_be_in_return_type_ = name.find('<') != std::string_view::npos;
    for (std::size_t at = 0; at < name.size();) {
      if (is_cutting()) at = std::find_if(name.begin() + at, name.end() - 1, is_bracket) - name.begin();
      const std::size_t size = is_bracket(name[at]) ? false_bracket_size(name, at) : piece_size(name.substr(at));
      if (size != 0) {
        add(name.substr(at, size));
      } else if (name[at] == '<' || name[at] == '(') {
        open(name[at], at != 0 ? name[at - 1] : ' ');
      } else if (!close(name[at])) {
        return std::nullopt;
      }
      at += std::max<std::size_t>(size, 1);
    }
    if (!open_.empty()) return std::nullopt;
    for (const std::string_view qualifier : {" &&", " &", " volatile", " const"}) {
      if (text_.ends_with(qualifier)) text_.erase(text_.size() - qualifier.size());
    }
    return text_;
  }

 private:
  struct Bracket {
    char closer = 0;
    std::size_t depth = 0;  ///< In template arguments.
    bool is_cut = false;
  };

  bool is_cutting() const { return !open_.empty() && open_.back().is_cut; }

  void open(char opener, char before) {
    const std::size_t depth = open_.empty() ? 0 : open_.back().depth;
    const bool follows_name = std::string_view(" (<:&").find(before) == std::string_view::npos ||
                              text_.ends_with("operator<") || text_.ends_with("operator<<") ||
                              text_.ends_with("operator&");
    // Rust's `<Type as Trait>::function` starts with a bracket that holds no arguments.
    const bool has_arguments = opener == '<' && (follows_name || before == ':' || text_.ends_with("< "));
    const bool is_cut = has_arguments ? depth >= kept_depth_ : opener == '(' && follows_name && depth == 0;
    if (is_cut && !has_arguments) may_be_in_return_type_ = false;
    if (is_cut && has_arguments && !is_cutting()) {
      if (text_.ends_with("::")) text_.erase(text_.size() - 2);
      text_ += gap_;
    }
    open_.push_back({opener == '<' ? '>' : ')', depth + (has_arguments ? 1 : 0), is_cut || is_cutting()});
    if (!is_cutting()) text_ += opener;
  }

  bool close(char closer) {
    if (open_.empty() || open_.back().closer != closer) return false;
    if (!is_cutting()) {
      if (text_.ends_with("> ")) text_.pop_back();
      text_ += closer;
    }
    open_.pop_back();
    return true;
  }

  void add(std::string_view piece) {
    if (is_cutting()) return;
    const bool is_in_brackets = !open_.empty();
    if (text_.ends_with("operator")) may_be_in_return_type_ = false;
    if (piece == " " && !is_in_brackets && may_be_in_return_type_) {
      text_.clear();
    } else if (piece == "::" && text_.ends_with(kAnonymous)) {
      text_.erase(text_.size() - kAnonymous.size());
    } else if (piece == "::" && is_in_brackets && is_word_character(text_.back())) {
      while (is_word_character(text_.back())) text_.pop_back();
    } else {
      text_ += piece;
    }
  }

  std::size_t kept_depth_;
  std::string_view gap_;
  bool may_be_in_return_type_ = false;
  std::vector<Bracket> open_;
  std::string text_;
};

/// Keeps at least the function and its class.
std::string without_outer_scopes(const std::string& name) {
  constexpr std::string_view kGap = "...";
  std::vector<std::size_t> scopes;
  for (std::size_t at = name.find("::"); at != std::string::npos; at = name.find("::", at + 2)) {
    // A closure is no function by itself.
    if (name[at + 2] == '{') break;
    scopes.push_back(at);
  }
  if (scopes.size() < 2) return name;
  const auto fits = [&](std::size_t at) { return kGap.size() + name.size() - at <= kWidestName; };
  return std::string(kGap) + name.substr(*std::find_if(scopes.begin(), scopes.end() - 2, fits));
}

/// JIT runtimes put paths into their names.
bool may_be_shortened(std::string_view name) {
  return name.find_first_of(":<(") != std::string_view::npos &&
         (name.find('/') == std::string_view::npos || name.find("operator/") != std::string_view::npos);
}

/// From FNV-1a, as a tag has to be the same in every build.
std::string tag_of(std::string_view name, std::size_t digits) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return " #" + fmt::format("{:016x}", hash).substr(kLongTagDigits - digits);
}

}  // namespace

std::string short_name(std::string_view name) {
  if (name.size() <= kWidestName || !may_be_shortened(name)) return std::string(name);
  constexpr std::size_t kDeepest = 3;
  std::optional<std::string> text = NameCutter(0, "<...>").cut(name);
  if (!text || text->empty()) return std::string(name);
  if (text->size() > kWidestName) return without_outer_scopes(*text);
  for (std::size_t depth = 1; depth <= kDeepest && text->find("<...>") != std::string::npos; ++depth) {
    std::optional<std::string> longer = NameCutter(depth, "<...>").cut(name);
    if (!longer || longer->size() > kWidestName) break;
    text = std::move(longer);
  }
  return std::move(*text);
}

bool is_called(std::string_view full_name, std::string_view typed) {
  if (typed.empty() || full_name == typed) return !typed.empty();
  if (!may_be_shortened(full_name)) return false;
  if (const std::size_t tag = typed.rfind(" #"); tag != std::string_view::npos) {
    const std::size_t digits = typed.size() - tag - 2;
    if (digits != kShortTagDigits && digits != kLongTagDigits) return false;
    return typed.substr(tag) == tag_of(full_name, digits) && typed.substr(0, tag) == short_name(full_name);
  }
  return short_name(full_name) == typed || NameCutter(0, "").cut(full_name) == typed;
}

ShortNames::ShortNames(std::span<const std::string_view> names) {
  std::unordered_set<std::string_view> whole;
  for (const std::string_view name : names) {
    if (name.size() <= kWidestName) {
      whole.insert(name);
    } else if (!shortened_.contains(name)) {
      shortened_.emplace(name, short_name(name));
    }
  }
  std::vector<std::string_view> alike;
  for (const std::size_t digits : {kShortTagDigits, kLongTagDigits}) {
    std::unordered_map<std::string_view, std::size_t> uses;
    for (const auto& [name, text] : shortened_) ++uses[text];
    alike.clear();
    for (const auto& [name, text] : shortened_) {
      if (uses[text] > 1 || whole.contains(text)) alike.push_back(name);
    }
    for (const std::string_view name : alike) shortened_[name] = short_name(name) + tag_of(name, digits);
  }
}

std::string_view ShortNames::operator()(std::string_view name) const {
  const auto found = shortened_.find(name);
  return found != shortened_.end() ? found->second : name;
}

}  // namespace perfmill::analysis
