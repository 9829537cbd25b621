#include "export/script/side_band.hpp"

#include <fmt/core.h>

#include <iterator>

#include "export/script/locations.hpp"
#include "samples/sample_pass.hpp"

namespace perfmill::script {
namespace {

void add_formatted(Text& out, fmt::string_view format, fmt::format_args arguments) {
  // Not format_to(): Clang cannot link that against a {fmt} 9 that GCC has built.
  out.add(fmt::vformat(format, arguments));
}

template <class... Arguments>
void print(Text& out, fmt::format_string<Arguments...> format, const Arguments&... arguments) {
  add_formatted(out, format, fmt::make_format_args(arguments...));
}

/// As by printf's `%#x`.
void add_number(std::uint64_t value, Text& out) {
  if (value != 0) out.add("0x");
  out.add_hex(value);
}

void add_bytes(Bytes bytes, std::string_view before_each, Text& out) {
  for (const std::byte byte : bytes) {
    out.add(before_each);
    out.add_hex(std::to_integer<unsigned>(byte), 2, '0');
  }
}

void add_mmap(const Mmap& mmap, Text& out) {
  print(out, " {}/{}: [", mmap.pid(), mmap.tid());
  add_number(mmap.start(), out);
  out.add('(');
  add_number(mmap.length(), out);
  out.add(") @ ");
  add_number(mmap.file_offset(), out);
  if (const auto protection = mmap.protection()) {
    if (const auto file = mmap.file_identity()) {
      print(out, " {:02x}:{:02x} {} {}", file->major, file->minor, file->inode, file->generation);
    } else {
      out.add(" <");
      add_bytes(mmap.build_id(), "", out);
      out.add('>');
    }
    constexpr std::uint32_t kShared = 1;
    print(out, "]: {}{}{}{} ", protection->has(Protection::read) ? 'r' : '-',
          protection->has(Protection::write) ? 'w' : '-', protection->has(Protection::execute) ? 'x' : '-',
          (mmap.map_flags().value_or(0) & kShared) != 0 ? 's' : 'p');
  } else {
    out.add(mmap.is_data() ? "]: r " : "]: x ");
  }
  out.add_foreign(mmap.path());
}

void add_comm(const Comm& comm, Text& out) {
  out.add(comm.is_exec() ? " exec: " : ": ");
  out.add_foreign(comm.name());
  print(out, ":{}/{}", comm.pid(), comm.tid());
}

template <class Task>
void add_task(const Task& task, Text& out) {
  print(out, "({}:{}):({}:{})", task.pid(), task.tid(), task.parent_pid(), task.parent_tid());
}

void add_switch(const Switch& change, Text& out) {
  if (change.is_out()) {
    out.add(change.is_preempted() ? " OUT preempt" : " OUT        ");
  } else {
    out.add(" IN         ");
  }
  if (const auto pid = change.other_pid()) {
    out.add(change.is_out() ? "  next" : "  prev");
    print(out, " pid/tid: {:5}/{:<5}", *pid, change.other_tid().value_or(-1));
  }
}

void add_namespaces(const Namespaces& record, Text& out) {
  const std::vector<Namespace> spaces = record.namespaces();
  print(out, " {}/{} - nr_namespaces: {}\n\t\t[", record.pid(), record.tid(), spaces.size());
  for (std::size_t index = 0; index < spaces.size(); ++index) {
    if (index != 0) out.add(index % 4 == 0 ? ", \n\t\t " : ", ");
    const std::string_view kind = name_of(spaces[index].kind);
    print(out, "{}/{}: {}/", index, kind.empty() ? "UNKNOWN" : kind, spaces[index].device);
    add_number(spaces[index].inode, out);
  }
  out.add(']');
}

void add_poked_bytes(std::string_view label, Bytes bytes, Text& out) {
  constexpr std::size_t kRow = 16;
  for (std::size_t start = 0; start < bytes.size(); start += kRow) {
    print(out, "\n            {} bytes:", label);
    add_bytes(bytes.subspan(start, std::min(kRow, bytes.size() - start)), " ", out);
  }
}

void add_text_poke(const TextPoke& poke, const Site& site, Text& out) {
  print(out, " {:x} ", poke.address());
  if (!site.symbol.empty()) add_symbol(site.symbol, site, true, out);
  print(out, " old len {} new len {}", poke.old_bytes().size(), poke.new_bytes().size());
  add_poked_bytes("Old", poke.old_bytes(), out);
  add_poked_bytes("New", poke.new_bytes(), out);
}

}  // namespace

bool is_shown(RecordType type, const ScriptRecords& shown) {
  using enum RecordType;
  switch (type) {
    case comm:
    case fork:
    case exit:
      return shown.tasks;
    case mmap:
    case mmap2:
      return shown.mmaps;
    case context_switch:
    case context_switch_cpu_wide:
      return shown.switches;
    case namespaces:
      return shown.namespaces;
    case cgroup:
      return shown.cgroups;
    case lost:
      return shown.lost;
    case ksymbol:
    case bpf_event:
      return shown.bpf;
    case text_poke:
      return shown.text_pokes;
    case finished_round:
      return shown.rounds;
    default:
      return false;
  }
}

Origin side_band_origin(const Record& record, const Plan& plan) {
  if (plan.has_trailers) return Origin::of(record);
  if (const auto mmap = record.as<Mmap>()) return {mmap->pid(), mmap->tid(), 0, 0};
  if (const auto comm = record.as<Comm>()) return {comm->pid(), comm->tid(), 0, 0};
  if (const auto spaces = record.as<Namespaces>()) return {spaces->pid(), spaces->tid(), 0, 0};
  if (const auto fork = record.as<Fork>()) return {fork->pid(), fork->tid(), 0, fork->time()};
  if (const auto exit = record.as<Exit>()) return {exit->pid(), exit->tid(), 0, exit->time()};
  return {.cpu = 0};
}

void add_side_band(const SampleBatch& batch, std::size_t index, Text& out) {
  const Record& record = batch.records()[index];
  out.add("PERF_RECORD_");
  out.add(name_of(record.type()));
  if (const auto change = record.as<Switch>()) {
    add_switch(*change, out);
  } else if (const auto mmap = record.as<Mmap>()) {
    add_mmap(*mmap, out);
  } else if (const auto comm = record.as<Comm>()) {
    add_comm(*comm, out);
  } else if (const auto fork = record.as<Fork>()) {
    add_task(*fork, out);
  } else if (const auto exit = record.as<Exit>()) {
    add_task(*exit, out);
  } else if (const auto lost = record.as<Lost>()) {
    print(out, " lost {}", lost->count());
  } else if (const auto spaces = record.as<Namespaces>()) {
    add_namespaces(*spaces, out);
  } else if (const auto cgroup = record.as<Cgroup>()) {
    print(out, " cgroup: {} ", cgroup->id());
    out.add_foreign(cgroup->path());
  } else if (const auto symbol = record.as<Ksymbol>()) {
    print(out, " addr {:x} len {} type {} flags {:#x} name ", symbol->start(), symbol->length(),
          static_cast<unsigned>(symbol->kind()), symbol->flags());
    out.add_foreign(symbol->name());
  } else if (const auto bpf = record.as<BpfEvent>()) {
    print(out, " type {}, flags {}, id {}", static_cast<unsigned>(bpf->kind()), bpf->flags(), bpf->program_id());
  } else if (const auto poke = record.as<TextPoke>()) {
    add_text_poke(*poke, detail::SamplePass::kernel_site(batch, index, poke->address()), out);
  }
  out.add('\n');
}

}  // namespace perfmill::script
