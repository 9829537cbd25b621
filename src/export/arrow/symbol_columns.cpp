#include "export/arrow/definition.hpp"

namespace perfmill::arrow {
namespace {

/// The type of what `get` takes from FrameValues.
template <class Get>
Field field_of(std::string name, Get get) {
  using Value = typename decltype(std::optional(get(FrameValues())))::value_type;
  if constexpr (std::is_same_v<Value, Name>) {
    return {std::move(name), Field::Kind::name};
  } else {
    return Field::number<Value>(std::move(name));
  }
}

template <class Get>
Definition leaf_column(std::string name, Get get) {
  const auto fill = [get](const Rows& rows, Column& column) {
    for (std::size_t row = 0; row < rows.rows.size(); ++row) column.add(get(rows.frames->leaf(row)));
  };
  return Definition{field_of(std::move(name), get), fill}.needing(Need::leaves);
}

/// Cuts the values that the column's child has gained, one for each frame, into a list for each row.
void end_stacks(const RowFrames& frames, Column& column) {
  std::size_t start = 0;
  for (const std::size_t limit : frames.stack_limits()) {
    const bool has_no_address = std::exchange(start, limit) == limit;
    if (has_no_address && frames.stack_end(column.size()) == StackEnd::not_recorded) column.mark_null(column.size());
    column.end_list(limit);
  }
}

template <class Get>
Definition stack_column(std::string name, Get get) {
  const auto fill = [get](const Rows& rows, Column& column) {
    const RowFrames& frames = *rows.frames;
    add_numbers(
        frames.frames(), [&](RowFrames::Index index) { return get(frames[index]); }, column.child());
    end_stacks(frames, column);
  };
  return Definition{field_of(std::move(name), get).listed(), fill}.needing(Need::stacks);
}

void add_stack_addresses(const Rows& rows, Column& column) {
  add_numbers(rows.frames->addresses(), std::identity(), column.child());
  end_stacks(*rows.frames, column);
}

void add_stack_ends(const Rows& rows, Column& column) {
  NameCache cache(rows.names);
  for (std::size_t row = 0; row < rows.rows.size(); ++row) column.add(cache.get(rows.frames->stack_end(row)));
}

}  // namespace

void add_symbol_columns(Definitions& columns) {
  const auto file = [](const FrameValues& frame) { return frame.file; };
  const auto line = [](const FrameValues& frame) { return when(frame.line != 0, frame.line); };
  columns.insert(
      columns.end(),
      {
          leaf_column("function", [](const FrameValues& frame) { return frame.symbol; }).by_default(),
          leaf_column("offset",
                      [](const FrameValues& frame) { return when(frame.symbol != Name::null, frame.symbol_offset); }),
          leaf_column("source_file", file).needing(Need::lines),
          leaf_column("line", line).needing(Need::lines),
          Definition{Field::number<std::uint64_t>("stack_addresses").listed(), add_stack_addresses}.needing(
              Need::stacks),
          stack_column("stack_functions", [](const FrameValues& frame) { return frame.function; }),
          stack_column("stack_binaries", [](const FrameValues& frame) { return frame.binary; }),
          stack_column("stack_inlined", [](const FrameValues& frame) { return frame.is_inlined; }),
          stack_column("stack_files", file).needing(Need::lines),
          stack_column("stack_lines", line).needing(Need::lines),
          Definition{{"stack_end", Field::Kind::name}, add_stack_ends}.needing(Need::stacks),
      });
}

}  // namespace perfmill::arrow
