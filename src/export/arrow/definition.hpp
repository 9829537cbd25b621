#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "export/arrow/column.hpp"
#include "export/arrow/row_frames.hpp"
#include "perfmill/spans.hpp"
#include "perfmill/statistics.hpp"

// What a column is and how it is filled, and the columns of each table.
namespace perfmill::arrow {

struct Row {
  const Record* record = nullptr;
  const ThreadState* thread = nullptr;  ///< Only with Need::threads.

  Sample sample() const { return Sample(*record); }
};

/// What one piece of a table is made from.
struct Rows {
  std::span<const Row> rows;
  Names& names;
  const RowFrames* frames = nullptr;
  const Loss* loss = nullptr;  ///< In place of `rows`, for the table of losses.
  const Span* span = nullptr;  ///< Likewise, the one row of a piece of the table of spans.
};

/// Work that is done only if a chosen column asks for it.
enum class Need : std::uint8_t { threads = 1, leaves = 2, stacks = 4, lines = 8, stack_dumps = 16 };

struct Definition {
  Field field;
  std::function<void(const Rows&, Column&)> fill;
  Flags<Need> needs;
  bool is_default = false;

  Definition needing(Need need) && {
    needs = needs.with(need);
    return std::move(*this);
  }
  Definition by_default() && {
    is_default = true;
    return std::move(*this);
  }
};
using Definitions = std::vector<Definition>;

Definitions sample_columns();
Definitions tracepoint_columns(const TracepointFormat& format);
Definitions loss_columns();
Definitions mapping_columns();
Definitions thread_columns();
Definitions switch_columns();
Definitions span_columns();

// Those that several tables have.
Definition comm_column();
Definition process_column();
Definition cpu_mode_column();
/// `binary` and `build_id`, of what is mapped at the row's address.
void add_binary_columns(Definitions& columns, std::optional<std::uint64_t> (*address_of)(const Row&));
void add_symbol_columns(Definitions& columns);
void add_nested_columns(Definitions& columns);

/// Gets a row's value from a member of Record, or of one of its views.
template <auto Member>
struct Of {
  template <class View, class Value>
  static Value call(Value (View::*member)() const, const Record& record) {
    return (View(record).*member)();
  }
  [[gnu::flatten]] auto operator()(const Row& row) const { return call(Member, *row.record); }
};

template <class T>
std::optional<T> when(bool is_known, T value) {
  return is_known ? std::optional(value) : std::nullopt;
}

/// Adds get(item) for each item: an integer or boolean, or an optional one.
template <class Items, class Get>
void add_numbers(const Items& items, Get get, Column& column) {
  using Value = typename decltype(std::optional(get(*items.begin())))::value_type;
  std::size_t row = column.size();
  auto* out = column.extend<Value>(items.size());
  for (const auto& item : items) {
    const std::optional<Value> value = get(item);
    *out++ = value.value_or(Value());
    if (!value) column.mark_null(row);
    ++row;
  }
}

template <class Get>
Definition number_column(std::string name, Get get) {
  using Value = typename decltype(std::optional(get(Row())))::value_type;
  return {Field::number<Value>(std::move(name)),
          [get](const Rows& rows, Column& column) { add_numbers(rows.rows, get, column); }};
}

/// Finds Names by the address of what they are made from, which must stay as it is meanwhile.
class NameCache {
 public:
  explicit NameCache(Names& names) : names_(names) {}

  template <class MakeText>
  Name get(std::uintptr_t key, MakeText make_text) {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    Slot& slot = slots_[(std::uint64_t{key} * kGoldenRatio) >> 56];
    if (slot.key != key || slot.name == Name::null) slot = {key, names_.intern(make_text())};
    return slot.name;
  }
  Name get(std::optional<std::string_view> text) {
    if (!text) return Name::null;
    return get(reinterpret_cast<std::uintptr_t>(text->data()), [&] { return *text; });
  }
  /// A cache is for either texts or the values of one enumeration.
  template <NamedEnum Enum>
  Name get(Enum value) {
    return get(static_cast<std::uintptr_t>(value), [value] { return to_string(value); });
  }

 private:
  struct Slot {
    std::uintptr_t key = 0;
    Name name{};
  };

  Names& names_;
  std::array<Slot, 256> slots_{};
};

/// `get` gives an enumerator, or a view of a text that lives as long as the Batch, or an optional one.
template <class Get>
Definition name_column(std::string name, Get get) {
  return {{std::move(name), Field::Kind::name}, [get](const Rows& rows, Column& column) {
            NameCache cache(rows.names);
            auto* out = column.extend<Name>(rows.rows.size());
            for (const Row& row : rows.rows) *out++ = cache.get(get(row));
          }};
}

}  // namespace perfmill::arrow
