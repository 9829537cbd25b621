#pragma once

#include "export/firefox/document.hpp"
#include "export/firefox/timeline.hpp"

namespace perfmill::exporting::firefox {

/// Version 70 of the processed format, which later profilers upgrade. The document refers to the timeline.
Document lay_out(const Timeline& timeline, const FirefoxSummary& summary);

}  // namespace perfmill::exporting::firefox
