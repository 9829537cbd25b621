#include "export/perfetto/sequence.hpp"

namespace perfmill::perfetto {

Sequence::Sequence(Wire& wire, std::uint64_t id) : wire_(&wire), id_(id) {
  wire.packet(id, [&] { wire.number(Packet::sequence_flags, kIncrementalStateCleared); });
}

Iid Sequence::intern(Interned table, std::string_view text) {
  const base::Index fresh = base::next_index(strings_);
  const std::uint32_t hash = base::hash_of(std::hash<std::string_view>()(text), static_cast<unsigned>(table));
  const base::Index found = index_.find_or_add(
      hash, fresh, [&](base::Index row) { return strings_[row].first == table && strings_[row].second == text; });
  if (found != fresh) return found + 1;
  strings_.emplace_back(table, text);
  weight_ += 2 * sizeof strings_[0] + text.size();
  define(table, [&] {
    wire_->number(InternedString::iid, fresh + 1);
    if (table == Interned::build_ids) return wire_->bytes(InternedString::text, text);
    wire_->text(InternedString::text, text);
  });
  return fresh + 1;
}

std::string label_of(const Site& site, const Frame& frame) {
  if (!frame.function.empty()) return std::string(frame.function);
  if (site.binary == nullptr) return "[unknown]";
  const std::string& name = site.binary->name;
  return name.starts_with('[') ? name : '[' + name.substr(name.rfind('/') + 1) + ']';
}

}  // namespace perfmill::perfetto
