#include "base/escape.hpp"
#include "export/arrow/definition.hpp"

namespace perfmill::arrow {
namespace {

using AddressOf = std::optional<std::uint64_t> (*)(const Row&);

std::optional<std::string_view> view_of(const std::optional<std::string>& text) {
  return text ? std::optional<std::string_view>(*text) : std::nullopt;
}

const Binary* binary_at(const Row& row, std::optional<std::uint64_t> address) {
  const CpuMode mode = row.record->cpu_mode();
  if (!address || (mode != CpuMode::kernel && mode != CpuMode::user)) return nullptr;
  const Mapping* const mapping = (mode == CpuMode::kernel ? row.thread->kernel : row.thread->user).find(*address);
  return mapping != nullptr ? mapping->binary.get() : nullptr;
}

void add_build_ids(const Rows& rows, AddressOf address_of, Column& column) {
  NameCache cache(rows.names);
  for (const Row& row : rows.rows) {
    const Binary* const binary = binary_at(row, address_of(row));
    if (binary == nullptr || binary->build_id.empty()) {
      column.add_null();
      continue;
    }
    column.add(cache.get(reinterpret_cast<std::uintptr_t>(binary), [binary] {
      std::string digits;
      base::append_hex_digits(digits, binary->build_id);
      return digits;
    }));
  }
}

}  // namespace

Definition comm_column() {
  return name_column("comm", [](const Row& row) { return view_of(row.thread->name); }).needing(Need::threads);
}

Definition process_column() {
  return name_column("process", [](const Row& row) { return view_of(row.thread->process_name); })
      .needing(Need::threads);
}

Definition cpu_mode_column() { return name_column("cpu_mode", Of<&Record::cpu_mode>()); }

void add_binary_columns(Definitions& columns, AddressOf address_of) {
  const auto name = [address_of](const Row& row) {
    const Binary* const binary = binary_at(row, address_of(row));
    return binary != nullptr ? std::optional<std::string_view>(binary->name) : std::nullopt;
  };
  const auto build_ids = [address_of](const Rows& rows, Column& column) { add_build_ids(rows, address_of, column); };
  columns.push_back(name_column("binary", name).needing(Need::threads).by_default());
  columns.push_back(Definition{{"build_id", Field::Kind::name}, build_ids}.needing(Need::threads));
}

}  // namespace perfmill::arrow
