#include "symbols/elf/demangle.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <csetjmp>
#include <cstdint>
#include <functional>
#include <optional>

// Or else libiberty declares a basename() that conflicts with the C library's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "base/parse.hpp"
#include "symbols/jit/java_names.hpp"

namespace perfmill::symbols {
namespace {

using base::take_prefix;

std::string utf8_of(std::uint32_t code) {
  if (code < 0x80) return {static_cast<char>(code)};
  const unsigned trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  std::string text{static_cast<char>(0xff80 >> trailing | code >> (6 * trailing))};
  for (unsigned left = trailing; left-- > 0;) text += static_cast<char>(0x80 | (code >> (6 * left) & 0x3f));
  return text;
}

/// What `$escape$` stands for; empty if nothing, or a control character.
std::string unescaped(std::string_view escape) {
  constexpr std::array<std::pair<std::string_view, char>, 8> kNamed{
      {{"SP", '@'}, {"BP", '*'}, {"RF", '&'}, {"LT", '<'}, {"GT", '>'}, {"LP", '('}, {"RP", ')'}, {"C", ','}}};
  for (const auto& [name, character] : kNamed) {
    if (escape == name) return {character};
  }
  const std::uint32_t code = take_prefix(escape, "u") ? base::to_number<std::uint32_t>(escape, 16).value_or(0) : 0;
  const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool is_character = code < 0xd800 || (code >= 0xe000 && code <= 0x10ffff);
  return is_character && !is_control ? utf8_of(code) : "";
}

void append_unescaped(std::string_view part, std::string& text) {
  if (part.starts_with("_$")) part.remove_prefix(1);
  while (!part.empty()) {
    if (take_prefix(part, "..")) {
      text += "::";
    } else if (part.front() != '$') {
      text += part.front();
      part.remove_prefix(1);
    } else {
      const std::size_t end = part.find('$', 1);
      const std::string meaning = end != std::string_view::npos ? unescaped(part.substr(1, end - 1)) : "";
      if (meaning.empty()) break;
      text += meaning;
      part.remove_prefix(end + 1);
    }
  }
  text += part;
}

bool is_hash(std::string_view part) {
  return part.size() == 17 && part[0] == 'h' && part.find_first_not_of("0123456789abcdef", 1) == std::string_view::npos;
}

/// A name in Rust's older scheme, without its hash; nothing for any other name. libiberty can read these too, but
/// gives up at the first letter that is not ASCII.
std::optional<std::string> demangle_legacy_rust(std::string_view name) {
  if (!take_prefix(name, "_ZN")) return std::nullopt;
  for (std::string text;;) {
    std::size_t size = 0;
    const auto [digits_end, error] = std::from_chars(name.data(), name.data() + name.size(), size);
    name.remove_prefix(digits_end - name.data());
    if (error != std::errc() || size > name.size()) return std::nullopt;
    const std::string_view part = name.substr(0, size);
    name.remove_prefix(size);
    if (!text.empty() && is_hash(part) && (name == "E" || name.starts_with("E."))) return text.append(name.substr(1));
    if (!text.empty()) text += "::";
    append_unescaped(part, text);
  }
}

using Demangler = int (*)(const char*, int, demangle_callbackref, void*);

/// Back-references let a short name stand for an exponentially long one.
std::size_t longest_text(std::string_view mangled) { return std::max<std::size_t>(64 << 10, 256 * mangled.size()); }

struct Output {
  std::string mangled;
  std::string text;
  std::jmp_buf give_up{};
};

void append(const char* piece, std::size_t size, void* context) {
  Output& output = *static_cast<Output*>(context);
  // NOLINTNEXTLINE(cert-err52-cpp): libiberty is C, and its callback has no other way to stop it.
  if (output.text.size() + size > longest_text(output.mangled)) std::longjmp(output.give_up, 1);
  // Some versions copy the digits of a 128-bit Rust constant from one place too late, up to the `_` that ends them.
  const bool is_copied =
      std::greater()(piece, output.mangled.data()) && std::less()(piece, output.mangled.data() + output.mangled.size());
  if (is_copied && size > 16 && piece[size - 1] == '_' && output.text.ends_with("0x")) --piece;
  output.text.append(piece, size);
}

bool run_into(Output& output, Demangler demangler, int flags) {
  if (setjmp(output.give_up) != 0) return false;  // NOLINT(cert-err52-cpp)
  return demangler(output.mangled.c_str(), flags, append, &output) != 0;
}

std::optional<std::string> run(Demangler demangler, std::string_view name, int flags) {
  Output output{std::string(name)};
  if (!run_into(output, demangler, flags)) return std::nullopt;
  return std::move(output.text);
}

/// libiberty keeps all on the stack: arrays and recursion that grow with the name, and a copy of each template for
/// each reference to a template parameter. It may count either twice.
std::size_t stack_for_cxx(std::string_view name) {
  constexpr std::size_t kBytesPerCharacter = 512;
  constexpr std::size_t kBytesPerCopy = 16;
  std::size_t templates = 0;
  std::size_t references = 0;
  char before = 0;
  for (const char next : name) {
    templates += next == 'I' ? 2 : 0;
    references += (before == 'R' || before == 'O') && (next == 'T' || next == 'S') ? 2 : 0;
    before = next;
  }
  return kBytesPerCharacter * name.size() + kBytesPerCopy * templates * references;
}

/// A long name gets a thread with a stack of its own, as nothing tells how much the caller's has left.
std::optional<std::string> demangle_cxx(std::string_view name) {
  constexpr std::size_t kMostOnCallersStack = 512 << 10;
  constexpr std::size_t kLargestStack = 512 << 20;
  constexpr std::size_t kStackToPrint = 4 << 20;
  const std::size_t needed = stack_for_cxx(name);
  if (needed <= kMostOnCallersStack) return run(cplus_demangle_v3_callback, name, DMGL_PARAMS);
  if (needed > kLargestStack) return std::nullopt;

  struct Job {
    std::string_view name;
    std::optional<std::string> text;
  } job{name};
  const auto work = [](void* context) -> void* {
    Job& given = *static_cast<Job*>(context);
    try {
      given.text = run(cplus_demangle_v3_callback, given.name, DMGL_PARAMS | DMGL_NO_RECURSE_LIMIT);
    } catch (const std::bad_alloc&) {
      given.text.reset();
    }
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_t thread{};
  ::pthread_attr_init(&attributes);
  if (::pthread_attr_setstacksize(&attributes, needed + kStackToPrint) == 0 &&
      ::pthread_create(&thread, &attributes, work, &job) == 0) {
    ::pthread_join(thread, nullptr);
  }
  ::pthread_attr_destroy(&attributes);
  return std::move(job.text);
}

/// Without the hash and ThinLTO's suffix, but with any other suffix, such as `.cold`.
std::optional<std::string> demangle_rust(std::string_view name) {
  name = name.substr(0, name.find(".llvm."));
  if (!name.starts_with("_R")) return demangle_legacy_rust(name);
  const std::string_view stem = name.substr(0, name.find('.'));
  std::optional<std::string> text = run(rust_demangle_callback, stem, 0);
  if (text) *text += name.substr(stem.size());
  return text;
}

bool is_ocaml(std::string_view name) {
  return name.size() > 4 && name.starts_with("caml") && name[4] >= 'A' && name[4] <= 'Z';
}

std::string demangle_ocaml(std::string_view name) {
  std::string text;
  for (name.remove_prefix(4); !name.empty();) {
    unsigned char code = 0;
    if (name.starts_with("__")) {
      text += '.';
      name.remove_prefix(2);
    } else if (name.size() >= 3 && name[0] == '$' &&
               std::from_chars(name.data() + 1, name.data() + 3, code, 16).ptr == name.data() + 3) {
      text += static_cast<char>(code);
      name.remove_prefix(3);
    } else {
      text += name.front();
      name.remove_prefix(1);
    }
  }
  return text;
}

}  // namespace

bool looks_mangled(std::string_view name) {
  return name.starts_with("_Z") || name.starts_with("_R") || name.starts_with("_GLOBAL_") || is_ocaml(name) ||
         looks_like_java(name);
}

std::string demangle(std::string_view name) {
  if (!looks_mangled(name)) return std::string(name);
  if (name.ends_with("@plt") || name.ends_with("@got")) {
    return demangle(name.substr(0, name.find('@'))).append(name.substr(name.find('@')));
  }
  if (is_ocaml(name)) return demangle_ocaml(name);
  if (looks_like_java(name)) return demangle_java(name);
  std::optional<std::string> text = demangle_rust(name);
  if (!text) text = demangle_cxx(name);
  return text ? std::move(*text) : std::string(name);
}

}  // namespace perfmill::symbols
