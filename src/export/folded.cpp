#include "perfmill/folded.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <unordered_map>

#include "analysis/profile/thread_name.hpp"
#include "base/index_table.hpp"
#include "base/path.hpp"
#include "perfmill/profile.hpp"
#include "stream/pipeline.hpp"

namespace perfmill {
namespace {

using Index = Profile::Index;

/// Readers have no escapes. They split at `;`, take `#` for a comment, and a last word that is a number for a weight.
std::string frame_text(std::string_view name) {
  std::string text = printable(name);
  std::ranges::replace(text, ';', ':');
  const std::size_t last = text.find_last_not_of("0123456789.");
  if (last != std::string::npos && text[last] == ' ') text.replace(last, 1, "\\x20");
  if (text.starts_with('#')) text.replace(0, 1, "\\x23");
  if (text.starts_with(' ')) text.replace(0, 1, "\\x20");
  return text;
}

std::string function_name(const Profile& profile, const Profile::Function& function) {
  if (!function.name.empty()) return function.name;
  if (function.binary == Profile::kNone) return "[unknown]";
  const std::string& path = profile.binaries[function.binary].name;
  return path.starts_with('[') ? path : '[' + std::string(base::file_name(path)) + ']';
}

/// The text that each thread and each site adds to a line, with a `;` after each frame.
class Labels {
 public:
  /// Its hash is a polynomial in the bytes, so a line's is the same however labels divide its text.
  struct Label {
    std::uint64_t hash = 0;
    std::uint64_t scale = 1;
    std::size_t offset = 0;  ///< The same for equal texts.
    std::size_t size = 0;
  };

  explicit Labels(const Profile& profile) : profile_(profile) {
    std::unordered_map<std::string, Label> known;
    const auto label_of = [&](const std::string& text) {
      const auto [found, is_new] = known.try_emplace(text);
      return is_new ? found->second = add(text) : found->second;
    };
    for (const Profile::Thread& thread : profile.threads) {
      const std::string name = analysis::shown_name(thread);
      threads_.push_back(label_of(frame_text(name.empty() ? ":-1" : name) + ';'));
    }
    for (const Profile::Site& site : profile.sites) {
      std::string text;
      for (std::size_t i = site.lines.size(); i-- > 0;) {
        text.append(frame_text(function_name(profile, profile.functions[site.lines[i].function]))).push_back(';');
      }
      sites_.push_back(label_of(text));
    }
  }

  Label measure(const Profile::Entry& entry) const {
    Label line;
    for_each(entry, [&line](const Label& label) {
      line.hash = line.hash * label.scale + label.hash;
      line.size += label.size;
    });
    return line;
  }

  char* write(const Profile::Entry& entry, char* out) const {
    for_each(entry, [&out, texts = texts_.data()](const Label label) {
      std::memcpy(out, texts + label.offset, label.size);
      out += label.size;
    });
    return out;
  }

  bool have_same_text(const Profile::Entry& a, const Profile::Entry& b) const {
    const auto offset_of = [this](Index site) { return sites_[site].offset; };
    if (threads_[a.thread].offset != threads_[b.thread].offset) return false;
    // A function may be inlined in one stack and called in the other.
    return std::ranges::equal(sites_of(a), sites_of(b), {}, offset_of, offset_of) || text_of(a) == text_of(b);
  }

 private:
  Label add(std::string_view text) {
    constexpr std::uint64_t kBase = 0x9e3779b97f4a7c15;
    Label label{.offset = texts_.size(), .size = text.size()};
    for (const char byte : text) {
      label.hash = label.hash * kBase + static_cast<unsigned char>(byte);
      label.scale *= kBase;
    }
    texts_ += text;
    return label;
  }

  std::span<const Index> sites_of(const Profile::Entry& entry) const {
    return profile_.sites_of(profile_.stacks[entry.stack]);
  }

  template <class Visit>
  void for_each(const Profile::Entry& entry, Visit visit) const {
    visit(threads_[entry.thread]);
    const std::span<const Index> sites = sites_of(entry);
    const Label* const labels = sites_.data();
    for (std::size_t i = sites.size(); i-- > 0;) visit(labels[sites[i]]);
  }

