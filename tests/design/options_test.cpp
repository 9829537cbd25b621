#include <gtest/gtest.h>

#include "perfmill/perfmill.hpp"

// A program that names only some members has to compile under -Wextra -Werror, also once there are more. So each member
// needs an initializer of its own.
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wmissing-field-initializers"

namespace perfmill::test {
namespace {

TEST(OptionStructs, KeepTheDefaultsOfMembersThatAreLeftOut) {
  EXPECT_EQ(OpenOptions{.strict = true}.temp_directory, "/tmp");
  EXPECT_EQ(ReadOptions{.expand_samples = true}.order, Order::time);
  EXPECT_TRUE(Selection{.pids = {1}}.time.is_everything());
  EXPECT_FALSE(TimeRange{.first = 1}.last);
  EXPECT_EQ(SymbolOptions{.demangle = false}.max_stack, 127U);
  EXPECT_TRUE(NamingOptions{.selection = {}}.symbols.demangle);
  EXPECT_TRUE(ProfileOptions{.threads = 1}.stacks);
  EXPECT_TRUE(ReportOptions{.threads = 1}.keys.empty());
  EXPECT_EQ(ReportStyle{.limit = 1}.format, ReportFormat::readable);
  EXPECT_TRUE(AnnotateOptions{.threads = 1}.functions.empty());
  EXPECT_TRUE(AnnotationStyle{.limit = 1}.folds);
  EXPECT_EQ(TreeOptions{.limit = 1}.samples, CostOrder::total);
  EXPECT_FALSE(SpanOptions{.threads = 1}.running);
  EXPECT_TRUE(LatencyOptions{.longest = 1}.kinds.empty());
  EXPECT_TRUE(FirefoxOptions{.threads = 1}.symbols.source_lines);
  EXPECT_FALSE(PerfettoOptions{.threads = 1}.all_tracepoints);
  EXPECT_FALSE(PackOptions{.threads = 1}.code);
  EXPECT_FALSE(PgoOptions{.threads = 1}.replace);
  EXPECT_FALSE(CtfOptions{.threads = 1}.symbols);
  EXPECT_EQ(DumpOptions{.threads = 1}.order, Order::file);
  EXPECT_TRUE(ScriptOptions{.threads = 1}.callchains);
  EXPECT_TRUE(JsonOptions{.threads = 1}.selection.is_everything());
  EXPECT_EQ(FoldedOptions{.threads = 1}.weight, FoldedWeight::period);
  EXPECT_EQ(FlameGraphOptions{.max_frames = 1}.baseline, nullptr);
  EXPECT_FALSE(FlameGraphInput{.name = "a"}.findings);
  EXPECT_EQ(TableOptions{.threads = 1}.table, Table::samples);
  EXPECT_TRUE(OutputFileOptions{.replace = true}.sources.empty());
  EXPECT_EQ(WriteOptions{.replace = true}.cancel, nullptr);
  EXPECT_FALSE(RepairOptions{.write = {}}.for_perf);
  EXPECT_FALSE(FilterOptions{.selection = {}}.write.replace);
}

}  // namespace
}  // namespace perfmill::test

#pragma GCC diagnostic pop
