#include "export/perfetto/profiles.hpp"

namespace perfmill::perfetto {
namespace {

UnwindError error_of(StackEnd end) {
  switch (end) {
    case StackEnd::complete:
    case StackEnd::not_recorded:
      return UnwindError::none;
    case StackEnd::depth_limit:
      return UnwindError::max_frames_exceeded;
    case StackEnd::stack_dump_exhausted:
    case StackEnd::no_stack_dump:
      return UnwindError::memory_invalid;
    case StackEnd::no_mapping:
      return UnwindError::invalid_map;
    case StackEnd::no_binary:
      return UnwindError::invalid_elf;
    case StackEnd::no_unwind_information:
    case StackEnd::bad_frame:
      return UnwindError::unwind_info;
    case StackEnd::unsupported_architecture:
      return UnwindError::unsupported;
    case StackEnd::deferred_part_missing:
      break;
  }
  return UnwindError::unknown;
}

}  // namespace

void FoundStacks::add(const SampleBatch& batch, std::uint32_t index) {
  const NamedSample sample = batch.sample(index);
  SiteStack stack = sample.sites();
  SiteAddress own;
  if (stack.addresses.empty()) {
    own = sample.site();
    stack.addresses = {&own, 1};
  }
  entries.push_back({index, ids.size(), samples::StackKey::of(stack, stack.addresses[0].id, ids)});
  for (const SiteAddress& where : stack.addresses) sites.push_back(where.site);
}

void FoundStacks::clear() {
  entries.clear();
  ids.clear();
  sites.clear();
}

void Profiles::add(const SampleBatch& batch, const FoundStacks& found) {
  for (const FoundStacks::Entry& entry : found.entries) {
    const Record& record = batch.records()[entry.index];
    const Sample sample(record);
    Session& session = session_of(sample.event());
    const Iid stack = intern_stack(*session.tables, found, entry);
    const std::optional<std::uint32_t> cpu = record.origin_cpu();
    const std::uint64_t count = session.counts[cpu.value_or(0)] += sample.period();
    wire_.packet_at(record.time().value_or(0), session.tables->sequence.id(), Packet::perf_sample, [&] {
      if (cpu) wire_.number(PerfSample::cpu, *cpu);
      wire_.number(PerfSample::pid, static_cast<std::uint32_t>(batch.thread(entry.index).pid));
      wire_.number(PerfSample::tid, static_cast<std::uint32_t>(batch.thread(entry.index).tid));
      wire_.number(PerfSample::callstack, stack);
      wire_.number(PerfSample::cpu_mode, record.cpu_mode());  // Perfetto has the kernel's numbers.
      wire_.number(PerfSample::timebase_count, count);
      const UnwindError error = error_of(entry.key.end);
      if (error != UnwindError::none) wire_.number(PerfSample::unwind_error, error);
    });
  }
  if (weight_ <= kMostInternedBytes) return;
  for (Session& session : sessions_) session.tables.reset();
  weight_ = 0;
}

Profiles::Session& Profiles::session_of(const Event& event) {
  if (event.index() >= sessions_.size()) sessions_.resize(event.index() + 1);
  Session& session = sessions_[event.index()];
  if (session.tables) return session;
  session.tables = std::make_unique<Tables>(wire_, kFirstSampleSequence + event.index());
  wire_.packet(session.tables->sequence.id(), [&] {
    wire_.message(Packet::defaults, [&] {
      wire_.message(Defaults::perf_sample, [&] {
        wire_.message(SampleDefaults::timebase, [&] { wire_.text(Timebase::name, event.name()); });
      });
    });
  });
  return session;
}

Iid Profiles::intern_stack(Tables& tables, const FoundStacks& found, const FoundStacks::Entry& entry) {
  const std::size_t known = tables.stacks.stacks.size();
  const Iid iid = tables.stacks.number(entry.key, &found.ids[entry.first]) + 1;
  if (iid <= known) return iid;
  const std::span sites = std::span(found.sites).subspan(entry.first, entry.key.size);
  weight_ += 2 * sizeof(StackRow) + sites.size() * sizeof(SiteId);
  for (const Site* site : sites) {
    if (site->id >= tables.first_frames.size() || tables.first_frames[site->id] == 0) intern_frames(tables, *site);
  }
  tables.sequence.define(Interned::callstacks, [&] {
    wire_.number(Callstack::iid, iid);
    // Perfetto has the outermost frame first.
    for (std::size_t depth = sites.size(); depth-- > 0;) {
      const Iid first = tables.first_frames[sites[depth]->id];
      for (std::size_t frame = sites[depth]->frames.size(); frame-- > 0;) wire_.number(Callstack::frame, first + frame);
    }
  });
  return iid;
}

void Profiles::intern_frames(Tables& tables, const Site& site) {
  if (site.id >= tables.first_frames.size()) tables.first_frames.resize(site.id + 1);
  tables.first_frames[site.id] = tables.frames + 1;
  const std::size_t before = tables.sequence.weight();
  const Iid mapping = intern_mapping(tables, site.binary);
  for (const Frame& frame : site.frames) {
    const Iid name = tables.sequence.intern(Interned::function_names, label_of(site, frame));
    tables.sequence.define(Interned::frames, [&] {
      wire_.number(InternedFrame::iid, ++tables.frames);
      wire_.number(InternedFrame::function_name, name);
      wire_.number(InternedFrame::mapping, mapping);
      wire_.number(InternedFrame::rel_pc, site.offset);
    });
  }
  weight_ += tables.sequence.weight() - before;
}

Iid Profiles::intern_mapping(Tables& tables, const Binary* binary) {
  std::string_view name = binary != nullptr ? std::string_view(binary->name) : "[unknown]";
  if (name.starts_with('/')) name.remove_prefix(1);  // Perfetto puts a slash before each path.
  const Iid path = tables.sequence.intern(Interned::mapping_paths, name);
  const bool has_id = binary != nullptr && !binary->build_id.empty();
  const Iid build_id = has_id ? tables.sequence.intern(Interned::build_ids, detail::as_text(binary->build_id)) : 0;
  const auto [entry, is_new] = tables.mappings.try_emplace({path, build_id}, base::next_index(tables.mappings) + 1);
  const Iid iid = entry->second;
  if (!is_new) return iid;
  tables.sequence.define(Interned::mappings, [&] {
    wire_.number(InternedMapping::iid, iid);
    wire_.number(InternedMapping::path, path);
    if (has_id) wire_.number(InternedMapping::build_id, build_id);
  });
  return iid;
}

}  // namespace perfmill::perfetto
