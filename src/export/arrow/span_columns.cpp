#include "export/arrow/definition.hpp"

// The table of spans. Its names are plain texts.
namespace perfmill::arrow {
namespace {

void add_text_or_null(std::string_view text, Column& column) {
  text.empty() ? column.add_null() : column.add_text(text);
}

template <class Get>
Definition span_number(std::string name, Get get) {
  using Value = typename decltype(std::optional(get(Span())))::value_type;
  return {Field::number<Value>(std::move(name)),
          [get](const Rows& rows, Column& column) { column.add(get(*rows.span)); }};
}

template <class Get>
Definition span_text(std::string name, Get get) {
  return {{std::move(name), Field::Kind::text},
          [get](const Rows& rows, Column& column) { add_text_or_null(get(*rows.span), column); }};
}

void add_functions(const SiteStack& stack, Column& column) {
  if (stack.addresses.empty()) return column.add_null();
  for (const SiteAddress& address : stack.addresses) {
    for (const Frame& frame : address.site->frames) add_text_or_null(frame.function, column.child());
  }
  column.end_list();
}

/// The columns of the thread that waited, or of its waker.
void add_thread(Definitions& columns, const std::string& prefix, SpanThread (*thread_of)(const Span&)) {
  const auto id = [thread_of](std::int32_t SpanThread::*member) {
    return [=](const Span& span) { return when(thread_of(span).*member >= 0, thread_of(span).*member); };
  };
  columns.push_back(span_number(prefix + "pid", id(&SpanThread::pid)).by_default());
  columns.push_back(span_number(prefix + "tid", id(&SpanThread::tid)).by_default());
  columns.push_back(span_text(prefix + "comm", [=](const Span& span) { return thread_of(span).comm; }).by_default());
  columns.push_back({Field{prefix + "stack_functions", Field::Kind::text}.listed(),
                     [=](const Rows& rows, Column& column) { add_functions(thread_of(*rows.span).stack, column); }});
}

}  // namespace

Definitions span_columns() {
  Definitions columns{
      span_text("kind", [](const Span& span) { return name_of(span.kind); }).by_default(),
      span_text("name", [](const Span& span) { return span.name; }).by_default(),
      span_number("begin_ns", [](const Span& span) { return when(!span.is_sum, span.begin_ns); }).by_default(),
      span_number("duration_ns", [](const Span& span) { return span.duration_ns; }).by_default(),
      span_number("cpu", [](const Span& span) { return span.cpu; }).by_default(),
      span_text("detail", [](const Span& span) { return span.detail; }).by_default(),
      span_text("state", [](const Span& span) { return span.state; }),
      span_text("error", [](const Span& span) { return span.error; }).by_default(),
      span_number("address", [](const Span& span) { return span.address; }),
      span_number("idle", [](const Span& span) { return span.is_idle; }).by_default(),
  };
  add_thread(columns, "", [](const Span& span) { return span.thread; });
  add_thread(columns, "waker_", [](const Span& span) { return span.waker.value_or(SpanThread()); });
  return columns;
}

}  // namespace perfmill::arrow