  std::string text_of(const Profile::Entry& entry) const {
    std::string text;
    for_each(entry, [&](const Label& label) { text.append(texts_, label.offset, label.size); });
    return text;
  }

  const Profile& profile_;
  std::string texts_;
  std::vector<Label> threads_;
  std::vector<Label> sites_;
};

struct Line {
  const Profile::Entry* entry = nullptr;  ///< The first that has its text.
  std::uint64_t weight = 0;
  std::uint32_t hash = 0;
  std::size_t size = 0;
};

std::vector<Line> merge_lines(const Profile& profile, const Labels& labels, const FoldedOptions& options) {
  constexpr std::size_t kEntriesInPiece = 8192;
  constexpr std::size_t kPrefetchDistance = 8;
  const auto measure = [&](std::size_t index, std::vector<Line>& piece) {
    piece.clear();
    const auto rest = std::span(profile.entries).subspan(index * kEntriesInPiece);
    for (const Profile::Entry& entry : rest.first(std::min(kEntriesInPiece, rest.size()))) {
      if (entry.event != options.event) continue;
      const Labels::Label text = labels.measure(entry);
      const std::uint64_t weight = options.weight == FoldedWeight::period ? entry.period : entry.samples;
      piece.push_back({&entry, weight, base::hash_of(text.hash, text.size), text.size});
    }
  };
  std::vector<Line> lines;
  lines.reserve(profile.entries.size());
  base::IndexTable table;
  const auto merge = [&](const std::vector<Line>& piece) {
    for (std::size_t i = 0; i < piece.size(); ++i) {
      if (i + kPrefetchDistance < piece.size()) table.prefetch(piece[i + kPrefetchDistance].hash);
      const Line& line = piece[i];
      const Index row = table.find_or_add(line.hash, static_cast<Index>(lines.size()), [&](Index known) {
        return labels.have_same_text(*lines[known].entry, *line.entry);
      });
      if (row == lines.size()) {
        lines.push_back(line);
      } else {
        lines[row].weight += line.weight;
      }
    }
  };
  const std::size_t pieces = (profile.entries.size() + kEntriesInPiece - 1) / kEntriesInPiece;
  stream::make_pieces<std::vector<Line>>(pieces, options.threads, measure, merge);
  return lines;
}

/// With C++ names, a line can have kilobytes. A piece should stay in the CPU's cache until it is written.
std::vector<std::span<const Line>> pieces_of(std::span<const Line> lines) {
  constexpr std::size_t kBytesInPiece = 512 << 10;
  std::vector<std::span<const Line>> pieces;
  while (!lines.empty()) {
    std::size_t count = 0;
    for (std::size_t bytes = 0; count < lines.size() && bytes < kBytesInPiece; ++count) bytes += lines[count].size;
    pieces.push_back(lines.first(count));
    lines = lines.subspan(count);
  }
  return pieces;
}

}  // namespace

void write_folded(const Profile& profile, const FoldedOptions& options, const Output& output) {
  constexpr std::size_t kMostDigits = 20;
  if (options.event >= profile.events.size()) {
    throw Error(ErrorCode::invalid_argument, "the profile has no event " + std::to_string(options.event));
  }
  const Labels labels(profile);
  const std::vector<Line> lines = merge_lines(profile, labels, options);
  const std::vector<std::span<const Line>> pieces = pieces_of(lines);

  const auto write = [&](std::size_t index, std::string& text) {
    const std::span<const Line> piece = pieces[index];
    std::size_t room = 0;
    for (const Line& line : piece) room += line.size + kMostDigits + 1;
    text.resize(room);
    char* out = text.data();
    for (const Line& line : piece) {
      out = labels.write(*line.entry, out);
      out[-1] = ' ';
      out = std::to_chars(out, out + kMostDigits, line.weight).ptr;
      *out++ = '\n';
    }
    text.resize(static_cast<std::size_t>(out - text.data()));
  };
  stream::make_pieces<std::string>(pieces.size(), options.threads, write, output);
}

}  // namespace perfmill
