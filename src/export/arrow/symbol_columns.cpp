#include "export/arrow/definition.hpp"

namespace perfmill::arrow {
namespace {

/// The type of what `get` takes from a Site.
template <class Get>
Field field_of(std::string name, Get get) {
  using Value = typename decltype(std::optional(get(Site())))::value_type;
  if constexpr (std::is_same_v<Value, Name>) {
    return {std::move(name), Field::Kind::name};
  } else {
    return Field::number<Value>(std::move(name));
  }
}

template <class Get>
Definition leaf_column(std::string name, Get get) {
  const auto fill = [get](const Rows& rows, Column& column) {
    for (std::size_t row = 0; row < rows.rows.size(); ++row) column.add(get(rows.sites->leaf(row)));
  };
  return Definition{field_of(std::move(name), get), fill}.needing(Need::leaves);
}

template <class Get>
Definition stack_column(std::string name, Get get) {
  const auto fill = [get](const Rows& rows, Column& column) {
    const Sites& sites = *rows.sites;
    const auto of_frame = [&](Sites::Index index) { return get(sites[index]); };
    add_numbers(sites.frames(), of_frame, column.child());
    std::size_t start = 0;
    for (const std::size_t limit : sites.stack_limits()) {
      const bool has_no_address = std::exchange(start, limit) == limit;
      if (has_no_address && sites.stack_end(column.size()) == StackEnd::not_recorded) column.mark_null(column.size());
      column.end_list(limit);
    }
  };
  return Definition{field_of(std::move(name), get).listed(), fill}.needing(Need::stacks);
}

void add_stack_ends(const Rows& rows, Column& column) {
  NameCache cache(rows.names);
  for (std::size_t row = 0; row < rows.rows.size(); ++row) column.add(cache.get(rows.sites->stack_end(row)));
}

}  // namespace

void add_symbol_columns(Definitions& columns) {
  const auto file = [](const Site& site) { return site.file; };
  const auto line = [](const Site& site) { return when(site.line != 0, site.line); };
  columns.insert(
      columns.end(),
      {
          leaf_column("function", [](const Site& site) { return site.symbol; }).by_default(),
          leaf_column("offset", [](const Site& site) { return when(site.symbol != Name::null, site.symbol_offset); }),
          leaf_column("source_file", file).needing(Need::lines),
          leaf_column("line", line).needing(Need::lines),
          stack_column("stack_addresses", [](const Site& site) { return site.address; }),
          stack_column("stack_functions", [](const Site& site) { return site.function; }),
          stack_column("stack_binaries", [](const Site& site) { return site.binary; }),
          stack_column("stack_inlined", [](const Site& site) { return site.is_inlined; }),
          stack_column("stack_files", file).needing(Need::lines),
          stack_column("stack_lines", line).needing(Need::lines),
          Definition{{"stack_end", Field::Kind::name}, add_stack_ends}.needing(Need::stacks),
      });
}

}  // namespace perfmill::arrow
