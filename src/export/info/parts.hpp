#pragma once

#include "export/info/outline.hpp"
#include "perfmill/event.hpp"
#include "perfmill/metadata.hpp"

namespace perfmill::exporting {

// Each adds members to the object that is open.

void describe_event(const Outline& out, const Event& event);
/// The host, its topology and its PMUs.
void describe_machine(const Outline& out, const Metadata& metadata);
/// How the recorder was run.
void describe_run(const Outline& out, const Metadata& metadata);
/// What gives addresses and payloads their meaning: build ids, tracing data, BPF programs and symbol tables.
void describe_code(const Outline& out, const Metadata& metadata);

}  // namespace perfmill::exporting
