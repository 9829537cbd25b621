#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "export/script/columns.hpp"
#include "export/script/locations.hpp"
#include "export/script/source_code.hpp"
#include "perfmill/named_samples.hpp"

namespace perfmill::script {

/// What a line may owe to the lines before it. Lines that use it are made one after the other, not in parallel.
struct History {
  std::uint64_t time_base = 0;
  std::size_t data_source_width = 0;
  std::unordered_map<std::uint64_t, std::string> cgroups;
  SourceCode source_code;
};

/// Makes the text of samples, for one thread.
class SamplePrinter {
 public:
  SamplePrinter(const ScriptOptions& options, const Metadata& metadata, Columns& columns, History& history,
                SplicedText& out);
  SamplePrinter(const SamplePrinter&) = delete;
  SamplePrinter& operator=(const SamplePrinter&) = delete;

  /// Adds nothing if the options want samples of other binaries or symbols.
  void print(const NamedSample& sample, const Plan& plan);

 private:
  bool is_wanted();
  void add_trace();
  void add_addr();
  void add_measurements();
  void add_ip();
  void add_stack();
  void add_details();
  void add_branches();
  void add_branch_end(std::uint64_t address);

  LocationTexts& texts(bool is_in_stack);
  const Site& leaf() const { return *sample_->site().site; }
  /// In the sample's own address space, or else in the other.
  const Site& locate(std::uint64_t address, CpuMode first_choice) const;

  const ScriptOptions& options_;
  Columns& columns_;
  History& history_;
  SplicedText& out_;
  std::vector<std::string> register_names_;
  std::vector<std::uint64_t> only_addresses_;
  std::vector<LocationTexts*> texts_;
  printfmt::KernelNamer kernel_namer_;
  std::string trace_;

  // The sample at hand.
  const NamedSample* sample_ = nullptr;
  const Plan* plan_ = nullptr;
  Fields fields_;
};

}  // namespace perfmill::script
