#include "export/text/spliced_text.hpp"

#include <utility>

namespace perfmill::exporting {
namespace {

constexpr std::size_t kBufferSize = 256 << 10;
constexpr std::size_t kBlockSize = 64;
constexpr std::size_t kPiecesAhead = 8;
static_assert(Text::kSlack >= kBlockSize);

// A compiler moves a vector that is wider than the registers in the narrowest pieces.
using Block [[gnu::vector_size(kBlockSize), gnu::aligned(1), gnu::may_alias]] = char;
using HalfBlock [[gnu::vector_size(kBlockSize / 2), gnu::aligned(1), gnu::may_alias]] = char;

template <bool Whole>
[[gnu::always_inline]] inline void copy_block(char* to, const char* from) {
  if constexpr (Whole) {
    *reinterpret_cast<Block*>(to) = *reinterpret_cast<const Block*>(from);
  } else {
    reinterpret_cast<HalfBlock*>(to)[0] = reinterpret_cast<const HalfBlock*>(from)[0];
    reinterpret_cast<HalfBlock*>(to)[1] = reinterpret_cast<const HalfBlock*>(from)[1];
  }
}

/// Always the same amount, as a loop of varying length would cost more than the blocks that are not needed.
void prefetch(std::string_view piece) {
  for (std::size_t block = 0; block < 4; ++block) __builtin_prefetch(piece.data() + block * kBlockSize);
}

}  // namespace

class SplicedText::Writer {
 public:
  static void write(SplicedText& text, const Output& output) {
#ifdef __x86_64__
    // The processors before those with VBMI2 lower their clock for such wide moves.
    if (__builtin_cpu_supports("avx512vbmi2")) return write_with_avx512(text, output);
    if (__builtin_cpu_supports("avx2")) return write_with_avx2(text, output);
#endif
    Writer(text, output).write_all<true>();
  }

 private:
  Writer(SplicedText& text, const Output& output) : text_(text), output_(output), buffer_(text.buffer_.data()) {}

#ifdef __x86_64__
  [[gnu::target("avx512f")]] static void write_with_avx512(SplicedText& text, const Output& output) {
    Writer(text, output).write_all<true>();
  }
  [[gnu::target("avx2")]] static void write_with_avx2(SplicedText& text, const Output& output) {
    Writer(text, output).write_all<false>();
  }
#endif

  template <bool WholeBlocks>
  [[gnu::always_inline]] void write_all() {
    const std::string_view own = text_.view();
    const std::string_view* const pieces = text_.pieces_.data();
    const std::size_t last = text_.piece_count_ - 1;
    Splice done;
    for (const Splice splice : text_.splices_) {
      add<WholeBlocks>({own.data() + done.place, splice.place - done.place});
      for (std::size_t index = done.pieces_end; index < splice.pieces_end; ++index) {
        prefetch(pieces[std::min(index + kPiecesAhead, last)]);
        add<WholeBlocks>(pieces[index]);
      }
      done = splice;
    }
    add<WholeBlocks>(own.substr(done.place));
    if (size_ != 0) output_({buffer_, size_});
  }

  template <bool WholeBlocks>
  [[gnu::always_inline]] void add(std::string_view piece) {
    if (size_ + piece.size() > kBufferSize) [[unlikely]] {
      if (size_ != 0) output_({buffer_, std::exchange(size_, 0)});
      if (piece.size() > kBufferSize) return output_(piece);
    }
    // The sizes vary too much for memcpy, which branches on them several times.
    for (std::size_t at = 0; at < piece.size(); at += kBlockSize) {
      copy_block<WholeBlocks>(buffer_ + size_ + at, piece.data() + at);
    }
    size_ += piece.size();
  }

  const SplicedText& text_;
  const Output& output_;
  char* buffer_;
  std::size_t size_ = 0;
};

void SplicedText::splice(SiteTexts& texts, std::span<const SiteAddress> stack) {
  if (pieces_.size() < piece_count_ + stack.size()) pieces_.resize(2 * (piece_count_ + stack.size()));
  std::string_view* next = pieces_.data() + piece_count_;
  std::size_t size = 0;
  for (const SiteAddress& where : stack) {
    const SiteTexts::Entry& entry = texts.of(where);
    if (entry.address == where.address) [[likely]] {
      *next++ = {entry.bytes, entry.size};
      size += entry.size;
    } else {
      end_splice(next);
      texts.copy(where, *this);
    }
  }
  end_splice(next);
  spliced_size_ += size;
}

void SplicedText::end_splice(const std::string_view* pieces_end) {
  const auto count = static_cast<std::size_t>(pieces_end - pieces_.data());
  if (std::exchange(piece_count_, count) != count) splices_.push_back({size(), count});
}

void SplicedText::drop_last_letter() {
  if (splices_.empty() || splices_.back().place != size()) return cut(size() - 1);
  pieces_[piece_count_ - 1].remove_suffix(1);
  --spliced_size_;
}

bool SplicedText::flush(const Output& output) {
  const bool has_text = whole_size() != 0;
  if (spliced_size_ != 0) {
    buffer_.resize(kBufferSize + kBlockSize);
    Writer::write(*this, output);
  } else if (has_text) {
    output(view());
  }
  clear();
  splices_.clear();
  for (const auto& texts : site_texts_) texts->release();
  piece_count_ = 0;
  spliced_size_ = 0;
  return has_text;
}

}  // namespace perfmill::exporting
