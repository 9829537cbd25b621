#pragma once

#include "perfmill/recording.hpp"

namespace perfmill::exporting {

/// Starts a pass for an exporter that writes stacks as text. They grow tenfold by that, so the batches of a recording
/// with callchains are cut until their text stays in a core's own cache.
Reader records_for_text(const Recording& recording, const ReadOptions& options);

}  // namespace perfmill::exporting
