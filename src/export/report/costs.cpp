#include "export/report/costs.hpp"

namespace perfmill {

void write_report(const Report<CostRow>& report, const ReportStyle& style, const Output& output) {
  exporting::report::write_as<exporting::report::CostView<CostRow>>(report, style, output);
}

}  // namespace perfmill
