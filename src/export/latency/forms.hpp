#pragma once

#include "perfmill/latency.hpp"

namespace perfmill::exporting::latency {

std::string readable_form(const LatencyReport& report, const ReportStyle& style, bool histograms);

}  // namespace perfmill::exporting::latency
