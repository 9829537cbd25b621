#include "base/hex.hpp"
#include "export/info/parts.hpp"

namespace perfmill::exporting {
namespace {

void describe_build_id(const Outline& out, const BuildIdEntry& entry) {
  if (out.is_for_people()) {
    std::string line = base::to_hex(entry.build_id) + " " + entry.path;
    if (entry.machine_pid.value_or(-1) != -1) line.append(" (guest " + std::to_string(*entry.machine_pid) + ")");
    return out.text({}, line);
  }
  out.object({}, [&] {
    out.sink().bytes("id", entry.build_id);
    out.text("path", entry.path);
    out.text("cpu_mode", to_string(entry.cpu_mode));
    out.signed_number("machine_pid", entry.machine_pid);
  });
}

void describe_tracing_data(const Outline& out, const TracingData& data) {
  out.number("long_size", data.long_size);
  out.number("page_size", data.page_size);
  out.number("formats", data.formats.size());
  out.number("printk_formats", data.printk_formats.size());
  out.number("saved_commands", data.thread_names.size());
  out.number("kallsyms_bytes", data.kallsyms.size());
  out.objects("unreadable_formats", data.unreadable_formats, [&](const UnreadableFormat& format) {
    out.text("system", format.system);
    out.text("name", format.name);
    out.number("id", format.id);
    out.text("reason", format.reason);
  });
}

void describe_bpf(const Outline& out, const Metadata& metadata) {
  out.objects("bpf_programs", metadata.bpf_programs, [&](const BpfProgram& program) {
    out.number("id", program.id);
    out.text("name", program.name);
    out.number("type", program.type);
    out.sink().bytes("tag", program.tag);
    out.number("btf_id", program.btf_id);
    out.objects("functions", program.functions, [&](const BpfFunction& function) {
      out.hex("address", function.address);
      out.number("size", function.size);
    });
  });
  out.objects("btfs", metadata.btfs, [&](const Btf& btf) {
    out.number("id", btf.id);
    out.number("size", btf.data.size());
  });
}

void describe_simpleperf_files(const Outline& out, const Metadata& metadata) {
  out.objects("simpleperf_files", metadata.simpleperf_files, [&](const SimpleperfFile& file) {
    out.text("path", file.path);
    out.text("kind", to_string(file.kind));
    out.number("symbols", file.symbols.size());
    if (out.is_for_people()) return;
    out.hex("min_address", file.min_address);
    out.hex("min_address_offset", file.min_address_offset);
    out.list("dex_offsets", file.dex_offsets, [&](std::uint64_t offset) { out.hex({}, offset); });
  });
  out.objects("simpleperf_unwind_files", metadata.simpleperf_unwind_files, [&](const SimpleperfUnwindFile& file) {
    out.text("path", file.path);
    out.number("size", file.size);
  });
}

}  // namespace

void describe_code(const Outline& out, const Metadata& metadata) {
  out.list("build_ids", metadata.build_ids, [&](const BuildIdEntry& entry) { describe_build_id(out, entry); });
  if (const auto& data = metadata.tracing_data) out.object("tracing_data", [&] { describe_tracing_data(out, *data); });
  describe_bpf(out, metadata);
  describe_simpleperf_files(out, metadata);
}

}  // namespace perfmill::exporting
