#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>

#include "perfmill/recording.hpp"
#include "perfmill/sample.hpp"
#include "perfmill/statistics.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill {

/// A sample that knows its thread, and finds names when it is asked. It lives until the loop over its pass moves
/// on, and its stacks and locations only until another sample is asked for names.
class NamedSample : public Sample {
 public:
  /// As it was at the time of the sample.
  const ThreadState& thread() const { return *thread_; }
  /// The sample's own address, its stack, and any other address in it such as a branch's. Sites and their numbers
  /// last as long as the pass. Without a mode, an address is the kernel's if the kernel has a mapping there.
  SiteAddress site() const;
  SiteStack sites() const;
  SiteAddress site_at(std::uint64_t address, std::optional<CpuMode> cpu_mode = std::nullopt) const;
  /// Equal for samples that agree in site() and in the sites and end of sites(), whatever their process.
  StackId stack_id() const;

  /// The same with the process's own mappings, as StackResolver gives them.
  const Location& leaf() const;
  Stack stack() const;
  const Location& locate(std::uint64_t address) const;

 private:
  friend class SampleBatch;
  friend class StackResolver;
  friend class detail::SiteResolver;
  NamedSample(const Record& record, const ThreadState& thread, detail::SiteResolver* resolver, std::uint64_t number)
      : Sample(record), thread_(&thread), resolver_(resolver), number_(number) {}

  const ThreadState* thread_;
  detail::SiteResolver* resolver_;
  std::uint64_t number_;  ///< Its identity in the pass. One stored record can become many samples.
};

struct NamingOptions {
  Selection selection{};
  SymbolOptions symbols{};
};

/// All that a pass has to tell beside its samples.
struct PassSummary {
  std::uint64_t late_records = 0;  ///< See Reader::late_records().
  Statistics statistics;           ///< With the loss. Samples are counted as perf counts them.
  SymbolSummary symbols;
  std::vector<Damage> damage;
};

/// One pass over a recording's samples, as perf counts them and in time order, for range-for. It uses one thread;
/// process_samples() uses several.
class NamedSamples {
 public:
  class Iterator;

  /// Throws what Symbolizer's constructor and Recording::records() throw.
  explicit NamedSamples(const Recording& recording, const NamingOptions& options = {});
  NamedSamples(NamedSamples&& other) noexcept;
  NamedSamples& operator=(NamedSamples&& other) noexcept;
  ~NamedSamples();

  /// Null at the end. It ends the life of the sample before.
  const NamedSample* next();
  Iterator begin();
  std::default_sentinel_t end() const { return {}; }

  /// By the numbers that its samples have given.
  const Site& site(SiteId id) const;
  std::vector<SiteId> sites_of(StackId id) const;

  /// Of what has been read so far, which is a little ahead of the loop.
  PassSummary summary() const;
  /// Tells which binaries could not be named so far.
  const Symbolizer& symbolizer() const;
  /// See Reader::late_records().
  std::uint64_t late_records() const;

 private:
  struct Pass;
  std::unique_ptr<Pass> pass_;
};

class NamedSamples::Iterator {
 public:
  using value_type = NamedSample;
  using difference_type = std::ptrdiff_t;

  Iterator() = default;
  explicit Iterator(NamedSamples& samples) : samples_(&samples), sample_(samples.next()) {}

  const NamedSample& operator*() const { return *sample_; }
  const NamedSample* operator->() const { return sample_; }
  Iterator& operator++() {
    sample_ = samples_->next();
    return *this;
  }
  void operator++(int) { ++*this; }
  bool operator==(std::default_sentinel_t /*end*/) const { return sample_ == nullptr; }

 private:
  NamedSamples* samples_ = nullptr;
  const NamedSample* sample_ = nullptr;
};

inline NamedSamples::Iterator NamedSamples::begin() { return Iterator(*this); }

}  // namespace perfmill
